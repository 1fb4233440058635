"""One dataset of a world, validated, beside what its models truly score on fresh rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.classifiers.entry import Choice
from engine.data.dataset import Column, Dataset
from engine.data.problem import build_problem
from engine.data.selection import ScoreColumn, Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.model.parts import calibrated, log_scores
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.validation.checked_plan import CheckedPlan
from engine.validation.folds import Folds, make_folds
from engine.validation.plan import DEFAULT_CHOICES, Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result, run_plan
from tests.benchmarks.quick_fits import QUICK_FITS, held_out
from tests.benchmarks.worlds import WORLDS
from tests.support import InProcess, fitted_on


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


def quick_fits(values, y_true, trial, final_rows):
    """Yield each key, its held-out probabilities, and how its final model predicts."""
    for key, fit in QUICK_FITS.items():
        yield key, *held_out(fit, values, y_true, trial.folds, final_rows)


def default_fits(values, y_true, trial, final_rows, choices=DEFAULT_CHOICES):
    """Yield the same of the program's own classifiers."""

    def problem_with(rows, classes):
        return problem_of({f"x{i}": x for i, x in enumerate(rows.T)}, classes, Selection("y"))

    def predict(result, rows):
        inputs = problem_with(rows, np.arange(len(rows)) % 2).inputs
        raw = fitted_on(run, result.choice, final_rows, inputs)
        scaling = np.array(result.calibration)
        return calibrated(log_scores(raw), scaling) if len(scaling) else raw

    problem = problem_with(values, y_true)
    plan = Plan(problem.selection, choices, trial.scheme)
    run = run_plan(CheckedPlan(plan, problem, (), trial.folds), InProcess(), Control())
    for choice in plan.fitted_choices:
        result = next(each for each in run.results if each.key == choice.key)
        yield choice.key, result.predictions, partial(predict, result)


def trial_of(name, seed, signal, fits=quick_fits):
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
    for key, predictions, predict in fits(values, y_true, trial, final_rows):
        trial.predictions[key] = predictions.astype(np.float32)
        if signal:
            trial.truth[key] = true_scores(fresh_y_true, predict(fresh))
    if signal and y_true.max() == 1:
        ranking = np.c_[-fresh[:, 0], fresh[:, 0]]
        trial.truth["marker"] = {"auc": AUC.of_probabilities(Sample(fresh_y_true, 2), ranking)}
    return trial


default_trial = partial(trial_of, fits=default_fits)
