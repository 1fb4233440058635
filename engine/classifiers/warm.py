"""Imported by a worker at its start, so that loading libraries is in no classifier's runtime."""

from importlib import import_module

from engine.classifiers.catalogue import CLASSIFIERS

for _entry in CLASSIFIERS.values():
    import_module(f"engine.classifiers.{_entry.fitter.partition('.')[0]}")
