"""A model applied to rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.classifiers.catalogue import POINTS, SHORT
from engine.common import class_words, words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.checks.identifiers import is_named_as_id
from engine.data.dataset import Column, Dataset
from engine.data.following import too_few_followed, with_censored_rows
from engine.data.groups import by_copies, by_prefix, by_value, repeated_share
from engine.data.kinds import read_again
from engine.data.logs.timeline import Timeline
from engine.data.names import match_label
from engine.data.reading.cells.raw_column import unique_strings_of
from engine.data.selection import Selection
from engine.data.steps.cases import AS_OF, cases_in
from engine.data.steps.repeat_rows import counts_in, repeated_rows
from engine.data.target import target_classes
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Job, Outcome, Pool
from engine.model.apply_recipe import PreparedRows
from engine.model.model import Model
from engine.model.recipe import Recipe
from engine.prediction.model_card import ModelCard
from engine.prediction.profit import case_values
from engine.prediction.ranking import RankedList, Worth, ranking_scores
from engine.prediction.trained_model import TrainedModel
from engine.stats.censoring import FollowUp

_JOB_ROWS = 50_000
_GLANCE = 1000


@dataclass(frozen=True, eq=False)
class Predictions:
    card: ModelCard
    dataset: Dataset
    rows: Array
    inputs: tuple[Column, ...]  # Of those rows, as the model read them.
    probabilities: Array
    predicted: Array
    findings: tuple[Finding, ...]
    labels: Column | None  # Of those rows, where the data has its own classes.
    outside: Array  # For each of them, whether the model's filters would have set it aside.
    used: tuple[str, ...]  # The data's columns that the inputs were made from.
    is_from_log: bool = False  # Whether the rows were made from a log, and not given as cases.
    follow_up: FollowUp | None = None  # Of those rows, where their classes come from it.

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.predicted, minlength=len(self.card.classes))
        return dict(zip(self.card.classes, counts.tolist(), strict=True))

    @property
    def label_names(self) -> list[str]:
        """The data's own classes, among the rows that can be scored."""
        if self.labels is None:
            return []
        present = np.unique(self.labels.values[~self.outside & ~self.labels.blank])
        return [self.labels.levels[code] for code in present]

    def summary(self) -> str:
        named = zip(
            class_words.labels(self.card.wording, self.card.classes),
            self.counts.values(),
            strict=True,
        )
        counts = (f"{count:,} {words.quoted(label)}" for label, count in named)
        return f"{self.card.name} predicts {words.listed(counts, 12)}."

    def own_column(self, name: str) -> Column | None:
        """Find the data's column for one that had this name after the model's steps."""
        return self.dataset.find(self.card.recipe.plain_source(name) or name) or self.dataset.find(
            name
        )

    @property
    def is_grouped(self) -> bool:
        return self.card.plan.scheme.key == "grouped"

    @cached_property
    def group_column(self) -> Column | None:
        """The column by which the model was validated in groups, if these rows have it too."""
        by = self.card.plan.scheme.by
        if not self.is_grouped or by is None:
            return None
        return self.own_column(by) or next((c for c in self.inputs if c.name == by), None)

    def _unchosen_columns(self) -> list[Column]:
        """Return what a short model could have used. Rows alike in its own few are no copies."""
        if self.card.choice.classifier not in (POINTS, SHORT):
            return []
        selection = self.card.plan.selection
        apart = {selection.target, *selection.excluded, *selection.left_out, *self.used}
        return [c.take(self.rows) for c in self.dataset.columns if c.name not in apart]

    def groups(self, rows: Array) -> Array | None:
        """Group these rows as in validation. Return None where each stands alone."""
        if self.is_grouped and self.card.plan.scheme.by is None:
            columns = [*self.inputs, *self._unchosen_columns()]
            undated = [column for column in columns if column.kind != "date"]
            groups = by_copies(undated if len(undated) > 1 else columns, rows)
        elif column := self.group_column:
            groups = by_value(column, rows)
            if repeated_share(groups) < 0.05 and (prefixed := by_prefix(column, rows)) is not None:
                groups = prefixed
        else:
            return None
        return groups if repeated_share(groups) else None

    def ranked_list(self, code: int | None = None, value_column: str | None = None) -> RankedList:
        """Rank the rows by the class `code`, or else by the positive class if there is one.

        With a column of values, they are ranked by the chance of that class × their value.
        """
        classes, positive = self.card.classes, self.card.plan.positive
        if code is None and positive is not None:
            code = classes.index(positive)
        worth = None
        if value_column is not None and code is not None:
            values = case_values(self.dataset, self.rows, value_column, self.inputs)
            worth = Worth(value_column, values, self.probabilities[:, code])
        return RankedList(
            dataset=self.dataset,
            rows=self.rows,
            inputs=self.inputs,
            classes=classes,
            probabilities=self.probabilities,
            predicted=self.predicted,
            code=code,
            scores=ranking_scores(self.probabilities, code),
            identifiers=self._identifiers(),
            worth=worth,
            as_of=self.as_of,
            wording=self.card.wording,
        )

    @property
    def as_of(self) -> str:
        """The one cut-off of all the rows, where they are the cases of a log."""
        column = self.dataset.find(AS_OF) if self.is_from_log else None
        if column is None or column.is_coded or len(np.unique(column.values)) != 1:
            return ""
        day = float(column.values[0])
        return Timeline(day, day, has_dates=column.kind == "date").name(day)

    def _identifiers(self) -> tuple[str, ...]:
        """Columns that tell the rows apart, first those that were left out of the fitting."""
        left_out = filter(None, map(self.own_column, self.card.plan.selection.left_out))
        named = (column for column in self.dataset.columns if is_named_as_id(column.name))
        steps = self.card.recipe.steps[: self.card.recipe.start]
        key = self.dataset.find(steps[-1].reads[0]) if steps else None  # Of cases that it made.
        found = [
            column
            for column in dict.fromkeys((*left_out, *named))
            if column.kind != "date" and _tells_rows_apart(column)
        ]
        return tuple(column.name for column in (key, *found, self.group_column) if column)


