"""The risk of an event over time, in groups of predicted risk, with the numbers at risk."""

import math

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.problem import Problem
from engine.data.steps.event_within import EventWithin
from engine.plotting.shapes import Lines, Series
from engine.reporting.selection import ResultSelection
from engine.stats.censoring import FollowUp
from engine.stats.sample import Sample

_LOW, _MIDDLE, _HIGH = ("Low", "#0072b2"), ("Middle", "#009e73"), ("High", "#d55e00")
_GROUPS = {1: [("All", "#0072b2")], 2: [_LOW, _HIGH], 3: [_LOW, _MIDDLE, _HIGH]}
_MOST_STEPS = 1000
_MOST_INTERVALS = 6


def has_follow_up(selection: ResultSelection) -> bool:
    return selection.analysis.run.problem.follow_up is not None


def risk_over_time(selection: ResultSelection) -> Lines:
    run, scored = selection.analysis.run, selection.chosen.scored
    whole = run.problem.follow_up
    assert whole is not None
    rows, first = np.unique(run.folds.rows, return_index=True)
    follow_up = whole.take(rows)
    is_positive = (run.problem.y_true[whole.has_event] == selection.code).all()
    scores = scored.scores(selection.code)[first] * (1 if is_positive else -1)
    if selection.chosen is selection.analysis.baseline:  # Its chances differ only by fold.
        scores = np.zeros(len(rows))
    groups = _thirds(scores, follow_up)
    limit, x_label = _time_axis(run.problem, follow_up)
    marks, scale = _marks(limit), limit / follow_up.limit
    series = [
        _series(name, colour, follow_up.take(np.flatnonzero(groups == group)), scale, marks)
        for group, (name, colour) in enumerate(_GROUPS[groups.max() + 1])
    ]
    method = "Aalen–Johansen" if whole.has_competing_event.any() else "Kaplan–Meier"
    note = f"{method} estimates, in thirds of the predicted risk as far as ties allow."
    if whole.sampling_weights is not None:
        note += f" Risks are weighted; the numbers at risk are {selection.wording.rows}."
    return Lines(
        f"{selection.name}: risk over time",
        selection.caption(note),
        x_label,
        "Cumulative risk of the event",
        series[::-1],
        "Observed, by predicted risk",
        x_range=(0, limit),
        y_range=(0, min(1.0, 1.15 * max(each.y.max() for each in series)) or 1),
        at_risk_times=tuple(marks.tolist()),
    )


def _thirds(scores: Array, follow_up: FollowUp) -> Array:
    """Number the groups from 0. Rows with the same score stay together."""
    sample = Sample.unlabelled(len(scores)).weighted_by(follow_up.sampling_weights)
    step = np.unique(scores, return_inverse=True)[1]
    shares = sample.sum_by(step) / sample.total
    thirds = np.minimum(3 * (np.cumsum(shares) - shares / 2), 2).astype(int)
    return np.unique(thirds, return_inverse=True)[1][step]


def _time_axis(problem: Problem, follow_up: FollowUp) -> tuple[float, str]:
    step = problem.event_outcome.step if problem.event_outcome else None
    if not isinstance(step, EventWithin):
        return follow_up.limit, "Time followed"
    since = "since the cut-off" if step.landmarks else "followed"
    return step.limit, f"{step.limit_unit.capitalize() or 'Time'} {since}"


def _marks(limit: float) -> Array:
    power = 10.0 ** math.floor(math.log10(limit / _MOST_INTERVALS))
    gap = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_INTERVALS >= limit)
    return gap * np.arange(int(limit / gap + 1e-9) + 1)


def _series(name: str, colour: str, group: FollowUp, scale: float, marks: Array) -> Series:
    times, risks = group.risk_curve()
    shown = np.unique(np.linspace(0, len(times) - 1, min(len(times), _MOST_STEPS)).astype(int))
    # Beyond a last row that was censored, nothing is known.
    last = group.times.argmax()
    end = group.times[last] if group.is_censored[last] else group.limit
    x = scale * np.r_[0, np.repeat(times[shown], 2), end]
    y = np.repeat(np.r_[0, risks[shown]], 2)
    at_risk = tuple(int(np.sum(group.times >= round(mark / scale, 9))) for mark in marks)
    note = words.percent(float(y[-1]), 0) if end == group.limit else ""
    return Series(name, x, y, colour, note=note, at_risk=at_risk)
