"""Whatever is shown or exported changes under weights, unless it is listed here as not doing so.

Both sides have the same held-out predictions, and only numbers are compared, so neither a refit
nor a caption that mentions weights can pass for using them.
"""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine import workflows
from engine.classifiers.entry import Choice
from engine.common.table import Table
from engine.data.selection import ColumnSet
from engine.data.steps.event_within import EventWithin
from engine.evaluation.analysis import Analysis
from engine.evaluation.studies import rank_drivers
from engine.jobs.control import Control
from engine.profiling.summary_table import Cohort, SummaryStyle, summary_table
from engine.reporting import exports
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.contents import SECTIONS
from engine.reporting.methods import methods
from engine.reporting.report.assembly import _WRITERS
from engine.reporting.report.items import Illustration
from engine.reporting.results.tables import class_table
from engine.reporting.selection import ResultSelection
from engine.reporting.slides import slides_of
from engine.stats.metrics import METRICS
from engine.validation.plan import Scheme
from tests.follow_up_support import cohort
from tests.support import InProcess, analysed, project_of, rethought, reviewed

CHARTS_ALIKE = {"column-sets", "settings", "mistakes", "always-wrong"}  # Of choices, or of rows.
SECTIONS_ALIKE = {"predictors", "mistakes", "list", "scores"}  # The same, and definitions.
OF_CENTRES = ("centres", "centre-ratios", "centre-slopes", "centre-table")
SECTIONS_OF_OTHER_DATA = {"runs", "changes", "test"}


def survey(n_classes=2, rows=300):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, rows))
    cuts = [0] if n_classes == 2 else [-1, 1]
    y = np.digitize(1.5 * x + z + random.logistic(size=rows), cuts)
    w = random.integers(1, 3, rows) + 2 * (x > 0) + 2 * (y == 0)
    names = np.array(["no", "yes", "maybe"])[y]
    return pd.DataFrame(
        {"x": x, "z": z, "sex": random.choice(["f", "m"], rows), "w": w, "y": names}
    )


@cache
def both(n_classes):
    """Return what a report is made from, with the weights and without."""
    sets = ColumnSet("Few", ("x",)), ColumnSet("All", ("x", "z", "sex"))
    selection = {"weights": "w", "column_sets": sets}
    run = analysed(InProcess(), survey(n_classes), selection=selection, scheme=Scheme(folds=3)).run
    selection = replace(run.problem.selection, weights="")
    plain = replace(
        run,
        problem=replace(run.problem, selection=selection),
        plan=replace(run.plan, selection=selection),
    )
    gathered = []
    for analysis in map(Analysis, (run, plain)):
        chosen = ResultSelection(analysis, run.results[-1].key, column="sex")
        sections = SECTIONS if n_classes == 2 else ()
        gathered.append(
            workflows.gather(project_of(analysis), chosen, sections, InProcess(), Control())
        )
    assert not gathered[0].gaps
    return gathered


def numbers(shown):
    if isinstance(shown, Illustration):
        return numbers(list(shown.charts.values()))
    if isinstance(shown, list | tuple):
        return [number for each in shown for number in numbers(each)]
    if isinstance(shown, Table):
        return numbers(shown.texts())
    if hasattr(shown, "table"):
        return numbers(shown.table())
    return re.findall(r"\d[\d.,]*", str(shown))


def test_every_score():
    weighted, plain = (each.selection.chosen for each in both(2))
    assert not [k for k, m in METRICS.items() if weighted.value(m) == approx(plain.value(m))]


def test_the_risk_over_time():
    frame = cohort().assign(w=lambda rows: 1 + 3 * (rows.status == 1))
    steps, risks = (EventWithin("days", "status", 1000),), []
    for weights in ("w", ""):
        selection = {"steps": steps, "weights": weights, "excluded": ("w",)}
        analysis = analysed(InProcess(), frame, target="event", selection=selection)
        chart = CHART_SPECS["risk-over-time"].build(ResultSelection(analysis))
        risks.append(np.array([each.y[-1] for each in chart.series]))
    assert (risks[0] > risks[1] + 0.05).all()


