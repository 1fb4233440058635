"""Describes each column of a dataset: its title, its blanks, and how it separates the classes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.common.class_words import UNNAMED, predicate
from engine.common.table import Field, Table
from engine.common.wording import KeyFigure, Wording
from engine.data.dataset import Column, Dataset
from engine.data.naming import wording_of
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.profiling.bins import commonest_levels
from engine.profiling.cases import cases_sentence

_label_counts: WeakKeyDictionary[Dataset, Counter[str]] = WeakKeyDictionary()
SEPARATION_MEANING = (
    "How far this column differs between the classes, on its own: 0 for no more than by luck, "
    "and 1 if it tells the class outright (Cramér's V, corrected for bias)."
)
_CELLS_LOOKED_AT = 5_000_000
_MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    column: Column
    blank: float  # As a share of the rows that are used.
    is_used: bool = True
    is_target: bool = False
    separation: float = math.nan
    clearly_differs: bool = False
    is_weights: bool = False

    @property
    def can_be_input(self) -> bool:
        return not (self.is_target or self.is_weights)

    def matches(self, search: str) -> bool:
        text = f"{self.column.name} {self.column.description}".casefold()
        return all(word in text for word in search.casefold().split())


def label_counts(dataset: Dataset) -> Counter[str]:
    """Count the columns that have each variable label."""
    if dataset not in _label_counts:
        labels = (column.description for column in dataset.columns)
        _label_counts[dataset] = Counter(filter(None, labels))
    return _label_counts[dataset]


def column_title(dataset: Dataset, name: str, use_labels: bool) -> str:
    """Return what charts and reports call a column: its name, or else its variable label.

    A label that several columns share is followed by the name, to tell them apart.
    """
    column = dataset.find(name) if use_labels else None
    if column is None or not column.description:
        return name
    if label_counts(dataset)[column.description] > 1:
        return f"{column.description} ({name})"
    return column.description


def column_facts(problem: Problem, groups: Array | None, control: Control) -> list[ColumnFacts]:
    """Describe the target first, and then the other columns in the table's order."""
    found = separations(problem, groups, control)
    used = set(problem.inputs)
    target = problem.dataset.column(problem.selection.target)
    facts = [ColumnFacts(target, len(problem.unlabelled) / len(problem.dataset), is_target=True)]
    for column in problem.columns:
        control.check()
        value, p = found[column.name]
        facts.append(
            ColumnFacts(
                column,
                blank=np.count_nonzero(column.blank[problem.rows]) / len(problem),
                is_used=column in used,
                separation=value,
                clearly_differs=value > 0 and p * len(used) < 0.05,  # Bonferroni.
                is_weights=column.name == problem.selection.weights,
            )
        )
    return facts


def _two_places(value: float) -> str:
    return words.DASH if math.isnan(value) else f"{value:.2f}"


def columns_table(facts: Sequence[ColumnFacts]) -> Table:
    names = [each.column.name for each in facts]
    kinds = [
        "target" if each.is_target else "weights" if each.is_weights else each.column.kind
        for each in facts
    ]
    return Table(
        "Columns",
        [
            Field("Column", names, tip="Ticked columns are learned from."),
            Field("Kind", kinds),
            Field("Blank", [each.blank for each in facts], words.share),
            Field("Signal", [f.separation for f in facts], _two_places, SEPARATION_MEANING),
        ],
    )


def data_figures(problem: Problem, positive: str | None, wording: Wording) -> tuple[KeyFigure, ...]:
    """Return how many rows there are, how the classes divide them, and the columns used."""
    classes = KeyFigure(f"{len(problem.classes):,}", f"classes of {_short(wording.target)}")
    if positive in problem.classes:
        code = problem.classes.index(positive)
        note = f"{int(problem.counts[code]):,} of {len(problem):,}"
        classes = KeyFigure(
            words.share(problem.sample.class_shares[code]),
            predicate(wording, positive),
            _allowance(problem) or note,
        )
    used = f"{len(problem.inputs):,} of {len(problem.columns):,}"
    return rows_figure(problem, wording), classes, KeyFigure(used, "columns are used to predict")


def _allowance(problem: Problem) -> str:
    if not problem.sample.is_weighted:
        return ""
    return "weighted" if problem.selection.weights else "allowing for censoring"


