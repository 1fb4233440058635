"""Loads slow libraries ahead of their use."""

import gc
import importlib
from collections.abc import Iterable


def preload(modules: Iterable[str]) -> None:
    """Import modules. Their objects never become garbage, so the collector is kept off them."""
    gc.disable()
    try:
        for module in modules:
            importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()
