"""Loads slow libraries ahead of their use, and tells their versions."""

import gc
import importlib
import platform
from collections.abc import Iterable

import engine


def preload(modules: Iterable[str]) -> None:
    """Import modules. Their objects never become garbage, so the collector is kept off them."""
    gc.disable()
    try:
        for module in modules:
            importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("scikit-learn", "numpy", "scipy")}
    return {"Foldwise": engine.__version__, "Python": platform.python_version(), **libraries}
