"""Imported by a reading worker at its start, so that the first file waits for no library."""

from importlib import import_module

import pyarrow as pa

pa.array([0]).to_numpy()  # Arrow loads pandas on its first use.
import_module("engine.data.reading.files")
