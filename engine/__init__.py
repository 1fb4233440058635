"""Foldwise without its window. Only what is exported here is promised to other programs."""

__version__ = "1.2.0"
__all__ = ["__version__"]
