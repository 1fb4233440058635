"""What each scheme is called, which of its fields count, and how to say it in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.finding import Finding
from engine.data.checks.repeats import ClockColumn, Drifting, Heeded, SyntheticRowsSetAside
from engine.data.problem import Problem
from engine.validation.folds import Folds
from engine.validation.plan import Plan, Scheme, SchemeKey

_GOLDEN_STEP = 0.618  # Scatters the pictures of random test sets evenly.


@dataclass(frozen=True)
class SchemeKind:
    name: str
    meaning: str
    fields: tuple[str, ...]
    repeats: int = 1
    folds: int = 10


SCHEMES: dict[SchemeKey, SchemeKind] = {
    "auto": SchemeKind(
        "Automatic", "The method is chosen to suit the rows", ("folds", "repeats"), 0, 0
    ),
    "k-fold": SchemeKind(
        "k-fold", "Each row is tested once, by a model that never saw it", ("folds", "repeats")
    ),
    "holdout": SchemeKind("Hold-out", "One random part is kept for testing", ("test_share",)),
    "subsampling": SchemeKind(
        "Repeated subsampling",
        "A new random part is kept for testing each time",
        ("test_share", "repeats"),
        repeats=10,
    ),
    "leave-one-out": SchemeKind(
        "Leave-one-out", "Each row is tested alone, by a model of all the others", ()
    ),
    "grouped": SchemeKind(
        "Grouped k-fold", "Rows of one group are always tested together", ("by", "folds", "repeats")
    ),
    "time-ordered": SchemeKind(
        "Time-ordered", "Each model learns from the past and is tested on "
            "what follows", ("by", "folds"),
        folds=5,
    ),
}  # fmt: skip


def scheme_of(key: SchemeKey, by: str | None = None) -> Scheme:
    return Scheme(key, SCHEMES[key].folds, SCHEMES[key].repeats, by=by)


def with_folds(scheme: Scheme, folds: int) -> Scheme:
    return replace(scheme if "folds" in SCHEMES[scheme.key].fields else Scheme(), folds=folds)


def describe(scheme: Scheme) -> str:
    """Put the scheme in a few words, for charts and the methods paragraph."""
    share = f"{100 * scheme.test_share:g}%"
    folds = f"{scheme.folds}-fold cross-validation"
    again = f", repeated {scheme.repeats} times" if scheme.repeats > 1 else ""
    by = words.quoted(scheme.by) if scheme.by else "identical rows"
    if (scheme.key, scheme.folds) == ("time-ordered", 1):
        return f"a test on the latest {by}, after learning from earlier ones"
    grouped = f", grouped by {by}" if scheme.by else ""
    return {
        "auto": "automatic validation",
        "k-fold": f"stratified {folds}{again}",
        "holdout": f"a stratified {share} hold-out",
        "subsampling": f"{words.counted(scheme.repeats, 'stratified random test set')} of {share}",
        "leave-one-out": "leave-one-out cross-validation",
        "grouped": f"{folds} grouped by {by}{again}",
        "time-ordered": f"time-ordered validation by {by} in {words.counted(scheme.folds, 'step')}",
        "all": f"a single test, with no refitting{grouped}",
    }[scheme.key]


def why(plan: Plan, scheme: Scheme, findings: Sequence[Finding], called: str = "") -> str:
    """Say in a line what Automatic chose and why. It is empty where the user named the method."""
    if plan.scheme.key != "auto":
        return ""
    heeded = [finding for finding in findings if isinstance(finding, Heeded)]
    synthetic = [each for each in heeded if isinstance(each, SyntheticRowsSetAside)]
    reasons = [each.reason for each in heeded if each not in synthetic]
    if not reasons and scheme.key == "all":
        reasons = ["existing scores need no folds"]
    elif not reasons and any(isinstance(finding, Drifting | ClockColumn) for finding in findings):
        reasons = ["the dates leave no fair test in time order"]
    elif not reasons:
        reasons = ["it found no copies, repeated subjects or drift in time to allow for"]
    aside = "".join(f" It set aside {each.rows:,} synthetic rows." for each in synthetic)
    return f"Automatic chose {called or describe(scheme)}, since {words.listed(reasons)}.{aside}"


def explain(scheme: Scheme, folds: Folds | None) -> str:
    """Say what will happen to these rows."""
    if scheme.key == "all":
        return "Existing scores need no folds: every row tests them."
    meaning = SCHEMES[scheme.key].meaning
    if folds is None:
        return f"{meaning}."
    train, test = (round(float(np.mean(sizes))) for sizes in (folds.train_sizes, folds.sizes))
    sizes = f"{train:,} training and {words.counted(test, 'test row')}"
    if len(folds) > 1:
        return f"{meaning}: {len(folds):,} rounds of about {sizes}."
    return f"{meaning}: {sizes}."


def strips(folds: Folds, most: int = 10) -> list[Array]:
    """Lay out a picture of the first folds, in shares of the rows.

    Each strip has where the fold's test rows start and end, and where its training rows end.
    """
    shown = range(min(len(folds), most))
    sizes = folds.sizes[: len(shown)] / folds.count
    if folds.in_time_order:
        starts = folds.train_sizes[: len(shown)] / folds.count
        return list(np.c_[starts, starts + sizes, starts])
    starts = (folds.starts[: len(shown)] % folds.count) / folds.count
    if len(folds) == folds.repeats:  # One random part each time.
        starts = (1 - sizes) * (1 - np.arange(len(shown)) * _GOLDEN_STEP % 1)
    return list(np.c_[starts, starts + sizes, np.ones(len(shown))])


def columns_for(key: SchemeKey, problem: Problem) -> dict[str | None, str]:
    """List what a grouped or time-ordered scheme can go by, with a name for each."""
    if key == "grouped":
        return {None: "(identical rows)"} | {c.name: c.name for c in problem.columns}
    timed = sorted((c for c in problem.columns if not c.is_coded), key=lambda c: c.kind != "date")
    return {column.name: column.name for column in timed}


def likely_column(key: SchemeKey, problem: Problem, findings: Iterable[Finding]) -> str | None:
    if key == "time-ordered":
        return next((column.name for column in problem.columns if column.kind == "date"), None)
    subjects = (each.columns[0] for each in findings if each.code == "repeated-subjects")
    return next(subjects, None) if key == "grouped" else None
