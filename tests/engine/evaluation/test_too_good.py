import numpy as np
import pytest

from engine.data.checks.finding import Severity
from engine.data.selection import ScoreColumn
from engine.reporting.results.verdict import verdict
from engine.validation.plan import Scheme
from tests.support import analysed, noise, people


def too_good(analysis):
    return [each for each in analysis.run.findings if each.code == "too-good"]


@pytest.mark.parametrize(
    ("key", "rule"),
    [
        ("logistic", lambda f: f.x2 > f.x7),
        ("boosting", lambda f: (f.x2 > 0) ^ (f.x7 > 0)),
        ("boosting", lambda f: (f.x2 > 0.3) & (f.x7 < 0.5)),
    ],
)
def test_the_columns_that_the_class_was_worked_out_from_are_named(pool, key, rule):
    frame = noise(2400, 10)
    frame["y"] = np.where(rule(frame), "yes", "no")
    analysis = analysed(pool, frame, [key], scheme=Scheme(folds=3))
    (finding,) = too_good(analysis)
    assert set(finding.columns) == {"x2", "x7"} and verdict(analysis).is_doubtful


def test_an_easy_task_that_needs_many_columns_is_only_noted(pool):
    frame = noise(400, 30)
    frame.iloc[:, :30] += 1.1 * (frame.y == "b").to_numpy()[:, None]
    analysis = analysed(pool, frame, scheme=Scheme(folds=3))
    assert too_good(analysis)[0].severity == Severity.NOTE and not verdict(analysis).is_doubtful


def test_a_perfect_existing_score_is_named_and_an_ordinary_result_is_not(pool):
    frame = noise(100)
    frame["x0"] += 20 * (frame.y == "b")
    analysis = analysed(pool, frame, [], selection={"scores": (ScoreColumn("x0"),)})
    assert too_good(analysis)[0].columns == ("x0",)
    assert not too_good(analysed(pool, people()))
