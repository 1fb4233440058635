"""Every chart and table of a run. A new one is one entry here: the window lists it under its
tab, and it is exported with the rest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from engine.common.table import Table
from engine.evaluation.added_value import main_comparison
from engine.evaluation.centres import RATIO, SLOPE, has_centres
from engine.evaluation.subgroups import subgroup_columns
from engine.plotting.shapes import Chart, marked_out_of_date
from engine.reporting.charts import comparing, curves, roc, studies
from engine.reporting.charts.risk_over_time import has_follow_up, risk_over_time
from engine.reporting.results import (
    added_value,
    centres,
    diagnosis,
    optimism,
    rows,
    subgroups,
    tables,
)
from engine.reporting.selection import ResultSelection
from engine.validation.studies.optimism import can_be_corrected
from engine.validation.studies.study import StudyKind

Tab = Literal[
    "first",
    "calibration",
    "differences",
    "classes",
    "more",
    "fit",
    "importance",
    "rows",
    "subgroups",
]
_MOST_CLASSES_IN_FULL = 30  # With more, only the confusion cells that hold rows are offered.


@dataclass(frozen=True)
class Option:
    """A field of ResultSelection that the viewer may set, and its values with a name for each."""

    field: str
    name: str
    values: Callable[[ResultSelection], dict[Any, str]]


def _classes(selection: ResultSelection) -> dict[Any, str]:
    classes = selection.analysis.run.class_labels if selection.analysis.positive is None else ()
    return {code: f"{name} against the rest" for code, name in enumerate(classes)}


def _settings(selection: ResultSelection) -> dict[Any, str]:
    entry = selection.chosen.result.classifier
    return {key: entry.setting(key).name for key in entry.ladders} if entry else {}


def _columns(selection: ResultSelection) -> dict[Any, str]:
    return {
        name: selection.title(name) for name in subgroup_columns(selection.analysis.run.problem)
    }


def _cells(selection: ResultSelection) -> dict[Any, str]:
    classes = selection.analysis.run.class_labels
    filled = np.argwhere(
        (selection.chosen.confusion > 0) | (len(classes) <= _MOST_CLASSES_IN_FULL)
    ).tolist()
    return {None: "All mistakes"} | {
        (actual, predicted): f"Actual {classes[actual]}, predicted {classes[predicted]}"
        for actual, predicted in filled
    }


ONE_CLASS = Option("one_class", "Class", _classes)
BY_COLUMN = Option("column", "By", _columns)


@dataclass(frozen=True)
class ChartSpec:
    key: str
    name: str
    tab: Tab
    advice: str  # On how to read it. It may have the fields {rows} and {members}.
    build: Callable[[ResultSelection], Chart | Table | None]  # None until its study has been run.
    applies: Callable[[ResultSelection], bool] = lambda selection: True
    is_table: bool = False
    option: Option | None = None
    study: StudyKind | None = None

    def hint(self, selection: ResultSelection) -> str:
        """Say how to read it, in the user's words for the rows."""
        return self.advice.format(rows=selection.wording.rows, members=selection.members)

    @property
    def how_to_read(self) -> str:
        """The same, for where no results are at hand."""
        return self.advice.format(rows="rows", members="positive rows")


def _many_classes(selection: ResultSelection) -> bool:
    return selection.analysis.positive is None


def _any_fitted(selection: ResultSelection) -> bool:
    return bool(selection.analysis.fitted)


def _has_sets(selection: ResultSelection) -> bool:
    return len(selection.analysis.run.plan.selection.column_sets) > 1 and _any_fitted(selection)


def _any_probability(selection: ResultSelection) -> bool:
    return any(each.scored.is_probability for each in selection.analysis.ranked)


def _has_centre_risks(selection: ResultSelection) -> bool:
    return has_centres(selection.analysis) and bool(selection.chosen.scored.risks)


def _has_fold_curves(selection: ResultSelection) -> bool:
    return (
        len(selection.analysis.run.folds) > 1
        and not selection.analysis.test_design.pure_folds.all()
    )


