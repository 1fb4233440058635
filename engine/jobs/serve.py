"""What runs inside a worker process."""

import importlib
import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from engine.common.errors import InputError
from engine.common.libraries import preload
from engine.jobs import wire

OUT_OF_MEMORY = "The computer ran out of memory. Try fewer columns or rows."
_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def serve(connection: Any, warm: Sequence[str], low_priority: bool) -> None:
    """Load the `warm` modules, say so, then answer jobs until the other end closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    if low_priority:
        _lower_priority()
    preload(warm)
    # The settings above come too late where the parent's main script has loaded NumPy.
    importlib.import_module("threadpoolctl").threadpool_limits(1)
    warnings.simplefilter("ignore")
    shared: tuple[Any, ...] = ()
    try:
        wire.send(connection, None)
        while True:
            function, arguments = wire.receive(connection)
            if function is None:
                shared = arguments
            else:
                wire.send(connection, _attempt(function, (*shared, *arguments)))
            del arguments
    except (EOFError, OSError):
        return


def _attempt(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, str | None, str, float]:
    """Return the value, any reason for failure, a traceback for the log, and the seconds."""
    start = time.perf_counter()
    try:
        return function(*arguments), None, "", time.perf_counter() - start
    except InputError as error:
        return None, str(error), "", 0.0
    except MemoryError:
        return None, OUT_OF_MEMORY, "", 0.0
    except Exception as error:  # One job's fault must not cost the others.
        reason = (str(error).splitlines() or [type(error).__name__])[0]
        return None, f"It stopped unexpectedly: {reason}", traceback.format_exc(), 0.0


def _lower_priority() -> None:
    import psutil

    with suppress(psutil.AccessDenied):  # It is lower than this already.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(0)
