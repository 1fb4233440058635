"""The commands and their flags. Light to import, so that workers can start at once."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from engine.common.errors import InputError

COMMANDS = ("inspect", "run", "predict", "explain", "export", "recalibrate")
_SCHEMES = ("auto", "k-fold", "holdout", "subsampling", "leave-one-out", "grouped", "time-ordered")
_DASHED_VALUE = re.compile(r" *-(?!-|h$)")


class StepFlag(NamedTuple):
    name: str
    values: tuple[str, ...]


class _AddStep(argparse.Action):
    """All such flags share one list, which keeps the order in which they were typed."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[str] | None,
        option_string: str | None = None,
    ) -> None:
        namespace.steps = [*namespace.steps, StepFlag(self.const, tuple(values or ()))]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = " ".join(message.split())
        raise InputError(f"{message[0].upper()}{message[1:]}. See “{self.prog} --help”.")


class _CommandParser(_Parser):
    """It reads each value as it was before `_escaped`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("type", None, _unescaped)
        self.register("type", Path, lambda text: Path(_unescaped(text)))


def _escaped(argument: str) -> str:
    """Put a space before a value such as -1e9 or -[x], which argparse would take for a flag."""
    return f" {argument}" if _DASHED_VALUE.match(argument) else argument


def _unescaped(argument: str) -> str:
    return argument.removeprefix(" ") if _DASHED_VALUE.match(argument) else argument


def parse(argv: Sequence[str]) -> argparse.Namespace:
    return _parser().parse_args([_escaped(argument) for argument in argv])


def _parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="foldwise",
        description="Compare classifiers on a spreadsheet. “foldwise [FILE]” opens the window.",
        allow_abbrev=False,
    )
    commands = top.add_subparsers(dest="command", required=True, parser_class=_CommandParser)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    inspect = command("inspect", "Show how a file is read, and what the checks find.")
    run = command("run", "Validate classifiers on a file, or print a project's stored results.")
    predict = command("predict", "Score a file with a saved model.")
    predict.add_argument("model", type=Path, metavar="MODEL")
    explain = command("explain", "Show what a saved model goes by, and its reasons for each row.")
    explain.add_argument("model", type=Path, metavar="MODEL")
    explain.add_argument("file", type=Path, metavar="FILE", nargs="?")
    recalibrate = command("recalibrate", "Fit a saved model's intercept to a file's outcomes.")
    add = recalibrate.add_argument
    add("model", type=Path, metavar="MODEL")
    add("--out", type=Path, required=True, metavar="MODEL", help="the new model")
    add("--slope", action="store_true", help="fit the slope too")
    for each in (inspect, run, predict, recalibrate):
        each.add_argument("file", type=Path, metavar="FILE")
    for each in (inspect, run, predict, explain, recalibrate):
        each.add_argument(
            "--sheet", metavar="NAME", help="a workbook's sheet, or a database's table"
        )
        each.add_argument("--json", action="store_true", help="print one JSON object")
    for each in (inspect, run):
        each.add_argument("--target", metavar="COLUMN", help="the column to predict")
        each.add_argument("--weights", metavar="COLUMN", help="the column of sampling weights")
        _add_step_flags(each)
    _add_run_flags(run)
    _add_list_flags(run, predict)
    predict.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .xlsx")
    for each in (predict, explain, recalibrate):
        each.add_argument(
            "--join",
            nargs=2,
            action="append",
            default=[],
            metavar=("FILE", "KEY"),
            help="look columns up in this file by KEY (or KEY,KEY), as in training",
        )
        each.add_argument(
            "--history",
            nargs=3,
            action="append",
            default=[],
            metavar=("FILE", "KEY", "DATE"),
            help="the log of these cases, as in training",
        )
        each.add_argument("--as-of", default="", metavar="WHEN", help="the cut-off in a log")
    for each in (predict, recalibrate):
        each.add_argument(
            "--map-class",
            nargs=2,
            action="append",
            metavar=("LABEL", "CLASS"),
            help="score this label of the file as that class of the model",
        )
    _add_export_flags(command("export", "Write a saved model for use without Foldwise."))
    return top


def _add_export_flags(export: argparse.ArgumentParser) -> None:
    add = export.add_argument
    add("model", type=Path, metavar="MODEL")
    add("--out", type=Path, required=True, metavar="FILE", help=".xlsx, .html or .sql")
    add("--json", action="store_true", help="print one JSON object")


def _add_list_flags(run: argparse.ArgumentParser, predict: argparse.ArgumentParser) -> None:
    run.add_argument("--test", type=Path, metavar="FILE", help="test each classifier on this file")
    add = run.add_argument_group("acting", "What acting on the top rows is worth.").add_argument
    add("--budget", type=int, metavar="ROWS", help="how many rows can be acted on")
    add("--case-value", type=float, metavar="X", help="what each success is worth (1)")
    add("--action-cost", type=float, metavar="X", help="what each action costs (0)")
    add("--success", type=float, metavar="SHARE", help="how often acting works (1)")
    predict.add_argument("--top", type=int, metavar="N", help="keep the N first-ranked rows")
    predict.add_argument("--value", metavar="COLUMN", help="rank by chance × this column")
    predict.add_argument("--reasons", type=int, metavar="N", help="give each row N reasons")
    for each in (add, predict.add_argument):
        each("--rank-by", metavar="CLASS", help="of many classes, the one that ranks the rows")


def _add_step_flags(command: argparse.ArgumentParser) -> None:
    from engine.data.steps.catalogue import in_usual_order  # It loads NumPy.

    group = command.add_argument_group("steps", "They apply in the order typed.")
    for step in in_usual_order():
        group.add_argument(
            f"--{step.tag}",
            action=_AddStep,
            dest="steps",
            default=[],
            const=step.tag,
            nargs=len(step.flag_values),
            metavar=step.flag_values or None,
            help=step.flag_help,
        )
    add = command.add_argument_group("logs", "For --cases and --history.").add_argument
    purpose = "a cut-off: a date, a day number or, with --history, a column"
    add("--as-of", action="append", default=[], metavar="WHEN", help=purpose)
    add("--ahead", type=int, metavar="DAYS", help="predict “again”: a row in the next DAYS")
    add("--counting", metavar="EXPRESSION", help="only such a row counts for --ahead")
    add = command.add_argument_group("follow-up", "Any other status competes.").add_argument
    for flag, purpose in (("--event", "the event (1)"), ("--censored", "censoring (0)")):
        add(flag, action="append", default=[], metavar="VALUE", help=f"the status for {purpose}")


def _add_run_flags(run: argparse.ArgumentParser) -> None:
    add = run.add_argument
    add("--prevalence", type=float, metavar="SHARE", help="the positive class's share in real use")
    add("--positive", metavar="CLASS", help="the class to detect")
    add("--row-name", metavar="SINGULAR[,PLURAL]", help="what a row is, such as customer")
    add(
        "--class-name",
        nargs=2,
        action="append",
        default=[],
        metavar=("CLASS", "WORDS"),
        help="what the rows of a class are called, such as “customers who left”",
    )
    for flag, purpose in (
        ("--include", "use this column whatever the checks say"),
        ("--exclude", "leave this column out"),
        ("--scores", "evaluate this column as an existing score"),
        ("--lower-scores", "the same, where lower means positive"),
        ("--probabilities", "an existing score that is a probability"),
        ("--measurements", "an existing score that is no probability, whatever its range"),
    ):
        add(flag, action="append", default=[], metavar="COLUMN", help=purpose)
    add("--classifiers", metavar="KEY,KEY", help="which classifiers to fit")
    add(
        "--column-set",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "COLUMN,COLUMN"),
        help="fit each classifier on these columns, as KEY@NAME; repeat it to compare sets",
    )
    add(
        "--primary", nargs=2, metavar=("KEY", "KEY"), help="the one comparison that is not adjusted"
    )
    add("--tune", action="store_true", help="search settings inside each training fold")
    add("--scheme", choices=_SCHEMES, help="how rows are divided; auto chooses to suit them")
    add("--folds", type=int, metavar="K")
    add("--repeats", type=int, metavar="R")
    add("--test-share", type=float, metavar="0.1")
    add("--by", metavar="COLUMN", help="the groups or dates of a grouped or time-ordered scheme")
    add("--seed", type=int, metavar="N")
    add("--workers", type=int, metavar="N", help="how many processes fit")
    add("--plan", type=Path, metavar="FILE", help="repeat this project's set-up")
    add("--out", type=Path, metavar="FOLDER", help="write charts, reports, slides and a workbook")
    add("--title", metavar="TEXT", help="the title of the report and the slides")
    add("--sections", metavar="KEY,KEY", help="the report's sections, or “all”")
    add("--save", type=Path, metavar="PROJECT", help="save the work as a project")
    add(
        "--save-model",
        type=Path,
        metavar="MODEL",
        help="save the best classifier, fitted on all rows",
    )
