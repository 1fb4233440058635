"""Charts that hold the development rows and a separate test together."""

import pytest

from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.reporting.charts import cohorts
from engine.reporting.inputs import ReportInputs
from engine.reporting.report import results
from engine.reporting.report.items import Illustration
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, blobs, people, separate_test_on


def both(old, new, folder):
    analysis = analysed(InProcess(), old, scheme=Scheme(folds=3))
    new.to_csv(folder / "new.csv", index=False)
    return analysis, separate_test_on(analysis, folder / "new.csv", InProcess())


def test_the_report_sets_each_cohort_s_auc_and_interval_in_one_legend(tmp_path):
    analysis, test = both(people(), people(300, 5), tmp_path)
    items = results.separate_test(ReportInputs(ResultSelection(analysis, "logistic"), test=test))
    figure = next(each for each in items if isinstance(each, Illustration))
    assert list(figure.charts) == list(cohorts.BOTH)
    roc = figure.charts[cohorts.BOTH_ROC]
    for curve, own in zip(roc.series, (analysis, Analysis(test.run)), strict=False):
        each = own.evaluations["logistic"]
        value, low, high = map(words.decimal, (each.value(AUC), *each.interval(AUC)))
        assert curve.note == f"{value} ({low}–{high})"
    assert "240 people" in roc.caption and "300 people" in roc.caption


@pytest.mark.parametrize("frame", [people(), blobs(["a", "b", "c"], 40)])
def test_every_chart_that_a_figure_is_offered_can_be_built(frame, tmp_path):
    analysis, test = both(frame[::2], frame[1::2], tmp_path)
    selection = ResultSelection(analysis, "logistic")
    tested = cohorts.tested_selection(selection, Analysis(test.run))
    for key in cohorts.BOTH | cohorts.names_in_test(selection):
        assert len(cohorts.chart_with_test(key, analysis, tested).table())
