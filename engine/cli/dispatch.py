"""Starts the workers, runs a command, and turns its trouble into one plain message."""

import errno
import json
import os
import sys
from collections.abc import Sequence

from engine.cli.arguments import parse
from engine.common.errors import InputError
from engine.common.files import PROJECT_SUFFIX
from engine.common.libraries import preload
from engine.jobs.pool import Pool, core_count
from engine.jobs.serve import OUT_OF_MEMORY
from engine.validation import WARM_MODULES


def run_command(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows would write to a pipe in its old code page, which lacks most letters.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        arguments = parse(argv)
        workers = getattr(arguments, "workers", None)
        if workers is not None and workers < 1:
            raise InputError("--workers must be 1 or more.")
        size = workers and min(workers, 4 * core_count())
        with Pool(size, WARM_MODULES if arguments.command == "run" else ()) as pool:
            if arguments.command == "run" and arguments.file.suffix != PROJECT_SUFFIX:
                pool.warm_up()  # They load their libraries while this process reads the file.
            preload(["engine.cli.commands"])
            from engine.cli.commands import COMMANDS

            answer, text = COMMANDS[arguments.command](arguments, pool)
        _print(json.dumps(answer, indent=1, allow_nan=False) if arguments.json else text)
    except (InputError, MemoryError) as error:
        print(str(error) if isinstance(error, InputError) else OUT_OF_MEMORY, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _print(text: str) -> None:
    """Print, though a reader may stop early, as `head` does. Windows calls that EINVAL."""
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise InputError(f"The output could not be written: {error.strerror}.") from error
