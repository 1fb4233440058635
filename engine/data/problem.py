"""The Problem: a dataset after its steps, with the rows, inputs and classes to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.table import Coded
from engine.data import following, limits
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.prose import is_prose
from engine.data.selection import Selection
from engine.data.steps.cases import AGAIN, AS_OF, cases_in
from engine.data.steps.event_within import EventOutcome
from engine.data.steps.join import joins_in
from engine.data.steps.lineage import final_names, parents
from engine.data.steps.rebuilding import Rebuilding, first_case_step
from engine.data.steps.sequence import apply_steps, count_reshaping, stage_before
from engine.data.steps.stage import Stage, StepOutcome
from engine.data.target import guess_target, named_classes, target_classes, too_many_classes
from engine.data.weights import sampling_weights
from engine.stats.censoring import FollowUp
from engine.stats.sample import Sample

Reason = Literal[
    "no-target", "class", "filter", "no-score", "unknown-class", "synthetic", "not-at-risk"
]
_PHRASES: dict[Reason, str] = {
    "no-target": "with no {}",
    "class": "in a class that was set aside",
    "filter": "filtered out by {}",
    "no-score": "with no {} score",
    "unknown-class": "with no class that the model knows",
    "not-at-risk": "no longer at risk at the cut-off",
    "synthetic": "made by oversampling",
}


@dataclass(frozen=True)
class SetAside:
    """Some rows of the dataset that are not used, and why."""

    reason: Reason
    count: int
    columns: tuple[str, ...] = ()

    def describe(self) -> str:
        """Return a phrase such as '5 rows with no “outcome”'."""
        phrase = _PHRASES[self.reason].format(words.named(self.columns) or "a step")
        return f"{words.counted(self.count, 'row')} {phrase}"


@dataclass(frozen=True, eq=False)
class CutOffs:
    key: str
    as_of: str
    days: Array  # Of each row in use.
    horizon: int  # The days after its cut-off until a case's outcome is known.

    @cached_property
    def count(self) -> int:
        return len(np.unique(self.days))


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset  # As the steps leave it, but with the rows that a filter sets aside.
    selection: Selection
    columns: tuple[Column, ...]  # All but the target, in their chosen kinds, with every row.
    rows: Array  # Positions in the dataset of the rows that are used.
    y_true: Array  # The class of each of those.
    classes: tuple[str, ...]
    unlabelled: Array  # Positions of the rows with no target.
    set_aside: tuple[SetAside, ...] = ()
    outcomes: tuple[StepOutcome, ...] = ()  # What each step did.
    before_steps: Dataset | None = None
    counts_rows_alike: bool = False  # As it does for the checks, whatever the weights.
    given_follow_up: FollowUp | None = None  # Of each row of a test's dataset, which has no steps.

    @property
    def source(self) -> Dataset:
        """The file as it was read."""
        return self.dataset if self.before_steps is None else self.before_steps

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def sample(self) -> Sample:
        horizon = self.cut_offs.horizon if self.cut_offs else 0
        sample = Sample(self.y_true, len(self.classes), horizon=horizon)
        if self.counts_rows_alike:
            return sample
        if self.follow_up:
            return sample.followed(self.follow_up)
        return sample.weighted_by(self.sampling_weights)

    @cached_property
    def event_outcome(self) -> EventOutcome | None:
        """What the step did that made the target from follow-up, if one did."""
        return following.event_outcome(self.outcomes, self.selection.target)

    @cached_property
    def follow_up(self) -> FollowUp | None:
        whole = self.event_outcome.follow_up if self.event_outcome else self.given_follow_up
        if whole is None:
            return None
        own = whole.take(self.rows)
        return FollowUp.of(own.times, own.endings, own.limit, self.sampling_weights)

    @cached_property
    def y_known(self) -> Array:
        """The class of each row, or -1 for one that was censored."""
        follow_up = self.follow_up
        return np.where(follow_up.is_censored, -1, self.y_true) if follow_up else self.y_true

    def actual(self, positions: Array) -> Coded:
        """Name the classes of these of its rows, for a table."""
        return named_classes(self.y_known[positions], self.classes)

    def without_censored(self) -> "Problem":
        if self.follow_up is None:
            return self
        is_known = self.y_known >= 0
        return replace(self, rows=self.rows[is_known], y_true=self.y_true[is_known])

    @cached_property
    def outcome_columns(self) -> frozenset[str]:
        """The columns that tell how follow-up ended, and so can never be inputs."""
        return following.outcome_columns(self.outcomes, self.selection.target, self.dataset)

    @cached_property
    def sampling_weights(self) -> Array | None:
        """Each row's, in their own units."""
        name = self.selection.weights
        return sampling_weights(self.dataset, name, self.rows) if name else None

    @property
    def counts(self) -> Array:
        return self.sample.class_counts

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """The columns that classifiers learn from."""
        selection = self.selection
        if selection.column_sets:
            return tuple(column for column in self.columns if column.name in selection.set_columns)
        unused = set(selection.left_out).difference(selection.included).union(selection.excluded)
        unused |= {selection.weights, *self.outcome_columns}
        usable = [c for c in self.columns if c.name not in unused and not c.is_list]
        scores = {score.column for score in selection.scores}.difference(selection.included)
        return tuple([column for column in usable if column.name not in scores] or usable)

    @cached_property
    def unused(self) -> tuple[str, ...]:
        used = set(self.inputs)
        return tuple(column.name for column in self.columns if column not in used)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        found = self._by_name.get(self.dataset.column(name).name)
        if found is None:
            raise InputError(f"{words.quoted(name)} is the column to predict. Choose another.")
        return found

    def raw_rows(self) -> Dataset:
        """Return the rows before any step changed a cell, for a model to repeat the steps on."""
        steps, kinds = self.selection.steps, self.selection.kinds
        start = count_reshaping(steps)
        if later := [step for step in steps[start:] if step.is_reshaping]:
            return apply_steps(self.source, [*steps[:start], *later]).dataset
        return stage_before(self.source, steps, start, kinds).dataset

    def raw_log(self) -> Dataset:
        """Return the files' rows together, before any other step."""
        steps = self.selection.steps[: first_case_step(self.selection.steps)]
        whole = [step for step in steps if step.is_reshaping and not isinstance(step, Rebuilding)]
        return apply_steps(self.source, whole).dataset

    @cached_property
    def cut_offs(self) -> CutOffs | None:
        """Where the cases come from a log, which columns say whose and when they are."""
        steps = self.selection.steps
        step = cases_in(steps)
        if step is None:
            return None
        names = (step.column, AS_OF, AGAIN)
        key, as_of, again = final_names(names, self.outcomes[first_case_step(steps) :])
        if self.selection.target in (key, as_of):
            return None
        days = self.dataset.column(as_of).values[self.rows]
        horizon = step.ahead if self.selection.target == again else 0
        return CutOffs(self.dataset.column(key).name, as_of, days, horizon)

    @property
    def has_distinct_rows(self) -> bool:
        """Whether the steps vouch that rows which agree are separate cases."""
        return any(step.rows_are_distinct for step in self.selection.steps)

    @property
    def joined_tables(self) -> dict[str, Dataset]:
        """The tables that the steps look columns up in, by their digests."""
        tables = (join.table for join in joins_in(self.selection.steps).values())
        return {table.digest: table.dataset for table in tables if table.dataset is not None}

    def within(self, column_set: str) -> "Problem":
        """Return the problem with only that set's columns as its inputs."""
        sets = tuple(each for each in self.selection.column_sets if each.name == column_set)
        return replace(self, selection=replace(self.selection, column_sets=sets)) if sets else self

    def leaving_out(self, names: tuple[str, ...]) -> "Problem":
        return replace(self, selection=replace(self.selection, left_out=names))

    def setting_aside(self, is_aside: Array, reason: Reason) -> "Problem":
        """Return the problem without some of its rows. Each class must keep a row."""
        return replace(
            self,
            rows=self.rows[~is_aside],
            y_true=self.y_true[~is_aside],
            set_aside=(*self.set_aside, SetAside(reason, int(is_aside.sum()))),
        )


