"""Loads slow libraries ahead of their use."""

import gc
import importlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass


def preload(modules: Iterable[str]) -> None:
    """Their objects never become garbage, so the collector is kept off them, now and later."""
    gc.disable()
    try:
        for module in modules:
            importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def start_arrow_without_pandas() -> None:
    """Arrow imports pandas on first use, only to know its types, which takes half a second.

    No other thread may import pandas meanwhile. Arrow still finds pandas if it is ever handed some.
    """
    if "pandas" in sys.modules:
        return
    import pyarrow

    refusal = _Refusing("pandas")
    sys.meta_path.insert(0, refusal)
    try:
        pyarrow.array([0]).to_numpy()
    finally:
        sys.meta_path.remove(refusal)


@dataclass(frozen=True)
class _Refusing:
    """An import hook, for which one module is not there."""

    module: str

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == self.module:
            raise ModuleNotFoundError(name)
