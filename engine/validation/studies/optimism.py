"""Harrell's bootstrap: how much better a model looks on its own rows than it is."""

import math
from dataclasses import replace

import numpy as np

from engine.classifiers.entry import Choice, Classifier
from engine.common.arrays import Array
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.stats.calibration import Risks
from engine.stats.metrics import AUC
from engine.stats.sample import Sample
from engine.validation.fitting import Workload, fit_choice
from engine.validation.run import Run
from engine.validation.studies.study import Study, gather, stored

DRAWS = 200
_AT_ONCE = 5
_REGRESSIONS = ("linear", "additive", "points")


def can_be_corrected(run: Run, entry: Classifier | None) -> bool:
    """The bootstrap flatters what can learn rows by heart, since it tests on rows it drew."""
    return len(run.problem.classes) == 2 and entry is not None and entry.family in _REGRESSIONS


def optimism(run: Run, choice: Choice, pool: Pool, control: Control, draws: int = DRAWS) -> Study:
    """Return the scores of each draw's model on it, and on all rows. The first is all rows."""
    points = [range(draws + 1)[at : at + _AT_ONCE] for at in range(0, draws + 1, _AT_ONCE)]
    batches = gather(run, choice, _of_draws, points, "The bootstrap", pool, control, on_folds=False)
    on_draw, on_all = np.array([each for (batch,) in batches for each in batch]).transpose(1, 2, 0)
    return Study("optimism", choice, "auc", ("auc", "slope"), stored(on_all), stored(on_draw))


def _of_draws(work: Workload, choice: Choice, _: int, draws: range) -> list[Array]:
    every, found = np.arange(len(work.sample)), []
    sample = replace(work.sample, groups=work.folds.groups)
    if sample.has_centres:  # They are too few to draw from, and have a test of their own.
        sample = replace(sample, groups=None)
    # A row's copies are one group, so that no inner fold is tested on a row that it learned from.
    copies = replace(work, sample=replace(work.sample, groups=sample.unit_ids))
    for draw in draws:
        seed, rows, own = work.seed_of(draw), every, work
        if draw:
            units = np.random.default_rng(seed).integers(sample.n_units, size=sample.n_units)
            counts = np.bincount(units, minlength=sample.n_units)[sample.unit_ids]
            rows, own = np.repeat(every, counts), copies
        model = fit_choice(own, choice, rows, own.training(rows), seed).model
        chances = model.predict_proba(work.columns, every)
        drawn = _scores(work.sample.take(rows), chances[rows])
        found.append(np.array([drawn, _scores(work.sample, chances)]))
    return found


def _scores(sample: Sample, chances: Array) -> tuple[float, float]:
    line = Risks(sample.one_vs_rest(1), chances[:, 1]).line
    slope = line.weights[1] if line.has_converged else math.nan
    return AUC.of_probabilities(sample, chances), slope
