"""Whether intervals and verdicts keep their word, on generated data whose truth is known.

python tests/benchmarks/simulation.py [DATASETS]

Five normal columns, shifted between the classes so that the best possible AUC is 0.75, or not at
all for noise. The true score is that of the fitted model on 20,000 fresh rows.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
from scipy.special import ndtri

from engine.analysis.analysis import Analysis
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.classifiers.model import fit_model
from engine.data.dataset import Column, Dataset
from engine.data.problem import pose
from engine.data.selection import Selection
from engine.jobs.control import Control
from engine.jobs.pool import Job, Pool
from engine.metrics.catalogue import ACCURACY, AUC
from engine.validation import WARM_MODULES
from engine.validation.fitting import fit_folds, scores
from engine.validation.plan import Plan, Scheme
from engine.validation.review import folds_for
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result, workload

CHOICES = (Choice("logistic"), Choice("naive-bayes"), Choice("tree", (("depth", 4), ("leaf", 5))))
SCHEMES = {
    "10 folds": Scheme(),
    "3 x 5 folds": Scheme(folds=5, repeats=3),
    "10% hold-out": Scheme("holdout"),
    "40% hold-out": Scheme("holdout", test_share=0.4),
}
SHIFT = np.sqrt(2) * ndtri(0.75) * np.sqrt([0.5, 0.3, 0.2, 0, 0])


def draw(random, rows, share, shift):
    truth = (random.random(rows) < share).astype(np.int32)
    return random.normal(size=(rows, 5)) + np.outer(truth, shift), truth


def validate(values, truth, scheme, seed):
    columns = [Column(f"x{index}", "number", part) for index, part in enumerate(values.T)]
    dataset = Dataset(
        "", (*columns, Column("y", "category", truth, ("no", "yes"))), np.arange(len(truth))
    )
    plan = Plan(Selection("y"), CHOICES, scheme, seed, positive="yes")
    problem = pose(dataset, plan.selection)
    folds = folds_for(problem, plan)
    work = workload(problem, plan, folds)
    run = Run(plan, problem, scheme, folds, (), (baseline_result(problem, folds),))
    for choice in CHOICES:
        probabilities, facts = zip(*fit_folds(work, choice, range(len(folds))), strict=True)
        run = run.adding(
            Result(choice.key, "fitted", choice, None, np.vstack(probabilities), facts)
        )
    return Analysis(run), work


def one_dataset(rows, share, seed):
    random, seen = np.random.default_rng([seed, rows, round(100 * share)]), []
    signal, noise, fresh = (
        draw(random, n, share, s) for n, s in ((rows, SHIFT), (rows, 0 * SHIFT), (20_000, SHIFT))
    )
    true = {}
    for name, scheme in SCHEMES.items():
        analysis, work = validate(*signal, scheme, seed)
        trained_on = work.folds.train(0) if scheme.key == "holdout" else np.arange(rows)
        for choice in CHOICES:
            each = analysis.evaluations[choice.key]
            if each.interval(AUC) and (choice, len(trained_on)) not in true:
                model = fit_model(
                    CLASSIFIERS[choice.classifier],
                    dict(choice.settings),
                    work.training(trained_on),
                    seed,
                )
                true[choice, len(trained_on)] = scores(fresh[1], model.probabilities(fresh[0]))
            for metric, value in zip(
                (ACCURACY, AUC), true.get((choice, len(trained_on)), ()), strict=False
            ):
                if interval := each.interval(metric):
                    seen.append((name, f"{metric.key} held", interval[0] <= value <= interval[1]))
                    seen.append((name, f"{metric.key} width", interval[1] - interval[0]))
        seen.append((name, "signal found", bool(analysis.beating)))
        analysis, _ = validate(*noise, scheme, seed)
        seen += [
            (name, "noise wins", bool(analysis.beating)),
            (name, "noise best-of-many", analysis.expected),
        ]
    return [((rows, share, name), what, value) for name, what, value in seen]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    settings, tallies = list(product((100, 400), (0.5, 0.15))), defaultdict(list)

    def gather(outcome):
        if outcome.error:
            sys.exit(outcome.error)
        for setting, what, value in outcome.value:
            tallies[setting, what] += [] if np.isnan(value) else [value]

    with Pool(warm=WARM_MODULES) as pool:
        jobs = [Job(one_dataset, (*setting, seed)) for setting in settings for seed in range(count)]
        pool.run(jobs, gather, Control())
    columns = (
        "auc held",
        "accuracy held",
        "auc width",
        "signal found",
        "noise wins",
        "noise best-of-many",
    )
    print("rows | positive | scheme |", " | ".join(columns))
    for (rows, share), name in product(settings, SCHEMES):
        found = (tallies[(rows, share, name), what] for what in columns)
        print(
            f"{rows} | {share:.0%} | {name} |",
            " | ".join(f"{np.mean(v):.3f}" if v else "-" for v in found),
        )
