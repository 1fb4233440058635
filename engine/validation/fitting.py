"""Fits one fold, inside a worker: tuning and calibration see its training rows only."""

import time
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.classifiers.blend import InnerAnswers
from engine.classifiers.calibration import fit_calibration
from engine.classifiers.catalogue import CLASSIFIERS, members_of
from engine.classifiers.entry import Choice, Classifier, SettingValue
from engine.classifiers.training import Member, Training, blended, fit_member, fit_model
from engine.common.arrays import Array, defined_mean, draw_rows
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.data.selection import ColumnSet
from engine.model.encoding import Features
from engine.model.model import Model
from engine.model.narrowing import chooses_columns, chosen_columns
from engine.model.parts import log_scores
from engine.stats.metrics import AUC
from engine.stats.sample import Sample
from engine.stats.splits import Split
from engine.validation.folds import Folds

INNER_FOLDS = 3
TRAINING_SCORE_ROWS = 2000
_CACHE_BYTES = 300_000_000
_MOST_CACHED = 50
Tuned = tuple[tuple[str, SettingValue], ...]


class Fold(NamedTuple):
    """One fold's encoded rows."""

    training: Training
    test: Features

    @property
    def nbytes(self) -> int:
        return self.training.features.nbytes + self.test.nbytes


class Fitted(NamedTuple):
    model: Model
    tuned: Tuned = ()


@dataclass(eq=False)
class Workload:
    """What every job of a run needs. It goes to each worker once."""

    columns: tuple[Column, ...]  # The inputs, with only the problem's rows.
    sample: Sample
    classes: tuple[str, ...]
    folds: Folds
    seed: int
    tune: bool = False
    calibrate: bool = False
    column_sets: tuple[ColumnSet, ...] = ()
    column_set: str = ""  # The one that `columns` has been narrowed to.
    _encoded: dict[tuple[str, int], Fold] = field(default_factory=dict)

    def within(self, name: str) -> "Workload":
        """Narrow to one set's columns. All sets share the room for encoded folds."""
        for each in self.column_sets:
            if each.name == name:
                wanted = set(each.columns)
                columns = tuple(column for column in self.columns if column.name in wanted)
                return replace(self, columns=columns, column_set=name)
        return self

    def training(self, rows: Array) -> Training:
        """Encode those of the rows that have weight, with censoring estimated from these rows."""
        entries, sample = self.sample.take(rows).for_training()
        if not len(entries):
            raise InputError("None of the training rows has a known outcome and a weight above 0.")
        return Training.of(self.columns, rows[entries], sample, self.classes)

    def encode(self, train: Array, test: Array) -> Fold:
        training = self.training(train)
        return Fold(training, training.encoding.transform(self.columns, test))

    def fold(self, index: int) -> Fold:
        """Encode a fold, and keep it for its other classifiers while there is room."""
        held = self._encoded
        key = self.column_set, index
        if key not in held:
            while len(held) > _MOST_CACHED or sum(f.nbytes for f in held.values()) > _CACHE_BYTES:
                held.popitem()  # The newest: folds come round in order, so the oldest is next.
            held[key] = self.encode(self.folds.train(index), self.folds.test(index))
        return held[key]

    def seed_of(self, fold: int) -> int:
        return (self.seed + 7919 * fold) % 2**31


class FoldResult(NamedTuple):
    held_out: Array
    on_training: Array  # The probabilities of some of the training rows,
    training_sample: Sample  # and those rows' classes.
    seconds: float
    tuned: Tuned = ()
    chosen: tuple[str, ...] | None = None
    # What a blend needs of a member, and the seconds that those took.
    inner: InnerAnswers | None = None
    inner_seconds: float = 0.0
    weights: tuple[float, ...] = ()  # Of a blend's members.


