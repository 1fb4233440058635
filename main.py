"""Starts the window or a command. Imports nothing heavy: every worker process loads this file."""

import multiprocessing
import os
import sys
from pathlib import Path

# Installed, engine and gui lie beside this file and not at the top of site-packages.
if (_HERE := str(Path(__file__).resolve().parent)) not in sys.path:
    sys.path.insert(0, _HERE)


def keep_font_cache() -> None:
    """PyInstaller gives matplotlib an empty cache, so each process would scan every font again."""
    from platformdirs import user_cache_path

    folder = os.environ.get("FOLDWISE_HOME") or user_cache_path("Foldwise", appauthor=False)
    os.environ["MPLCONFIGDIR"] = str(Path(folder, "matplotlib"))


def main() -> int:
    if getattr(sys, "frozen", False):
        keep_font_cache()  # Before the next line, which a worker never returns from.
    multiprocessing.freeze_support()
    # The cores are the workers'. NumPy's and SciPy's idle threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from engine import __version__
    from engine.cli.arguments import COMMANDS

    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"Foldwise {__version__}")
        return 0
    paths = [Path(each) for each in arguments]
    is_mistyped = len(paths) > 1 and not all(map(os.path.isfile, paths))
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-") or is_mistyped):
        from engine.cli.dispatch import run_command

        return run_command(arguments)
    from gui.app import run_window

    return run_window(paths)


if __name__ == "__main__":
    sys.exit(main())
