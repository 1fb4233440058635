"""Imported by a reading worker at its start, so that the first file waits for no library."""

from importlib import import_module

from engine.common.loading import start_arrow_without_pandas

start_arrow_without_pandas()
import_module("engine.data.reading.files")
