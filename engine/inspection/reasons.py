"""Reasons for many rows: Shapley values worked out in the pool, and put in the user's own words."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.data.prose import words_of
from engine.inspection.explainer import Explainer, Shapley
from engine.inspection.inputs import BLANK
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Job, Outcome, Pool
from engine.model.words import WordEncoder

_QUICK_ROWS = 2500  # In one job.
_SLOW_ROWS = 200
_JOB_CELLS = 2_000_000
_LONGEST_VALUE = 60
_SLIGHT = 1e-6
_MOST_TERMS = 3
_SLIGHT_PULL = 0.25  # Of that of a text's most telling term.
Part = TypeVar("Part")


def column_equals(name: str, value: str) -> str:
    """Return a phrase such as “tenure = 2”."""
    return f"{name} = {words.clipped(' '.join(value.split()), _LONGEST_VALUE) or BLANK}"


def cell_text(column: Column, row: int) -> str:
    """Show a category by its level, and any other cell as the file has it."""
    value = column.values[row]
    is_blank = value < 0 if column.is_coded else np.isnan(value)
    if is_blank:
        return ""
    if column.kind == "category" and value < len(column.levels):
        return column.levels[value]
    most_places = 4 if column.written is None else 9
    if column.kind == "number" and value != round(value, most_places):
        return words.brief(value)  # Worked out by a formula, here or in the spreadsheet.
    return column.text(row)


@dataclass(frozen=True, eq=False)
class Reasons:
    """For each row, the columns that raise its chance most, strongest first.

    Where too few raise it, those that lower it most follow, and say so.
    """

    explainer: Explainer
    inputs: Sequence[Column]
    rows: Array  # Of the inputs.
    columns: Array  # Rows by reasons.
    contributions: Array  # To the chance, likewise.
    codes: Array  # For each row, the class whose chance that is.
    use_labels: bool = False

    def text(self, position: int, rank: int) -> str:
        """Word one reason, or return nothing where the row has no more columns that matter."""
        if rank >= self.columns.shape[1] or not self.contributions[position, rank]:
            return ""
        place, raises = self.columns[position, rank], self.contributions[position, rank] > 0
        column, row, title = self.inputs[place], self.rows[position], self._titles[place]
        cell, encoder = cell_text(column, row), self.explainer.model.encoding.encoders[place]
        text = column_equals(title, cell)
        if cell and isinstance(encoder, WordEncoder):
            terms = _telling_terms(encoder, self._terms[place], cell, self.codes[position], raises)
            text = f"{title} says {words.named(terms)}" if terms else f"{title} has no telling word"
        elif cell and column.kind == "number" and (middle := self._middles[place]):
            text = f"{title} is {_height(column.values[row], *middle)}: {cell}"
        return text if raises else f"{text} (lowers the chance)"

    @cached_property
    def _titles(self) -> list[str]:
        """What each column is called. A label that several share tells nothing."""
        schemas = self.explainer.columns
        counts = Counter(each.description for each in schemas)
        return [
            words.clipped(each.description, _LONGEST_VALUE)
            if self.use_labels and each.description and counts[each.description] == 1
            else each.name
            for each in schemas
        ]

    @cached_property
    def _terms(self) -> dict[int, dict[str, int]]:
        """For each column of text, the place of each term among its encoder's."""
        return {
            place: {term: at for at, term in enumerate(encoder.terms)}
            for place, encoder in enumerate(self.explainer.model.encoding.encoders)
            if isinstance(encoder, WordEncoder)
        }

    @cached_property
    def _middles(self) -> list[tuple[float, float] | None]:
        """The median and the mean of each column's training values, where they are known."""
        spreads = (summary.quantiles for summary in self.explainer.summaries)
        return [(np.median(each), each.mean()) if len(each) else None for each in spreads]

    def texts(self, rank: int) -> "ReasonTexts":
        """Return every row's first reason, or second, and so on, as a table Field's values."""
        return ReasonTexts(self, rank)


def _height(value: float, median: float, mean: float) -> str:
    """A skewed column has values that are above the one middle and below the other."""
    if value >= median and value > mean:
        return "high"
    return "low" if value <= median and value < mean else "mid-range"


