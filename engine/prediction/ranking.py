"""The ranked list: new rows by their chance, or the validated rows by their held-out one.

With a column of values, they are ranked by chance × value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED, labels, outcome, some_members
from engine.common.table import Coded, Field, Table
from engine.common.wording import Wording
from engine.data.dataset import Column, Dataset
from engine.data.fields import column_field
from engine.data.names import unique_names
from engine.data.target import named_classes
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.prediction.profit import cases_text, held_out_chances, validated_values
from engine.stats.gains import GainsCurve, priorities_by_value

REASON_NAMES = ("First reason", "Second reason", "Third reason")
# Beyond this share of the cases, a model's chances are not taken at their word.
_DISAGREEMENT = 0.1


@dataclass(frozen=True, eq=False)
class Worth:
    """What each row of a list is worth as a case, and its chance of being one."""

    column: str
    values: Array
    chances: Array

    @cached_property
    def expected(self) -> Array:
        expected: Array = self.chances * self.values
        return expected


@dataclass(frozen=True, eq=False)
class RankedList:
    dataset: Dataset
    rows: Array  # Of the dataset, and of the inputs.
    inputs: Sequence[Column]
    classes: tuple[str, ...]
    probabilities: Array | None  # An existing score may have none.
    predicted: Array
    code: int | None  # The class that ranks. None ranks each row by its own likeliest.
    scores: Array
    identifiers: tuple[str, ...]
    actual: Array | None = None  # Of validated rows.
    direction: int = 1  # Turns an existing score back to how the user knows it.
    worth: Worth | None = None  # It ranks the rows, in place of their scores.
    as_of: str = ""  # The cut-off, where the rows are everyone in a log.
    wording: Wording = UNNAMED

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def order(self) -> Array:
        """Positions in the list, best first. Ties keep the file's order."""
        if self.worth:
            priorities = priorities_by_value(self.worth.chances, self.worth.values)
            return np.lexsort((-self.scores, -priorities))
        return np.argsort(-self.scores, kind="stable")

    @cached_property
    def ranks(self) -> Array:
        ranks = np.empty(len(self), int)
        ranks[self.order] = np.arange(1, len(self) + 1)
        return ranks

    @cached_property
    def expected(self) -> dict[str, float]:
        """Each class's sum of probabilities."""
        assert self.probabilities is not None
        return dict(zip(self.classes, self.probabilities.sum(axis=0).tolist(), strict=True))

    def summary(self, gains: GainsCurve | None = None) -> str:
        """Say how many cases to expect, and what the rows are and are ranked by."""
        return " ".join([self._cases_sentence(gains), *self.remarks])

    @property
    def remarks(self) -> list[str]:
        remarks = []
        if self.as_of:
            remarks.append(f"This is everyone in the log, as of {self.as_of}.")
        if self.worth:
            remarks.append(f"They are ranked by chance × {words.quoted(self.worth.column)}.")
        return remarks

    @property
    def _identifier(self) -> Column | None:
        return next(filter(None, map(self.dataset.find, self.identifiers)), None)

    def _cases_sentence(self, gains: GainsCurve | None) -> str:
        """`gains` tell what held-out rows with such chances held."""
        wording = self.wording
        rows = wording.counted(len(self))
        if self.actual is not None:
            if self.code is None:
                return f"This is a trial list of your own {rows}, the surest first."
            cases = f"{np.count_nonzero(self.actual == self.code):,}"
            found = some_members(wording, self.classes[self.code], cases, follows_noun=True)
            return f"This is a trial list of your own {rows}, with {found} among them."
        if self.code is None:
            named = zip(labels(wording, self.classes), self.expected.values(), strict=True)
            likeliest = sorted(named, key=lambda pair: -pair[1])
            counts = (f"{cases_text(count)} {words.quoted(name)}" for name, count in likeliest)
            return f"Of {rows}, expect about {words.listed(counts, 5)}."
        name = self.classes[self.code]
        count = self.expected[name]
        if len(self) == 1:
            chance = words.share(count)
            return f"For this {wording.row}, the chance of {outcome(wording, name)} is {chance}."
        if gains and abs(gains.cases[-1] - count) > _DISAGREEMENT * count + 2 * math.sqrt(count):
            found = some_members(wording, name, cases_text(gains.cases[-1]), follows_noun=True)
            return (
                f"These {rows} should include about {found}, going by held-out {wording.rows}; "
                f"the chances themselves add up to {cases_text(count)}."
            )
        found = some_members(wording, name, cases_text(count), follows_noun=True)
        return f"These {rows} should include about {found}."

    def shown(self, chosen: Array, reasons: Sequence[Field]) -> Table:
        """These positions, with only what tells whom to act on and why."""
        rows = self.rows[chosen]
        fields = [Field("Rank", self.ranks[chosen], words.tally)]
        if self._identifier:
            fields.append(column_field(self._identifier, rows))
        else:
            tip = "The row's number in the spreadsheet."
            fields.append(Field("Row", self.dataset.row_numbers[rows], str, tip))
        if self.probabilities is None:
            fields.append(Field("Score", self.direction * self.scores[chosen], words.brief))
        else:
            about = "the prediction"
            if self.code is not None:
                about = outcome(self.wording, self.classes[self.code])
            fields.append(Field("Chance", self.scores[chosen], words.share, f"Of {about}."))
        if self.worth:
            tip = f"The chance × {words.quoted(self.worth.column)}."
            fields.append(Field("Expected value", self.worth.expected[chosen], _amount, tip))
        names = labels(self.wording, self.classes)
        fields.append(Field("Prediction", Coded(self.predicted[chosen], names)))
        if self.actual is not None:
            fields.append(Field("Actual", named_classes(self.actual[chosen], names)))
        return Table("Predictions", [*fields, *reasons])

    def table(
        self, chosen: Array | None = None, reasons: Sequence[Sequence[str]] | None = None
    ) -> Table:
        """Every input cell, the prediction and each class's probability.

        With `chosen` positions their rank follows, then any reasons, and any expected value.
        """
        taken = slice(None) if chosen is None else chosen
        added = self._predictions(taken)
        if chosen is not None:
            added.append(Field("rank", self.ranks[chosen], words.tally))
        added += [*_reason_fields(reasons or ()), *self._expected_values(taken)]
        return Table("Predictions", [*self._cells(taken, added), *added])

    def call_list(self, chosen: Array, reasons: Sequence[Sequence[str]]) -> Table:
        """The same cells, led by the rank, the ID, the chance and the reasons."""
        rank = Field("rank", self.ranks[chosen], words.tally)
        if self.probabilities is None:
            chance = Field("score", self.direction * self.scores[chosen], words.brief)
        else:
            chance = Field("chance", self.scores[chosen], words.decimal)
        leading = [chance, *self._expected_values(chosen), *_reason_fields(reasons)]
        predictions = self._predictions(chosen)
        row = Field("row", self.dataset.row_numbers[self.rows[chosen]], str)
        added = [rank, *leading, *predictions, *([] if self._identifier else [row])]
        cells = self._cells(chosen, added)
        name = cells.pop(self.dataset.columns.index(self._identifier)) if self._identifier else row
        return Table("Predictions", [rank, name, *leading, *cells, *predictions])

    def _predictions(self, taken: Array | slice) -> list[Field]:
        fields = [Field("prediction", Coded(self.predicted[taken], self.classes))]
        if self.probabilities is not None:
            fields += [
                Field(f"probability_{name}", self.probabilities[taken, code], words.decimal)
                for code, name in enumerate(self.classes)
            ]
        return fields

    def _expected_values(self, taken: Array | slice) -> list[Field]:
        return [Field("expected_value", self.worth.expected[taken], _amount)] if self.worth else []

    def _cells(self, taken: Array | slice, added: Sequence[Field]) -> list[Field]:
        """Return the rows' own columns, under names that no added field has."""
        given = [column_field(column, self.rows[taken]) for column in self.dataset.columns]
        names = unique_names(field.name for field in (*added, *given))[len(added) :]
        return [replace(field, name=name) for field, name in zip(given, names, strict=True)]