# fmt: off
_ENTRIES = (
    ChartSpec("roc", "ROC curves", "first",
            "The nearer a curve comes to the top left, the more it finds for few false alarms.",
            roc.roc),
    ChartSpec("confusion", "Confusion matrix", "first",
            "Each line is an actual class, split by what was predicted. The diagonal is right.",
            roc.confusion),
    ChartSpec("added-value", "Differences", "differences",
            "An adjusted p below 0.05 means that the gain is unlikely to be luck.",
            lambda f: added_value.added_value_table(f.analysis), _has_sets, is_table=True),
    ChartSpec("added-value-chart", "Added value", "differences",
            "A whisker that is clear of the dashed line shows a real difference.",
            comparing.added_value, _has_sets),
    ChartSpec("column-sets", "Column sets", "differences",
            "Every classifier learned from each of these in turn.",
            lambda f: added_value.column_sets_table(f.analysis), _has_sets, is_table=True),
    ChartSpec("per-class", "Scores per class", "classes",
            "Each class against all the others. Support is how many {rows} it has.",
            lambda f: tables.class_table(f.analysis, f.chosen), is_table=True),
    ChartSpec("confused-pairs", "Most confused pairs", "classes",
            "The commonest mistakes, first to last.",
            lambda f: tables.confused_pairs(f.analysis, f.chosen), _many_classes, is_table=True),
    ChartSpec("intervals", "Scores with intervals", "differences",
            "The true score is likely to lie along the whisker. Overlap alone does not mean a tie.",
            curves.intervals),
    ChartSpec("pairwise", "Pairwise comparison", "differences",
            "An adjusted p below 0.05 means that the gap is unlikely to be luck.",
            lambda f: tables.pairwise_table(f.analysis), is_table=True),
    ChartSpec("clinical", "Clinical scores", "more",
            "Predictive values and likelihood ratios follow the threshold; the rest need none.",
            lambda f: tables.clinical_table(f.analysis, f.chosen), is_table=True),
    ChartSpec("precision-recall", "Precision and recall", "more",
            "Higher is better: how many flags are right, as more of the {members} are found.",
            curves.precision_recall, option=ONE_CLASS),
    ChartSpec("calibration", "Calibration", "calibration",
            "On the diagonal, a predicted 70% comes true 70% of the time. The grey bars "
            "show where the {rows} lie.",
            curves.calibration, _any_probability, option=ONE_CLASS),
    ChartSpec("risk-over-time", "Risk over time", "more",
            "The further apart the curves, the better the predictions sort high risk from low.",
            risk_over_time, has_follow_up),
    ChartSpec("against-threshold", "Scores against threshold", "more",
            "A stricter threshold trades {members} found for fewer false alarms.",
            curves.against_threshold, option=ONE_CLASS),
    ChartSpec("score-distribution", "Scores by actual class", "more",
            "The less the two shapes overlap, the better the classes are told apart.",
            curves.score_distribution, option=ONE_CLASS),
    ChartSpec("gains", "Cumulative gains", "more",
            "Working down from the highest score, how soon the {members} are found.",
            curves.gains, option=ONE_CLASS),
    ChartSpec("decision-curve", "Decision curve", "more",
            "A classifier is worth using where its line is above both “all” and “none”.",
            curves.decision_curve, option=ONE_CLASS),
    ChartSpec("roc-by-fold", "ROC across folds", "more",
            "The wider the thin curves spread, the more the score owes to luck.",
            roc.roc_by_fold, _has_fold_curves, option=ONE_CLASS),
    ChartSpec("sample-size", "Enough cases?", "more",
            "The criteria are for a regression. A more flexible classifier needs more {rows}.",
            lambda f: diagnosis.sample_size_table(f.analysis, f.chosen), _any_fitted,
            is_table=True),
    ChartSpec("diagnosis", "Fit diagnosis", "fit",
            "Far better on training {rows} is over-fitting; poor on both is under-fitting. "
            "A forest's perfect training score alone is no alarm.",
            lambda f: diagnosis.diagnosis_table(f.analysis), _any_fitted, is_table=True),
    ChartSpec("complexity", "Complexity curve", "fit",
            "Training and held-out score as one setting varies. Click a point to adopt its value.",
            studies.complexity, lambda f: bool(_settings(f)) and _any_fitted(f),
            study="complexity",
            option=Option("setting", "Setting", _settings)),
    ChartSpec("chosen-columns", "Columns chosen", "fit",
            "A column that only some folds chose is weak, or another can stand in for it.",
            studies.chosen_columns, lambda f: any(f.chosen.result.chosen_columns)),
    ChartSpec("learning", "Learning curve", "fit",
            "If the held-out score is still rising at the right, more {rows} should help.",
            studies.learning, _any_fitted, study="learning"),
    ChartSpec("optimism", "Bootstrap optimism", "fit",
            "The AUC and calibration slope on its own {rows}, less the bootstrap's optimism.",
            optimism.optimism_table,
            lambda f: can_be_corrected(f.analysis.run, f.chosen.result.classifier),
            is_table=True, study="optimism"),
    ChartSpec("settings", "Settings used", "fit",
            "What each classifier ran with, and what tuning chose inside the folds.",
            lambda f: tables.settings_table(f.analysis), _any_fitted, is_table=True),
    ChartSpec("importance", "Drivers", "importance",
            "A long bar is a column that the classifier relies on. It shows use, not cause, "
            "and columns that say the same share the credit.",
            studies.importance, _any_fitted, study="importance"),
    ChartSpec("mistakes", "Mistakes", "rows",
            "The most confident mistakes come first. Click a confusion cell to list its {rows}.",
            lambda f: rows.cell_rows(f.analysis, f.chosen, f.cell), is_table=True,
            option=Option("cell", "Show", _cells)),
    ChartSpec("always-wrong", "Hardest to predict", "rows",
            "No classifier gets these {rows} right. Most are just hard to foresee; any class "
            "that was entered wrongly is likeliest to be near the top.",
            lambda f: rows.always_wrong(f.analysis, f.chosen), is_table=True),
    ChartSpec("centres", "Each centre", "subgroups",
            "Each centre was left out in turn. The grey line is what to expect in a new one.",
            centres.forest, lambda f: has_centres(f.analysis)),
    ChartSpec("centre-ratios", "Each centre's O/E", "subgroups",
            "Observed over expected cases. Above 1, the model gave that centre too low a risk.",
            lambda f: centres.forest(f, RATIO), _has_centre_risks),
    ChartSpec("centre-slopes", "Each centre's slope", "subgroups",
            "Below 1, the model's risks were too extreme in that centre.",
            lambda f: centres.forest(f, SLOPE), _has_centre_risks),
    ChartSpec("centre-table", "Centres, as a table", "subgroups",
            "Each centre was left out in turn. The last line is what to expect in a new one.",
            centres.centre_table, lambda f: has_centres(f.analysis), is_table=True),
    ChartSpec("subgroups", "Subgroups", "subgroups",
            "Scores within each value of a column. A small group has a wide interval.",
            lambda f: subgroups.subgroup_table(f.analysis, f.chosen, f.column),
            lambda f: bool(_columns(f)), is_table=True, option=BY_COLUMN),
    ChartSpec("subgroup-chart", "Subgroups, drawn", "subgroups",
            "Go by the test, and not by which whiskers reach the dashed line.",
            comparing.subgroup_chart, lambda f: bool(_columns(f)), option=BY_COLUMN),
    ChartSpec("subgroup-errors", "At the threshold", "subgroups",
            "One threshold serves all the subgroups, so their mistakes may differ in kind.",
            lambda f: subgroups.threshold_table(f.analysis, f.chosen, f.column),
            lambda f: bool(_columns(f)) and not _many_classes(f), is_table=True, option=BY_COLUMN),
)
# fmt: on
CHART_SPECS = {entry.key: entry for entry in _ENTRIES}