def test_the_columns_chosen():
    frame, choice = survey(), Choice("lasso", (("most", 1),))
    frame["w"] = np.where((frame.z > 0) == (frame.y == "yes"), 20, 1)
    for weights, strongest in (("w", "z"), ("", "x")):
        plan = {"selection": {"weights": weights, "excluded": ("w",)}, "scheme": Scheme(folds=3)}
        selection = ResultSelection(analysed(InProcess(), frame, [choice], **plan), "lasso")
        first = CHART_SPECS["chosen-columns"].build(selection).dots[0]
        assert (first.label, first.value) == (strongest, 100)


def test_the_centres():
    frame = survey(rows=450).assign(site=np.tile(["A", "B", "C"], 150))
    shown = []
    for weights in ("w", ""):
        plan = {"selection": {"weights": weights, "excluded": ("w",)}, "target": "y"}
        analysis = analysed(InProcess(), frame, scheme=Scheme("grouped", by="site"), **plan)
        shown.append([CHART_SPECS[key].build(ResultSelection(analysis)) for key in OF_CENTRES])
    assert all(numbers(one) != numbers(other) for one, other in zip(*shown, strict=True))


@pytest.mark.parametrize(
    "key", sorted(CHART_SPECS.keys() - {"risk-over-time", "chosen-columns", *OF_CENTRES})
)
def test_every_chart_and_table(key):
    spec = CHART_SPECS[key]
    pair = both(2) if spec.applies(both(2)[0].selection) else both(3)
    assert spec.applies(pair[0].selection), "Give this test data that it applies to."
    weighted, plain = (spec.build(each.selection) for each in pair)
    assert weighted is not None
    assert (numbers(weighted) == numbers(plain)) == (key in CHARTS_ALIKE)


@pytest.mark.parametrize("key", sorted(_WRITERS.keys() - SECTIONS_OF_OTHER_DATA))
def test_every_section_of_the_report(key):
    weighted, plain = (numbers(list(_WRITERS[key](each))) for each in both(2))
    assert (weighted == plain) == (key in SECTIONS_ALIKE)


def test_every_slide():
    weighted, plain = (
        [numbers([s.title, s.table, s.chart, *map(repr, s.figures)]) for s in slides_of(inputs)]
        for inputs in both(2)
    )
    assert not [one for one, other in zip(weighted, plain, strict=True) if one and one == other]


def test_every_sheet_of_the_workbook(tmp_path):
    books = []
    for inputs in both(2):
        exports.save_results(inputs.selection, tmp_path / "results.xlsx")
        book = pd.read_excel(tmp_path / "results.xlsx", None, header=None, engine="calamine")
        books.append({name: numbers(sheet.values.tolist()) for name, sheet in book.items()})
    assert not [name for name in books[0] if books[0][name] == books[1][name]]


def test_every_export_is_made_of_what_is_tested_here():
    saves = {name for name in vars(exports) if name.startswith("save_")}
    assert saves == {"save_reports", "save_slides", "save_charts", "save_results"}


def test_the_summary_table_counts_rows_and_weights_the_rest():
    frame = survey()
    problem = reviewed(frame, selection={"weights": "w"}).problem
    table = summary_table(Cohort(problem), SummaryStyle(average="mean"), Control())
    rows = {r[0].strip(): r[1] for r in table.texts()}
    is_female = frame.sex == "f"
    assert rows["f"] == f"{is_female.sum()} ({np.average(is_female, weights=frame.w):.1%})"
    assert rows["x, mean (SD)"].startswith(f"{np.average(frame.x, weights=frame.w):.2f} ")


def test_counts_and_methods_say_how_they_are_weighted():
    analysis = rethought(both(2)[0].analysis, prevalence=0.02)
    assert class_table(analysis, analysis.ranked[0]).fields[1].name == "Weighted count"
    text = " ".join(methods(analysis))
    assert "sampling weights in “w”" in text and "prevalence of 2%" in text
    assert "neither weighted" not in text


def test_drivers_are_found_under_weights_and_groups_together():
    frame = survey().assign(site=np.arange(300) % 30)
    plan = {"selection": {"weights": "w"}, "scheme": Scheme("grouped", 3, by="site")}
    analysis = analysed(InProcess(), frame, target="y", **plan)
    study = workflows.study(
        "importance", ResultSelection(analysis, "logistic"), InProcess(), Control()
    )
    assert rank_drivers(study)[0].columns == ("x",)
