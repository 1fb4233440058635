from tests.gui.conftest import user

__all__ = ["user"]