def _reason_fields(reasons: Sequence[Sequence[str]]) -> list[Field]:
    return [Field(f"reason_{at}", texts) for at, texts in enumerate(reasons, 1)]


def _amount(value: float) -> str:
    return f"{value:,.2f}"


def ranking_scores(probabilities: Array, code: int | None) -> Array:
    return probabilities.max(axis=1) if code is None else probabilities[:, code]


def validated_list(
    analysis: Analysis, evaluation: Evaluation, code: int | None, value_column: str | None = None
) -> RankedList:
    """List each row once, as it was first held out."""
    run, scored = analysis.run, evaluation.scored
    once = run.folds.once
    if scored.probabilities is None:
        probabilities, scores = None, scored.scores()[once]
    else:
        probabilities = scored.probabilities[once]
        scores = ranking_scores(probabilities, code)
    worth = None
    if value_column is not None and code is not None:
        values, chances = (
            validated_values(analysis, value_column),
            held_out_chances(evaluation, code),
        )
        worth = Worth(value_column, values[once], chances[once])
    found = (each.columns for each in run.findings if each.code == "identifier")
    return RankedList(
        dataset=run.problem.dataset,
        rows=run.problem.rows[run.folds.rows[once]],
        inputs=run.problem_of(evaluation.result.choice).inputs,
        classes=run.problem.classes,
        probabilities=probabilities,
        predicted=evaluation.predicted[once],
        code=code,
        scores=scores,
        identifiers=tuple(name for names in found for name in names),
        actual=run.problem.y_known[run.folds.rows[once]],
        direction=scored.direction,
        worth=worth,
        wording=run.wording,
    )