def build_problem(source: Dataset, selection: Selection) -> Problem:
    """Apply the steps and choose the rows. Raise InputError if there is nothing to learn from."""
    stage = apply_steps(source, selection.steps, selection.kinds)
    dataset = stage.dataset
    if len(dataset.columns) < 2:
        raise InputError(
            f"{words.quoted(dataset.name)} has only one column. Foldwise needs one to predict and "
            "at least one more. If the columns ran together, set the separator in the "
            "import options."
        )
    selection = replace(selection, target=selection.target or likely_target(stage))
    selection = _respelled(selection, dataset)
    columns = retyped_columns(dataset, selection)
    _require_usable_sets(selection, columns)
    target = target_classes(dataset, selection)
    unlabelled = target.blank
    if event := following.event_outcome(stage.outcomes, selection.target):
        target = following.with_censored_rows(target, event.follow_up)
        unlabelled = event.is_new_case
    kept = np.ones(len(dataset), bool)
    set_aside = []
    for reason, about, removed in _removals(stage, target, columns, selection):
        if count := int((kept & removed).sum()):
            set_aside.append(SetAside(reason, count, about))
        kept &= ~removed
    present = np.flatnonzero(np.bincount(target.values[kept], minlength=1))
    classes = tuple(target.levels[code] for code in present)
    problem = Problem(
        dataset=dataset,
        selection=selection,
        columns=columns,
        rows=np.flatnonzero(kept),
        y_true=np.searchsorted(present, target.values[kept]).astype(np.int32),
        classes=classes,
        unlabelled=np.flatnonzero(unlabelled),
        set_aside=tuple(set_aside),
        outcomes=stage.outcomes,
        before_steps=source,
    )
    _require_sound_follow_up(problem)
    _require_classes(selection, classes, bool(set_aside))
    return problem