def _tells_rows_apart(column: Column) -> bool:
    values = column.values[:_GLANCE][~column.blank[:_GLANCE]]
    is_whole = not (values % 1).any()
    return is_whole and 2 * len(np.unique(values)) > min(len(column.values), _GLANCE)


def predict(
    saved: TrainedModel,
    dataset: Dataset,
    pool: Pool,
    control: Control,
    rows: Array | None = None,
    renamed: Mapping[str, str] | None = None,
    tables: Mapping[str, Dataset] | None = None,
    as_of: str = "",
) -> Predictions:
    """`dataset` is raw. `tables` serve the model's joins, by the digest of the table each had."""
    chosen = dataset if rows is None else dataset.take(rows)
    recipe = saved.card.recipe
    made = read_rows(
        recipe, chosen, lambda raw: saved.model.read(raw, renamed or {}, tables or {}, as_of)
    )
    probabilities = _probabilities(saved.model, made.inputs, pool, control)
    labels, of_labels = _followed_labels(new_labels(saved.card, made.target, made.dataset), made)
    return Predictions(
        card=saved.card,
        dataset=made.dataset,
        rows=np.arange(len(made.dataset)),
        inputs=made.inputs,
        probabilities=probabilities,
        predicted=saved.model.predict(probabilities),
        findings=(*made.findings, *of_labels),
        labels=labels,
        follow_up=made.event.follow_up if made.event else None,
        outside=made.outside,
        used=made.used,
        is_from_log=cases_in(recipe.steps) is not None and chosen.find(AS_OF) is None,
    )


def read_rows(
    recipe: Recipe, dataset: Dataset, prepare: Callable[[Dataset], PreparedRows]
) -> PreparedRows:
    """Prepare a table's rows, with any that stand for several cases written out."""
    steps, start = recipe.steps, recipe.start
    if counts := counts_in(dataset, steps[:start]):  # Of a raw table, whose rows are summed up.
        dataset = dataset.take(repeated_rows(dataset, counts, np.ones(len(dataset), bool)))
    made = prepare(dataset)
    if made.target and (counts := counts_in(made.dataset, steps[start:])):
        made = _repeated(made, made.target, counts)
    return made


def _followed_labels(
    labels: Column | None, made: PreparedRows
) -> tuple[Column | None, list[Finding]]:
    """Keep the censored rows for a test. Where too few reach the limit, there can be none."""
    if made.event is None:
        return labels, []
    whole = made.event.follow_up
    own = whole.take(np.flatnonzero(~np.isnan(whole.times) & ~made.outside))
    if not len(own.times):
        return None, []
    if short := too_few_followed(FollowUp.of(own.times, own.endings, own.limit), made.event.step):
        return None, [short]
    return labels and with_censored_rows(labels, whole), []


def _repeated(made: PreparedRows, target: Column, counts: Column) -> PreparedRows:
    """Write out a table of counts that has outcomes, so that a test counts its cases."""
    rows = repeated_rows(made.dataset, counts, ~made.outside)
    dataset = made.dataset.take(rows)
    others = tuple(column for column in dataset.columns if column.name != counts.name)
    return replace(
        made,
        dataset=replace(dataset, columns=others),
        inputs=tuple(column.take(rows) for column in made.inputs),
        target=target.take(rows),
        outside=made.outside[rows],
        event=made.event and replace(made.event, follow_up=made.event.follow_up.take(rows)),
    )


def _probabilities(model: Model, inputs: Sequence[Column], pool: Pool, control: Control) -> Array:
    """The rows are dealt to all of the pool's workers."""
    rows = len(inputs[0].values)
    parts = (slice(start, start + _JOB_ROWS) for start in range(0, max(rows, 1), _JOB_ROWS))
    jobs = [Job(_score, ([_part(column, part) for column in inputs],)) for part in parts]
    answers: dict[Job, Array] = {}

    def deliver(outcome: Outcome) -> None:
        if outcome.error is not None:
            raise InputError(outcome.error)
        answers[outcome.job] = outcome.value
        control.report(Progress(len(answers) / len(jobs), "Predicting"))

    pool.run(jobs, deliver, control, (model,))
    return np.vstack([answers[job] for job in jobs])


def _part(column: Column, rows: slice) -> Column:
    """Slice a column. A text's cells must be taken, or all of them would be sent."""
    if column.kind == "text":
        return column.bare(np.arange(*rows.indices(len(column.values))))
    return column.bare(rows)


def _score(model: Model, columns: list[Column]) -> Array:
    return model.predict_proba(columns, np.arange(len(columns[0].values)))


def new_labels(card: ModelCard, target: Column | None, dataset: Dataset) -> Column | None:
    """Return the new data's own classes, from its target as the steps left it."""
    if target is None or target.blank.all():
        return None
    selection = Selection(target.name, kinds=((target.name, "category"),))
    labels = target_classes(replace(dataset, columns=(target,)), selection)
    if target.kind == "number" and target.written is not None:
        written = set(unique_strings_of(target).texts.to_pylist())
        # The model's class '1.10' is not 1.1, even in a file that holds only one of the two.
        if written.intersection(card.classes).difference(labels.levels):
            return read_again(target, "category", dataset)
    return labels


def guess_classes(card: ModelCard, labels: list[str]) -> dict[str, str | None]:
    return {label: match_label(label, card.classes) for label in labels}