def fit_folds(work: Workload, choice: Choice, folds: range, is_member: bool) -> list[FoldResult]:
    """Fit a classifier that is no blend. Seconds are the processor's, which others do not slow."""
    work = work.within(choice.column_set)
    results = []
    for index in folds:
        training, test = work.fold(index)
        training.features.matrix(CLASSIFIERS[choice.classifier].form)
        start = time.process_time()
        rows = work.folds.train(index)
        (model, tested), tuned = _fit_tuned(work, choice, rows, training, work.seed_of(index))
        held_out = model.of_features(test)
        fitted = time.process_time()
        inner = tested() if is_member else None
        inner_seconds = time.process_time() - fitted
        drawn, probabilities = on_training_rows(model, training, len(work.folds))
        chosen = None
        if chooses_columns(model):
            chosen = tuple(work.columns[each].name for each in chosen_columns(model))
        results.append(
            FoldResult(
                held_out, probabilities, drawn, fitted - start, tuned, chosen, inner, inner_seconds
            )
        )
    return results


def on_training_rows(model: Model, training: Training, folds: int = 1) -> tuple[Sample, Array]:
    """Draw some training rows, fewer among many folds, and return them and their probabilities."""
    most = min(TRAINING_SCORE_ROWS, max(100, 20 * TRAINING_SCORE_ROWS // folds))
    rows = draw_rows(len(training.sample), most)
    return training.sample.take(rows), model.of_features(training.features.take(rows))


def fit_all_rows(work: Workload, choice: Choice) -> Model:
    rows = np.arange(len(work.sample))
    return fit_choice(work, choice, rows, work.training(rows), work.seed).model.plain()


def fit_choice(
    work: Workload, choice: Choice, rows: Array, training: Training, seed: int
) -> Fitted:
    """Fit on these training rows, tuning and calibrating on inner folds where the plan asks."""
    each = [_fit_tuned(work, member, rows, training, seed) for member in members_of(choice)]
    return Fitted(blended([member for member, _ in each]), each[0][1] if len(each) == 1 else ())


def _fit_tuned(
    work: Workload, choice: Choice, rows: Array, training: Training, seed: int
) -> tuple[Member, Tuned]:
    entry, settings = CLASSIFIERS[choice.classifier], dict(choice.settings)
    candidates = candidates_for(entry, settings) if work.tune else [()]
    needs_splits = len(candidates) > 1 or work.calibrate
    sample, splits = _inner_folds(work, rows, seed) if needs_splits else (training.sample, [])
    if not splits:
        return fit_member(entry, settings, training, seed), ()
    held_out: list[list[Array]] = [[] for _ in candidates]
    for train, test in splits:
        inner = work.encode(rows[train], rows[test])
        for tuned, own in zip(candidates, held_out, strict=True):
            model = fit_model(entry, settings | dict(tuned), inner.training, seed)
            own.append(model.of_features(inner.test))
    best = int(np.argmax([_inner_auc(sample, splits, each) for each in held_out]))
    member = fit_member(entry, settings | dict(candidates[best]), training, seed)
    if work.calibrate:
        tested = sample.take(np.concatenate([split.test for split in splits]))
        calibration = fit_calibration(log_scores(np.vstack(held_out[best])), tested)
        member = member.calibrated(calibration)
    return member, candidates[best]


def _inner_folds(work: Workload, rows: Array, seed: int) -> tuple[Sample, list[Split]]:
    """Split the rows, censored ones too, since each inner fit estimates censoring afresh."""
    sample = work.sample.take(rows)
    sample = sample.followed(sample.follow_up) if sample.follow_up else sample
    splits = sample.split(INNER_FOLDS, seed)
    return sample, [each for each in splits if all(sample.take(part).total for part in each)]


def _inner_auc(sample: Sample, splits: list[Split], probabilities: list[Array]) -> float:
    """Return the AUC as the run takes it: pooled if design-based, else the mean over folds."""
    tests = [split.test for split in splits]
    if sample.is_design_based:
        tests, probabilities = [np.concatenate(tests)], [np.vstack(probabilities)]
    aucs = list(map(AUC.of_probabilities, map(sample.take, tests), probabilities))
    return float(np.nan_to_num(defined_mean(np.array(aucs))))


def candidates_for(entry: Classifier, fixed: dict[str, SettingValue]) -> list[Tuned]:
    """List every combination that tuning tries. A setting that the user changed stays as it is."""
    free = [setting for setting in entry.settings if setting.search and setting.key not in fixed]
    return list(product(*([(setting.key, value) for value in setting.search] for setting in free)))
