"""Imported by a worker at its start, so that loading libraries is in no classifier's runtime."""

import sys
from importlib import import_module

from engine.classifiers.catalogue import CLASSIFIERS


def _load() -> None:
    # scikit-learn loads pandas if it can. That is a fifth of the wait, and fitting never uses it.
    is_hidden = sys.modules.setdefault("pandas", None) is None  # type: ignore[arg-type]
    try:
        for entry in CLASSIFIERS.values():
            if entry.fitter:
                import_module(f"engine.classifiers.{entry.fitter.partition('.')[0]}")
    finally:
        if is_hidden:
            del sys.modules["pandas"]


_load()
