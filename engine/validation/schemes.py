"""What each scheme is called, which of its fields count, and how to say it in words."""

from dataclasses import dataclass, replace

from engine.common import words
from engine.validation.plan import Scheme, SchemeKey


@dataclass(frozen=True)
class SchemeKind:
    name: str
    meaning: str
    fields: tuple[str, ...]
    repeats: int = 1
    folds: int = 10


SCHEMES: dict[SchemeKey, SchemeKind] = {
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
        "Time-ordered", "Each model learns from the past and is tested on what follows", ("by", "folds"),
        folds=5,
    ),
}  # fmt: skip


def scheme_of(key: SchemeKey, by: str | None = None) -> Scheme:
    return Scheme(key, SCHEMES[key].folds, SCHEMES[key].repeats, by=by)


def with_folds(scheme: Scheme, folds: int) -> Scheme:
    return replace(scheme if "folds" in SCHEMES[scheme.key].fields else Scheme(), folds=folds)


def describe(scheme: Scheme) -> str:
    """The scheme in a few words, for charts and the methods paragraph."""
    share = f"{100 * scheme.test_share:g}%"
    folds = f"{scheme.folds}-fold cross-validation"
    again = f", repeated {scheme.repeats} times" if scheme.repeats > 1 else ""
    by = words.quoted(scheme.by) if scheme.by else "identical rows"
    return {
        "k-fold": f"stratified {folds}{again}",
        "holdout": f"a stratified {share} hold-out",
        "subsampling": f"{words.counted(scheme.repeats, 'stratified random test set')} of {share}",
        "leave-one-out": "leave-one-out cross-validation",
        "grouped": f"{folds} grouped by {by}{again}",
        "time-ordered": f"time-ordered validation by {by} in {words.counted(scheme.folds, 'step')}",
        "all": "one test on all rows, with no fitting",
    }[scheme.key]
