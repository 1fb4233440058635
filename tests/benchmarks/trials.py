"""One dataset of a world, validated, beside what its models truly score on fresh rows."""

from dataclasses import dataclass

import numpy as np

from engine.classifiers.entry import Choice
from engine.data.dataset import Column, Dataset
from engine.data.problem import build_problem
from engine.data.selection import ScoreColumn, Selection
from engine.evaluation.analysis import Analysis
from engine.stats.metrics import METRICS
from engine.stats.sample import Sample
from engine.validation.folds import Folds, make_folds
from engine.validation.plan import Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result
from tests.benchmarks.quick_fits import QUICK_FITS, held_out
from tests.benchmarks.worlds import WORLDS


@dataclass
class Trial:
    scheme: Scheme
    folds: Folds
    y_true: np.ndarray
    marker: np.ndarray  # The first column, which with two classes is also scored as it is.
    predictions: dict[str, np.ndarray]
    truth: dict[str, dict[str, float]]  # By result, and then by metric.

    def analysis(self):
        is_binary = self.y_true.max() == 1
        scores = (ScoreColumn("marker"),) if is_binary else ()
        problem = problem_of({"marker": self.marker}, self.y_true, Selection("y", scores=scores))
        results = [baseline_result(problem, self.folds)]
        for score in scores:
            results.append(Result("marker", "score", None, score, self.marker[self.folds.rows]))
        for key, predictions in self.predictions.items():
            results.append(Result(key, "fitted", Choice(key), None, predictions.astype(float)))
        choices = tuple(map(Choice, self.predictions))
        plan = Plan(problem.selection, choices, self.scheme, positive="b" if is_binary else None)
        return Analysis(Run(plan, problem, self.scheme, self.folds, (), tuple(results)))


def problem_of(numbers, y_true, selection):
    columns = [Column(name, "number", values) for name, values in numbers.items()]
    names = tuple("abcdefgh"[: y_true.max() + 1])
    columns.append(Column("y", "category", y_true.astype(np.int32), names))
    return build_problem(Dataset("", tuple(columns), np.arange(len(y_true))), selection)


def folds_of(scheme, y_true, unit, seed):
    groups = unit if scheme.key == "grouped" else None
    times = unit if scheme.key == "time-ordered" else None
    return make_folds(scheme, Sample(y_true, y_true.max() + 1, groups, times), seed)


def true_scores(y_true, probabilities):
    sample = Sample(y_true, y_true.max() + 1)
    probabilities = np.pad(probabilities, [(0, 0), (0, sample.n_classes - probabilities.shape[1])])
    keys = ("auc", "accuracy", "sensitivity", "calibration_slope")
    return {key: METRICS[key].of_probabilities(sample, probabilities) for key in keys}


def trial_of(name, seed, signal, fits=QUICK_FITS):
    """Draw a dataset with a signal of 1, or as pure noise with 0, and validate each fit on it."""
    world = WORLDS[name]
    random = np.random.default_rng([seed, signal, *name.encode()])
    values, y_true, unit = world.draw(random, signal)
    folds = folds_of(world.scheme, y_true, unit, seed)
    trial = Trial(world.scheme, folds, y_true, 10 + values[:, 0], {}, {})
    # A hold-out speaks of its own model, and time order of the middle one.
    final_rows = np.arange(len(y_true))
    if len(folds) == 1 or folds.in_time_order:
        final_rows = folds.train(len(folds) // 2)
    fresh, fresh_y_true, _ = world.draw(random, signal, fresh=True) if signal else (None,) * 3
    for key, fit in fits.items():
        predictions, predict = held_out(fit, values, y_true, folds, final_rows)
        trial.predictions[key] = predictions.astype(np.float32)
        trial.truth[key] = true_scores(fresh_y_true, predict(fresh)) if signal else {"auc": 0.5}
    trial.truth["marker"] = {"auc": 0.5}
    if signal and y_true.max() == 1:
        ranking = np.c_[-fresh[:, 0], fresh[:, 0]]
        trial.truth["marker"]["auc"] = METRICS["auc"].of_probabilities(
            Sample(fresh_y_true, 2), ranking
        )
    return trial
