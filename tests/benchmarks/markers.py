"""Whether a marker is said to add to three normal inputs, by the program's own test."""

import numpy as np
from scipy.special import expit

from engine.data.selection import ColumnSet, Selection
from engine.evaluation.comparison import ALPHA
from engine.evaluation.nested_sets import added_columns_test
from engine.validation.plan import Plan
from engine.validation.run import Run
from tests.benchmarks.trials import folds_of, problem_of
from tests.benchmarks.worlds import GROUPED, IN_TIME, ONE_PASS, wandering

WEIGHTS, EFFECT = (0.8, 0.6, 0.4), 0.515  # The marker raises the best AUC by 0.028.
KNOWN, MORE = ColumnSet("known", ("a", "b", "c")), ColumnSet("more", ("a", "b", "c", "marker"))
MARKERS = {
    "A marker worth 0.028 of AUC, 400 rows": (400, ONE_PASS),
    "That marker, 1,000 rows": (1000, ONE_PASS),
    "That marker, 40 groups of 15": (600, GROUPED),
    "That marker, 600 days, drifting": (600, IN_TIME),
}


def marker_is_found(name, seed, signal):
    """Under groups or in time, half of the marker is shared, as is a risk that no column shows."""
    n_rows, scheme = MARKERS[name]
    random = np.random.default_rng([seed, signal, *name.encode()])
    values, unit, unseen = random.normal(size=(n_rows, 4)), np.arange(n_rows), 0
    if scheme is not ONE_PASS:
        unit = unit // 15 if scheme is GROUPED else unit
        draw = (
            random.normal(size=(n_rows, 2)) if scheme is GROUPED else wandering(random, n_rows, 2)
        )
        values[:, 3] = (values[:, 3] + draw[unit, 0]) / np.sqrt(2)
        unseen = 0.7 * draw[unit, 1]
    risks = expit(values @ [*WEIGHTS, signal * EFFECT] + unseen)
    y_true = (random.random(n_rows) < risks).astype(int)
    selection = Selection("y", column_sets=(KNOWN, MORE))
    problem = problem_of(dict(zip(MORE.columns, values.T, strict=True)), y_true, selection)
    run = Run(Plan(selection), problem, scheme, folds_of(scheme, y_true, unit, seed), ())
    return added_columns_test(run, MORE, KNOWN).p_value < ALPHA
