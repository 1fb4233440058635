"""Charts of Studies, and of the demonstration in Help."""

from collections import Counter

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS, SHORT
from engine.common import words
from engine.common.arrays import Array
from engine.evaluation.studies import fold_deviations, fold_means, plateau, rank_drivers
from engine.plotting.shapes import COLOURS, GREY, Dot, Lines, Series, Whiskers
from engine.reporting.results import diagnosis
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import METRICS
from engine.validation.studies.demonstration import DEGREES, Demonstration
from engine.validation.studies.study import Study


def _both_curves(selection: ResultSelection, study: Study, x: Array) -> list[Series]:
    mean, deviation = fold_means(study.held_out), fold_deviations(study.held_out)
    band = mean - deviation, np.minimum(mean + deviation, 1)
    return [
        Series(f"Training {selection.wording.rows}", x, fold_means(study.training), GREY),
        Series(f"Held-out {selection.wording.rows}", x, mean, selection.colour(), "chosen", band),
    ]


def _caption(selection: ResultSelection, study: Study) -> str:
    folds = words.counted(len(study.held_out[0]), "fold")
    return selection.caption(f"Mean and standard deviation over {folds}.")


def complexity(selection: ResultSelection) -> Lines | None:
    if (study := selection.study("complexity")) is None:
        return None
    setting = CLASSIFIERS[study.choice.classifier].setting(study.setting)
    first, _, last = plateau(study)
    series, end = (
        _both_curves(selection, study, np.arange(len(study.points))),
        len(study.points) - 0.5,
    )
    zones = [(-0.5, first - 0.5, diagnosis.UNDER), (last + 0.5, end, diagnosis.OVER)]
    values = np.concatenate([series[0].y, *(series[1].band or ())])
    values = values[~np.isnan(values)] if (~np.isnan(values)).any() else np.array([0.0, 1])
    room = np.ptp(values) or 0.01
    usual = selection.chosen.result.usual_column_count
    if study.choice.classifier == SHORT and usual in study.points:
        at = np.array([study.points.index(usual)] * 2)
        ends = np.array([values.min() - room, values.max() + room])
        series.append(Series(f"Chosen in the median fold: {usual}", at, ends, GREY, "reference"))
    return Lines(
        f"{selection.name}: score against {words.mid_sentence(setting.name)}",
        _caption(selection, study),
        f"{setting.name} (simple to flexible)",
        METRICS[study.metric].name,
        series,
        x_range=(-0.5, end),
        y_range=(values.min() - 0.05 * room, values.max() + 0.15 * room),
        x_names=[setting.show(value) for value in study.points],
        zones=[zone for zone in zones if zone[1] > zone[0]],
        points=True,
        reading=diagnosis.complexity_reading(study),
    )


def learning(selection: ResultSelection) -> Lines | None:
    if (study := selection.study("learning")) is None:
        return None
    return Lines(
        f"{selection.name}: learning curve",
        _caption(selection, study),
        f"Training {selection.wording.rows}",
        METRICS[study.metric].name,
        _both_curves(selection, study, np.array(study.points, float)),
        x_range=None,
        y_range=None,
        points=True,
        reading=diagnosis.learning_reading(study, selection.wording),
    )


def importance(selection: ResultSelection, together: bool = False) -> Whiskers | None:
    if (study := selection.study("importance")) is None:
        return None
    dots = [
        Dot(each.label(selection.title), each.value, each.low, each.high, selection.colour())
        for each in rank_drivers(study, together)
    ]
    return Whiskers(
        f"{selection.name}: drivers",
        selection.caption("The whiskers are 95% intervals."),
        f"Fall in held-out {words.mid_sentence(METRICS[study.metric].name)} when shuffled",
        dots,
        0.0,
        bars=True,
    )


def chosen_columns(selection: ResultSelection) -> Whiskers:
    by_fold = selection.chosen.result.chosen_columns
    counts = Counter(name for names in by_fold for name in names)
    dots = [
        Dot(selection.title(name), 100 * count / len(by_fold), np.nan, np.nan, selection.colour())
        for name, count in counts.most_common()
    ]
    inputs = len(selection.analysis.run.problem_of(selection.chosen.result.choice).inputs)
    reading = (
        f"The median fold chose {selection.chosen.result.usual_column_count} of "
        f"{words.counted(inputs, 'column')}, and {inputs - len(counts):,} were never chosen."
    )
    return Whiskers(
        f"{selection.name}: how often each column was chosen",
        selection.caption(reading),
        f"Percentage of {words.counted(len(by_fold), 'fold')}",
        dots,
        0.0,
        bars=True,
        reading=reading,
    )


def demonstration_charts(demo: Demonstration, degree: int) -> tuple[Lines, Lines]:
    x, degrees = np.linspace(0, 1, 300), np.array(DEGREES)
    errors = demo.errors(demo.test)
    fit = [
        Series("Fitted curve", x, demo.curves[degree](x), COLOURS[2], "chosen"),
        Series("Training points", *demo.training, COLOURS[0], "dots"),
        Series("New points", *demo.test, "#e8a87c", "dots"),
    ]
    both = [
        Series("Training error", degrees, demo.errors(demo.training), COLOURS[0]),
        Series("Test error (new points)", degrees, errors, COLOURS[1]),
    ]
    return (
        Lines(f"A polynomial of degree {degree}", "", "x", "y", fit, y_range=(-2, 3)),
        Lines(
            "Error against degree", "", "Degree", "Typical error", both,
            x_range=(-0.5, degrees[-1] + 0.5), y_range=(0, 1.25 * errors.max()), points=True,
            marker=(degree, errors[degree], COLOURS[1]),
        ),
    )  # fmt: skip