def chart_names(selection: ResultSelection) -> dict[str, str]:
    """Name the charts that can be drawn with no more fitting, by key."""
    return {
        each.key: each.name
        for each in _ENTRIES
        if not each.is_table
        and each.applies(selection)
        and (not each.study or selection.study(each.study))
    }


def bystanders(selection: ResultSelection) -> list[str]:
    """Name all results but the two that the verdict compares, or else the selected."""
    compared = main_comparison(selection.analysis)
    kept = (compared.first, compared.second) if compared else (selection.chosen,)
    return [selection.analysis.name(each) for each in selection.analysis.ranked if each not in kept]


def chart_of(key: str, selection: ResultSelection) -> Chart:
    """Build one of the charts that `chart_names` lists."""
    chart = CHART_SPECS[key].build(selection)
    assert chart is not None and not isinstance(chart, Table)
    return chart


def all_charts(selection: ResultSelection) -> Iterator[tuple[str, ChartSpec, Chart]]:
    """Yield every chart of this run, with a name for its file. Each study has its own chart."""
    for spec in _ENTRIES:
        if spec.is_table or not spec.applies(selection):
            continue
        views = {spec.key: selection}
        if spec.study:
            views = {}
            for study in selection.studies:
                key = study.choice.key
                if study.kind == spec.study and key in selection.analysis.evaluations:
                    name = "-".join(filter(None, (spec.key, key, study.setting)))
                    views[name] = replace(selection, key=key, setting=study.setting)
        for name, view in views.items():
            chart = spec.build(view)
            if chart is not None and not isinstance(chart, Table):
                yield name, spec, marked_out_of_date(chart) if selection.out_of_date else chart
