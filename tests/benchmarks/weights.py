"""Whether intervals hold under informative sampling weights, censoring, and a prevalence.

    python tests/benchmarks/weights.py [DATASETS]

Logistic regression is validated as Automatic would, and one column is scored as it is. The truth is
the score of the model of all rows in 100,000 people of the population.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.classifiers.entry import Choice
from engine.data.selection import ScoreColumn
from engine.evaluation.comparison import against_baseline
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.censoring import FollowUp
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.validation.folds import TestDesign, make_folds, one_test
from engine.validation.plan import Scheme
from engine.validation.run import Result
from tests.benchmarks.quick_fits import logistic

KEYS = ("auc", "accuracy", "sensitivity", "precision")
OF_SCORES = ("auc", "sensitivity", "observed_expected", "calibration_slope")


def people(random, rows, signal):
    """Return five columns, and each person's time to the event. The outcome is one by time 1."""
    values = random.normal(size=(rows, 5))
    hazard = np.exp(signal * values @ [0.6, 0.4, 0.3, 0, 0] - 0.9)
    return values, random.exponential(1 / hazard)


def survey(random, rows, signal):
    """Cases, and people with a high first column, are several times as likely to be sampled."""
    values, times = people(random, 20 * rows, signal)
    chances = np.exp(0.5 * values[:, 0].clip(-2, 2) + 0.7 * (times <= 1) * (values[:, 1] > -0.5))
    drawn = random.choice(len(times), rows, p=chances / chances.sum())
    return values[drawn], Sample((times[drawn] <= 1) * 1, 2).weighted_by(1 / chances[drawn])


def cohort(random, rows, signal):
    """Two in five leave before their outcome is known."""
    values, times = people(random, rows, signal)
    leaving = random.exponential(1 / 0.65, rows)
    follow_up = FollowUp.of(np.minimum(times, leaving), (times <= leaving) * 1, 1)
    return values, Sample(follow_up.has_event * 1, 2).followed(follow_up)


def _evaluation(design, source, predictions):
    score = ScoreColumn("x", is_probability=True) if source == "score" else None
    result = Result(source, source, None if score else Choice("logistic"), score, predictions)
    return Evaluation(ScoreMetrics(design, result, 1), None)


def _risk(values):
    return 1 - np.exp(-np.exp(0.7 * values[:, 0] - 0.8))


def trial(make, rows, signal, seed, population):
    """Return each score with its interval and its true value, and whether a signal is found."""
    values, sample = make(np.random.default_rng(seed), rows, signal)
    folds = make_folds(Scheme(repeats=5 if rows <= 1000 else 1), sample, seed)
    training = np.zeros((len(folds) + 1, rows))
    for fold, own in enumerate([*map(folds.train, range(len(folds))), np.arange(rows)]):
        entries, weighted = sample.take(own).for_training()
        training[fold, own[entries]] = weighted.weighed(np.ones(len(entries)))
    predict = logistic(values, sample.y_true, training)
    held_out = np.vstack([predict(fold, values[folds.test(fold)]) for fold in range(len(folds))])
    design, everyone = TestDesign.of(folds, sample), population[1]
    fitted = _evaluation(design, "fitted", held_out)
    baseline = _evaluation(design, "baseline", np.tile(sample.class_shares, (len(held_out), 1)))
    true = _evaluation(everyone, "model", predict(len(folds), population[0]))
    found = [_figures(fitted, true, key) for key in KEYS]
    as_it_is = _evaluation(TestDesign.of(one_test(rows), sample), "score", _risk(values))
    found += [_figures(as_it_is, population[2], key) for key in OF_SCORES]
    return found, against_baseline([fitted], baseline, AUC)[0].is_clear


def _figures(seen, true, key):
    metric = METRICS[key]
    return seen.value(metric), *(seen.interval(metric) or (np.nan,) * 2), true.value(metric)


def population_of(signal, rows=100_000):
    values, times = people(np.random.default_rng(10**6), rows, signal)
    design = TestDesign.of(one_test(rows), Sample((times <= 1) * 1, 2))
    return values, design, _evaluation(design, "score", _risk(values))


def main(datasets=200):
    print("Data", *KEYS, *(f"a score's {key}" for key in OF_SCORES), "found", "in noise", sep=" | ")
    populations = population_of(1), population_of(0, 1000)
    for make, rows in ((survey, 300), (survey, 2000), (cohort, 300), (cohort, 2000)):
        trials = [trial(make, rows, 1, seed, populations[0]) for seed in range(datasets)]
        noise = [trial(make, rows, 0, seed, populations[1])[1] for seed in range(datasets)]
        value, low, high, truth = np.array([each[0] for each in trials]).T
        holds = ((low <= truth) & (truth <= high)).mean(axis=1)
        widths = (high - low).mean(axis=1) / (3.92 * np.sqrt(((value - truth) ** 2).mean(axis=1)))
        cells = (f"{share:.1%} ({width:.2f})" for share, width in zip(holds, widths, strict=True))
        found = f"{np.mean([each[1] for each in trials]):.1%}", f"{np.mean(noise):.1%}"
        print(f"{make.__name__}, {rows:,} rows", *cells, *found, sep=" | ", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
