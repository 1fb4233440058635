"""The commands and their flags. Light to import, so that workers can start at once."""

import argparse
from pathlib import Path
from typing import NoReturn

from engine.common.errors import InputError

COMMANDS = ("inspect", "run", "predict")
_SCHEMES = ("k-fold", "holdout", "subsampling", "leave-one-out", "grouped", "time-ordered")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See “{self.prog} --help”.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="foldwise",
        description="Compare classifiers on a spreadsheet. “foldwise [FILE]” opens the window.",
        allow_abbrev=False,
    )
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    inspect = command("inspect", "Show how a file is read, and what the checks find.")
    run = command("run", "Validate classifiers on a file, or print a project's stored results.")
    predict = command("predict", "Score a file with a saved model.")
    predict.add_argument("model", type=Path, metavar="MODEL")
    for each in (inspect, run, predict):
        each.add_argument("file", type=Path, metavar="FILE")
        each.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
        each.add_argument("--json", action="store_true", help="print one JSON object")
    for each in (inspect, run):
        each.add_argument("--target", metavar="COLUMN", help="the column to predict")
    _add_run_flags(run)
    predict.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .xlsx")
    predict.add_argument(
        "--map-class",
        nargs=2,
        action="append",
        metavar=("LABEL", "CLASS"),
        help="score this label of the file as that class of the model",
    )
    return top


def _add_run_flags(run: argparse.ArgumentParser) -> None:
    add = run.add_argument
    add("--positive", metavar="CLASS", help="the class to detect")
    for flag, purpose in (
        ("--include", "use this column whatever the checks say"),
        ("--exclude", "leave this column out"),
        ("--scores", "evaluate this column as an existing score"),
        ("--lower-scores", "the same, where lower means positive"),
    ):
        add(flag, action="append", default=[], metavar="COLUMN", help=purpose)
    add("--classifiers", metavar="KEY,KEY", help="which classifiers to fit")
    add("--tune", action="store_true", help="search settings inside each training fold")
    add("--scheme", choices=_SCHEMES)
    add("--folds", type=int, metavar="K")
    add("--repeats", type=int, metavar="R")
    add("--test-share", type=float, metavar="0.1")
    add("--by", metavar="COLUMN", help="the groups or dates of a grouped or time-ordered scheme")
    add("--seed", type=int, metavar="N")
    add("--workers", type=int, metavar="N", help="how many processes fit")
    add("--plan", type=Path, metavar="FILE", help="repeat this project's set-up")
    add("--out", type=Path, metavar="FOLDER", help="write charts, reports and a workbook here")
    add("--save", type=Path, metavar="PROJECT", help="save the work as a project")
    add(
        "--save-model",
        type=Path,
        metavar="MODEL",
        help="save the best classifier, fitted on all rows",
    )