def _require_sound_follow_up(problem: Problem) -> None:
    if not (len(problem) and problem.event_outcome and problem.follow_up):
        return
    selection = problem.selection
    named = selection.set_columns.union(score.column for score in selection.scores)
    if barred := sorted(named & problem.outcome_columns):
        raise InputError(
            f"{words.named(barred)} tells how follow-up ended, which is not known for a new case. "
            "It cannot be in a column set, or be a score."
        )
    if short := following.too_few_followed(problem.follow_up, problem.event_outcome.step):
        raise InputError(short.message)
    if not problem.follow_up.has_event.any():
        raise InputError("No row has the event by the limit. Choose a longer one.")


def likely_target(stage: Stage) -> str:
    """Guess the target among the file's own columns, since an added one is last by accident."""
    for after, outcome in enumerate(stage.outcomes, 1):
        if target := outcome.step.target:
            name = final_names([target], stage.outcomes[after:])[0]
            if stage.dataset.find(name):
                return name
    made = parents(stage.outcomes)
    own = tuple(column for column in stage.dataset.columns if column.name not in made)
    return guess_target(replace(stage.dataset, columns=own))


def _removals(
    stage: Stage, target: Column, columns: tuple[Column, ...], selection: Selection
) -> Iterator[tuple[Reason, tuple[str, ...], Array]]:
    if event := following.event_outcome(stage.outcomes, selection.target):
        yield "not-at-risk", (), event.not_at_risk
    yield "no-target", (target.name,), target.blank
    for position, outcome in enumerate(stage.outcomes):
        if outcome.step.is_filter:
            about = final_names(outcome.reads, stage.outcomes[position:])
            if about == (target.name,):
                yield "class", (), stage.removed_by == position
            else:
                yield "filter", about, stage.removed_by == position
    by_name = {column.name: column for column in columns}
    for score in selection.scores:
        yield "no-score", (score.column,), by_name[score.column].blank


def _respelled(selection: Selection, dataset: Dataset) -> Selection:
    """Spell each column's name as this dataset does. A column that is needed must exist."""

    def name(spelling: str) -> str:
        return dataset.column(spelling).name

    def present(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name(each) for each in names if dataset.find(each))

    return replace(
        selection,
        target=name(selection.target),
        weights=selection.weights and name(selection.weights),
        included=present(selection.included),
        excluded=present(selection.excluded),
        left_out=present(selection.left_out),
        kinds=tuple((name(each), kind) for each, kind in selection.kinds if dataset.find(each)),
        scores=tuple(replace(each, column=name(each.column)) for each in selection.scores),
        column_sets=tuple(
            replace(each, columns=tuple(map(name, each.columns))) for each in selection.column_sets
        ),
    )


def retyped_columns(dataset: Dataset, selection: Selection) -> tuple[Column, ...]:
    """Return all columns but the target, each in the kind in which it is used."""
    kinds, included = dict(selection.kinds), selection.insisted
    scores = {score.column for score in selection.scores}
    columns = []
    for column in dataset.columns:
        kind = kinds.get(column.name, column.kind)
        is_insisted = kind == "text" and column.name in included and column.name not in kinds
        if is_insisted and not is_prose(column):  # An ID has no words to learn from.
            kind = "category"
        if column.name in scores and column.notation.labels:  # Its codes are the score.
            kind = "number"
        if column.name in scores and (kind != "number" or column.name == selection.target):
            raise InputError(
                f"{words.quoted(column.name)} cannot be an existing score. A score is a column of "
                "numbers, other than the one to predict."
            )
        if column.name != selection.target:
            columns.append(as_kind(column, kind, dataset))
    return tuple(columns)


def _require_usable_sets(selection: Selection, columns: tuple[Column, ...]) -> None:
    if selection.target in selection.set_columns:
        raise InputError(
            f"{words.quoted(selection.target)} is the column to predict, so it cannot be in a "
            "column set."
        )
    if lists := [c.name for c in columns if c.name in selection.set_columns and c.is_list]:
        raise InputError(
            f"{words.named(lists)} holds lists. Put the columns made from its choices in the "
            "column set instead."
        )


def _require_classes(selection: Selection, classes: tuple[str, ...], narrowed: bool) -> None:
    if len(classes) < 2:
        has = f"only one class, {words.quoted(classes[0])}" if classes else "no values"
        if narrowed:
            has += " in the rows that are left"
        raise InputError(
            f"{words.quoted(selection.target)} has {has}. "
            "A classifier needs at least two classes. Choose another column to predict."
        )
    if len(classes) > limits.MOST_CLASSES:
        raise too_many_classes(selection.target, len(classes))
    if selection.scores and len(classes) > 2:
        raise InputError(
            f"An existing score tells two classes apart, and {words.quoted(selection.target)} has "
            f"{len(classes)}. Merge the classes into two, or untick the score."
        )
