from dataclasses import replace

import pytest

from engine.classifiers.entry import Choice
from engine.data.schema import ColumnSchema
from engine.inspection.explainer import Explainer
from engine.prediction.trained_model import fit_with_summary
from engine.validation.runner import make_workload
from tests.support import reviewed


@pytest.fixture(scope="session")
def explained():
    """Fits a classifier on a table, and gives its Explainer and its rows' raw inputs."""

    def explain(table, key, **plan):
        choice = Choice(key) if isinstance(key, str) else key
        checked = reviewed(table, [choice], **plan)
        problem = checked.problem
        work = make_workload(problem, checked.plan, checked.folds)
        model, training_summary, names = fit_with_summary(work, choice)
        model = replace(model, positive=1 if len(problem.classes) == 2 else None)
        known = tuple(ColumnSchema.of(problem.column(name), problem.rows) for name in names)
        explainer = Explainer(model, known, training_summary)
        return explainer, explainer.raw([each for each in work.columns if each.name in names])

    return explain