def _telling_terms(
    encoder: WordEncoder, known: Mapping[str, int], text: str, code: int, raises: bool
) -> list[str]:
    """Return the text's words and pairs of words that speak most for the class, or against it."""
    found = words_of(text)
    # A long number is known only by its length, as a run of zeros.
    terms = [t for t in dict.fromkeys([*found, *map(" ".join, pairwise(found))]) if "000" not in t]
    places = {term: at for term in terms if (at := known.get(term)) is not None}
    has_two_classes = encoder.weights.shape[1] == 1
    sign = 1 if raises == (code == 1 or not has_two_classes) else -1
    weights = encoder.weights[:, 0 if has_two_classes else code]
    pulls = {term: sign * encoder.idf[at] * weights[at] for term, at in places.items()}
    least = _SLIGHT_PULL * max([0, *pulls.values()])
    chosen: list[str] = []
    for term in sorted(pulls, key=lambda term: -pulls[term]):
        if pulls[term] > least and set(term.split()).isdisjoint(" ".join(chosen).split()):
            chosen.append(term)
    return chosen[:_MOST_TERMS]


@dataclass(frozen=True)
class ReasonTexts:
    reasons: Reasons
    rank: int

    def __len__(self) -> int:
        return len(self.reasons.rows)

    def __getitem__(self, position: int) -> str:
        return self.reasons.text(position, self.rank)


def top_reasons(
    explainer: Explainer,
    inputs: Sequence[Column],
    rows: Array,
    count: int,
    pool: Pool,
    control: Control,
    code: int | None = None,
) -> Reasons:
    """Explain these rows of the model's input columns. `code` is as for `Explainer.shapley`."""
    count = min(count, len(inputs))
    parts = _in_parts(_strongest, explainer, inputs, rows, (code, count), pool, control)
    columns = np.vstack([np.zeros((0, count), int), *(part[0] for part in parts)])
    contributions = np.vstack([np.zeros((0, count)), *(part[1] for part in parts)])
    codes = np.concatenate([np.zeros(0, int), *(part[2] for part in parts)])
    return Reasons(explainer, inputs, rows, columns, contributions, codes)


def all_values(
    explainer: Explainer, inputs: Sequence[Column], pool: Pool, control: Control
) -> Shapley:
    rows = np.arange(len(inputs[0].values))
    return Shapley.joined(_in_parts(_values, explainer, inputs, rows, (None,), pool, control))


def _values(explainer: Explainer, inputs: Sequence[Column], code: int | None) -> Shapley:
    return explainer.shapley(explainer.raw(inputs), code)


def _strongest(
    explainer: Explainer, inputs: Sequence[Column], code: int | None, count: int
) -> tuple[Array, Array, Array]:
    shapley = _values(explainer, inputs, code)
    values = shapley.contributions
    # A contribution lies within 1, so this ranks every rise above every fall.
    strength = np.where(values > _SLIGHT, 2 + values, np.abs(values))
    columns = np.argsort(-strength, axis=1, kind="stable")[:, :count]
    return columns, np.take_along_axis(values, columns, axis=1), shapley.codes


def _in_parts(
    function: Callable[..., Part],
    explainer: Explainer,
    inputs: Sequence[Column],
    rows: Array,
    arguments: tuple[int | None, ...],
    pool: Pool,
    control: Control,
) -> list[Part]:
    size = max(1, min(_QUICK_ROWS if explainer.is_quick else _SLOW_ROWS, _JOB_CELLS // len(inputs)))
    parts = np.array_split(rows, math.ceil(len(rows) / size)) if len(rows) else []
    jobs = [Job(function, ([each.bare(part) for each in inputs], *arguments)) for part in parts]
    answers: dict[Job, Part] = {}

    def deliver(outcome: Outcome) -> None:
        if outcome.error is not None:
            raise InputError(f"The reasons could not be worked out. {outcome.error}")
        answers[outcome.job] = outcome.value
        control.report(Progress(len(answers) / len(jobs), "Working out the reasons"))

    pool.run(jobs, deliver, control, (explainer,))
    return [answers[job] for job in jobs]
