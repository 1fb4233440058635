"""One column's distribution by class, and the rate of one class by its value."""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Array
from engine.common.class_words import labels
from engine.data.dataset import Column
from engine.plotting.shapes import COLOURS, GREY, Bars, Panel, Profile
from engine.profiling.bins import Bins, bins_of, commonest_levels
from engine.profiling.columns import column_title
from engine.stats.sample import Sample
from engine.validation.checked_plan import CheckedPlan

_MOST_CLASSES_LISTED = 20


def column_profile(checked: CheckedPlan, name: str, code: int) -> Profile:
    """Chart a column by class. `code` is the class whose rate is drawn."""
    problem, wording = checked.problem, checked.wording
    title = column_title(problem.dataset, name, checked.plan.use_labels)
    if name == problem.selection.target:
        return _classes(checked, title)
    bins = bins_of(problem.column(name), problem.rows)
    sample = replace(problem.sample, groups=checked.folds.groups if checked.folds else None)
    table = sample.counts_by(bins.codes, len(bins.names))
    names = labels(wording, problem.classes)
    rate = Panel(
        f"Share of {wording.members(problem.classes[code])}, with 95% intervals",
        [_rates(bins, sample, code)],
        sample.class_shares[code],
    )
    caption = f"{_rows_text(checked)} Whiskers are 95% intervals"
    if sample.is_grouped:
        caption += " by group"
    caption += "; the dashed line is the overall share."
    if bins.is_open_ended:
        caption += " An end bar also holds the few values beyond it."
    return Profile(
        title,
        caption,
        bins.names,
        np.bincount(bins.codes, minlength=len(bins.names)),
        [
            Panel(f"Share of each class's {wording.rows}", _shares(table, names, code)),
            rate,
        ],
        bins.ticks,
        last_is_apart=bins.has_blank,
        rows=wording.rows,
    )


def _classes(checked: CheckedPlan, title: str) -> Profile:
    problem, rows = checked.problem, checked.wording.rows
    column = Column(title, "category", problem.y_true, labels(checked.wording, problem.classes))
    bins = commonest_levels(column, problem.y_true, _MOST_CLASSES_LISTED)
    shares = problem.sample.sum_by(bins.codes) / problem.sample.total
    panel = Panel(f"Share of the {rows}", [Bars("", shares, COLOURS[0])])
    text, follow_up = _rows_text(checked), problem.sample.follow_up
    is_known = ~follow_up.is_censored if follow_up else np.ones(len(problem), bool)
    if censored := np.count_nonzero(~is_known):
        text += f" The {censored:,} who are censored are in neither count."
    counts = np.bincount(bins.codes[is_known], minlength=len(bins.names))
    return Profile(title, text, bins.names, counts, [panel], rows=rows)


def _rows_text(checked: CheckedPlan) -> str:
    rows = checked.wording.counted_cases(len(checked.problem))
    if checked.problem.sample.is_weighted:
        return f"{rows}. Counts are {checked.wording.rows}, and the bars are weighted."
    return f"{rows}."


def _shares(table: Array, classes: tuple[str, ...], code: int) -> list[Bars]:
    """Return each class's bars. The class in question has the same colour as its rate."""
    own = Bars(classes[code], table[:, code] / table[:, code].sum(), COLOURS[0])
    if len(classes) > len(COLOURS):
        rest = table.sum(axis=1) - table[:, code]
        return [Bars("All other classes", rest / rest.sum(), GREY), own]
    colours = iter(COLOURS[1:] if len(classes) > 2 else [GREY])
    return [
        own if place == code else Bars(name, counts / counts.sum(), next(colours))
        for place, (name, counts) in enumerate(zip(classes, table.T, strict=True))
    ]


def _rates(bins: Bins, sample: Sample, code: int) -> Bars:
    hits = sample.y_true == code
    bounds = np.full((len(bins.names), 2), np.nan)
    for place in range(len(bins.names)):
        inside = bins.codes == place
        if sample.sum(inside):
            bounds[place] = sample.take(inside).rate_interval(hits[inside])
    rates = sample.mean_by(bins.codes, hits, len(bins.names))
    return Bars("", rates, COLOURS[0], (bounds[:, 0], bounds[:, 1]))