def rows_figure(problem: Problem, wording: Wording) -> KeyFigure:
    """Count the rows or, of a log, the keys, each of which is a case at several cut-offs."""
    if (design := problem.cut_offs) is None:
        return KeyFigure(f"{len(problem):,}", wording.rows)
    keys = len(np.unique(problem.column(design.key).values[problem.rows]))
    noun = wording.rows if wording.singular else f"values of {_short(design.key)}"
    return KeyFigure(f"{keys:,}", noun, f"at {words.counted(design.count, 'date')} in the past")


def _short(title: str) -> str:
    return words.clipped(title, 40)


def data_sentence(
    problem: Problem,
    facts: Sequence[ColumnFacts],
    positive: str | None,
    use_labels: bool,
    wording: Wording = UNNAMED,
) -> tuple[str, str]:
    """Return a sentence on what the rows are, and one on which columns tell the classes apart."""

    def title(name: str) -> str:
        return _short(column_title(problem.dataset, name, use_labels))

    wording = wording_of(problem, wording, title(problem.selection.target))
    rows = wording.counted(len(problem))
    first = f"{rows}, in {len(problem.classes)} classes of {wording.target}."
    if positive in problem.classes:
        share = words.percent(problem.sample.class_shares[problem.classes.index(positive)])
        weighted = f" ({how})" if (how := _allowance(problem)) else ""
        first = f"Of {rows}, {share} {wording.timed(predicate(wording, positive))}{weighted}."
    first = cases_sentence(problem, positive, wording) or first
    clear = [each for each in facts if each.is_used and each.clearly_differs]
    names = [title(f.column.name) for f in sorted(clear, key=lambda each: -each.separation)[:3]]
    if not names:
        return first, "No column on its own differs clearly between the classes."
    verb = "differs" if len(names) == 1 else "differ"
    return first, f"{words.named(names)} {verb} most between the classes."


class Separation(NamedTuple):
    value: float
    p: float


def separations(problem: Problem, groups: Array | None, control: Control) -> dict[str, Separation]:
    """Return each column's separation. Large data is judged by a random part of its rows."""
    most = int(np.clip(_CELLS_LOOKED_AT // len(problem.columns), 1000, 50_000))
    drawn = draw_rows(len(problem), most)
    sample = replace(problem.sample, groups=groups).take(drawn)
    effective_n = sample.effective_size
    found = {}
    for column in problem.columns:
        control.check()
        if column.kind == "text":
            found[column.name] = Separation(math.nan, 1.0)
        else:
            codes = _bin_codes(column, problem.rows[drawn])
            table = sample.counts_by(codes, int(codes.max()) + 1)
            found[column.name] = cramers_v(table, effective_n)
    return found


def _bin_codes(column: Column, rows: Array) -> Array:
    """Bin the rows, with 0 for a blank. Numbers go by quantiles, so that any relation shows."""
    values = column.floats(rows)
    filled = ~np.isnan(values)
    codes = np.zeros(len(rows), int)
    if column.is_coded:
        codes[filled] = 1 + commonest_levels(column, values[filled].astype(int), _MOST_LEVELS).codes
    elif filled.any():
        ordered = np.sort(values[filled])
        parts = int(np.clip(len(ordered) // 20, 2, 10))
        edges = ordered[np.arange(1, parts) * len(ordered) // parts]
        # A value that fills a quantile by itself, as a flag's 0 does, is a part of its own.
        copies = np.searchsorted(ordered, edges, "right") - np.searchsorted(ordered, edges)
        just_above = np.nextafter(edges[copies > len(ordered) / parts], np.inf)
        codes[filled] = 1 + np.searchsorted(np.union1d(edges, just_above), values[filled], "right")
    return codes


def cramers_v(table: Array, effective_n: float) -> Separation:
    """Return Cramér's V with Bergsma's correction (2013), and the chi-squared test's p-value."""
    from scipy.special import chdtrc

    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2 or effective_n <= max(table.shape):
        return Separation(0.0, 1.0)
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    phi_squared = float(((shares - expected) ** 2 / expected).sum())
    degrees_of_freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    corrected = max(0.0, phi_squared - degrees_of_freedom / (effective_n - 1))
    largest = min(side - 1 - (side - 1) ** 2 / (effective_n - 1) for side in table.shape)
    p = float(chdtrc(degrees_of_freedom, effective_n * phi_squared))
    return Separation(min(1.0, math.sqrt(corrected / largest)), p)
