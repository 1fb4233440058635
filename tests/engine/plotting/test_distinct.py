"""No two curves of a chart look alike."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.selection import ColumnSet, ScoreColumn, Selection
from engine.plotting.distinct import separation
from engine.plotting.drawing import draw
from engine.plotting.lines import line_patterns
from engine.plotting.shapes import Lines, Series, Style
from engine.validation.plan import DEFAULT_CHOICES, Plan
from engine.validation.run import Result, Run

STYLES = [Style(), Style(paper="#22262c")]
EVERY = tuple(Choice(key) for key in CLASSIFIERS if key != BASELINE)
SCORES = tuple(ScoreColumn(f"score {number}") for number in range(8))
SETS = tuple(ColumnSet(f"set {number}", ("x",)) for number in range(6))
PLANS = {
    "all": Plan(Selection("y"), EVERY),
    "copies and scores": Plan(
        Selection("y", scores=SCORES), (*EVERY, *(Choice("tree", copy=n) for n in (2, 3, 4)))
    ),
    "six sets": Plan(Selection("y", column_sets=SETS)),
    "all on two sets": Plan(Selection("y", column_sets=SETS[:2]), EVERY),
}


def chart_of(plan):
    run = Run(plan, None, plan.scheme, None, ())
    results = [Result(each.key, "fitted", each) for each in plan.fitted_choices]
    results += [Result(each.column, "score", score=each) for each in plan.selection.scores]
    ends = np.array([0.0, 1])
    return Lines("", "", "x", "y", [Series(r.key, ends, ends, run.colour(r)) for r in results])


def test_colours_are_close_if_any_sight_confuses_them():
    assert separation("#009e73", "#117733") < 1  # Two greens.
    assert separation("#b5651d", "#6b8e23") < 1  # Brown and olive, without green cones.
    assert separation("#0072b2", "#d55e00") > 1


@pytest.mark.parametrize("style", STYLES)
def test_the_usual_classifiers_need_no_dashes(style):
    patterns = line_patterns(chart_of(Plan(Selection("y"))), style)
    assert list(patterns.values()) == [0] * len(DEFAULT_CHOICES)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", PLANS)
def test_curves_of_close_colours_are_drawn_differently(name, style):
    chart = chart_of(PLANS[name])
    figure = Figure((9, 6))
    draw(chart, figure, style)
    lines = figure.axes[0].lines
    assert len(lines) == len(chart.series) and figure.legends
    for one, other in combinations(lines, 2):
        looks = {
            (each._unscaled_dash_pattern.__repr__(), each.get_marker()) for each in (one, other)
        }
        assert len(looks) == 2 or separation(one.get_color(), other.get_color()) >= 1
