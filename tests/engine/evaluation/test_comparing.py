import json
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pptx
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from engine import workflows
from engine.cli.flags import _columns
from engine.cli.output import comparisons_json
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.data.selection import ColumnSet, ScoreColumn
from engine.data.steps.cases import Cases
from engine.data.steps.rename import Rename
from engine.evaluation.added_value import added_values
from engine.evaluation.analysis import Analysis
from engine.evaluation.calibration import as_risks, smooth_curve
from engine.evaluation.sample_size import sample_size
from engine.evaluation.subgroups import homogeneity, subgroups_of
from engine.jobs.control import Control
from engine.plotting.figures import PRESETS
from engine.reporting.charts import curves
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.results import history, subgroups
from engine.reporting.results.history import what_changed
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC
from engine.stats.sample_size import riley
from engine.storage.project_file import open_project
from engine.validation.edits import add_step, with_column_sets, with_score_comparison
from engine.validation.plan import AUTOMATIC, Scheme
from engine.validation.run import Run
from engine.validation.runner import run_plan
from tests.engine.evaluation.test_clinical import of_score, risky
from tests.engine.plotting.test_charts import assert_tidy
from tests.log_support import orders
from tests.support import InProcess, analysed, blobs, dataset_of, people, reviewed

SETS = (ColumnSet("known", ("plan", "spend")), ColumnSet("more", ("age", "plan", "spend")))


@pytest.fixture(scope="module")
def on_sets(pool):
    return analysed(pool, people(), ("logistic", "naive-bayes"), selection={"column_sets": SETS})


def test_a_set_gives_what_its_columns_alone_would(on_sets, pool):
    alone = analysed(pool, people(), selection={"excluded": ("age",)}).ranked[0]
    assert on_sets.evaluations["logistic@known"].result.predictions == approx(
        alone.result.predictions
    )
    model = workflows.fit(on_sets, "logistic@known", pool, Control())
    assert [column.name for column in model.card.columns] == ["plan", "spend"]


def test_the_added_value_is_the_mean_gain_of_paired_folds(on_sets):
    run, added = on_sets.run, added_values(on_sets)[0]
    assert (added.first.key, added.second.key) == ("logistic@more", "logistic@known")
    folds = [run.folds.fold_of == fold for fold in range(10)]
    first, second = (
        np.array([roc_auc_score(run.y_true[f], each.result.predictions[f, 1]) for f in folds])
        for each in (added.first, added.second)
    )
    assert added.value == approx(np.mean(first - second)) == np.mean(added.interval)
    said = verdict(on_sets)
    assert said.headline == "Adding “age” improves on “known”"
    assert f"{added.value:+.3f} (95% interval {added.interval[0]:+.3f} to" in said.rest


def test_the_added_value_is_drawn_tidily(on_sets):
    chart = CHART_SPECS["added-value-chart"].build(ResultSelection(on_sets))
    assert [dot.value for dot in chart.dots] == [each.value for each in added_values(on_sets)]
    assert "Naive Bayes" in assert_tidy(chart, PRESETS["Slide"])


def test_every_result_on_sets_has_its_own_colour(on_sets):
    assert len({on_sets.run.colour(each.result) for each in on_sets.ranked}) == 4


def test_the_primary_comparison_pays_no_penalty(on_sets):
    plan = replace(on_sets.run.plan, primary=("logistic@known", "logistic@more"))
    named = Analysis(replace(on_sets.run, plan=plan))
    pairs = json.loads(json.dumps(comparisons_json(named)))["comparisons"]
    (primary,) = [each for each in pairs if each["primary"]]
    others = [each for each in pairs if not each["primary"]]
    assert primary["adjusted_p"] == primary["p"]
    holm = multipletests([each["p"] for each in others], method="holm")[1]
    assert [each["adjusted_p"] for each in others] == approx(holm)
    assert verdict(named).headline == "Adding “age” improves on “known”"


def test_unsound_sets_are_refused_and_sets_follow_a_new_name(on_sets):
    plan = on_sets.run.plan
    for sets in ([SETS[0], SETS[0]], [ColumnSet("a", ())], [SETS[0], replace(SETS[0], name="b")]):
        with pytest.raises(InputError):
            with_column_sets(plan, sets)
    with pytest.raises(InputError, match="column to predict"):
        reviewed(people(), selection={"column_sets": (ColumnSet("a", ("left",)),)})
    assert add_step(plan, Rename("age", "years")).selection.column_sets[1].columns[0] == "years"
    dataset = dataset_of(people().rename(columns={"age": "age, years"}))
    assert _columns("plan, age, years,spend", dataset) == ("plan", "age, years", "spend")


def test_a_model_is_set_against_a_score(pool):
    checked = reviewed(people(), (), selection={"scores": (ScoreColumn("age"),)})
    work = workflows.Project(checked.problem.dataset, with_score_comparison(checked.plan, "age"))
    run = workflows.run(work, workflows.check_plan(work.dataset, work.plan), pool, Control()).run
    assert "age" in [column.name for column in run.problem.inputs]
    assert "improve" in (said := verdict(Analysis(run))).headline and "“age”" in said.headline
    chart = curves.decision_curve(ResultSelection(Analysis(run)))
    assert "age" in [each.label for each in chart.series] and "Turned into" in chart.caption


def test_riley_agrees_with_the_worked_example_of_pmsampsize():
    assert riley(24, 0.174, 0.288) == (623, 662, 221)


def test_the_sample_size_rests_on_the_held_out_likelihood(on_sets, pool):
    own = on_sets.evaluations["logistic@more"]
    fit = sm.Logit(on_sets.run.y_true, sm.add_constant(logit(own.scored.scores()))).fit(disp=0)
    size = sample_size(on_sets, own)
    assert size.r_squared == approx(1 - np.exp(-fit.llr / 240))
    assert (size.parameters, size.rows) == (1 + 2 + 2, 240)
    assert not sample_size(analysed(pool, blobs(list("abc")), ("naive-bayes",))).is_enough


def test_a_customer_at_several_cut_offs_is_not_several_independent_ones(pool):
    steps = (Cases("customer", "date", ("2023-06-01", "2023-08-01", "2023-10-01"), 60),)
    analysis = analysed(
        pool, orders(400), target="again", selection={"steps": steps}, scheme=AUTOMATIC
    )
    assert analysis.run.folds.groups.max() < sample_size(analysis).rows
    assert sample_size(analysis).rows < 0.9 * len(analysis.run.problem)


def test_of_many_classes_the_neediest_pair_sets_the_sample_size(pool):
    frame = blobs(list("aabbbc"), 60)
    frame.iloc[:, :4] += np.random.default_rng(1).normal(0, 3, (360, 4))
    analysis = analysed(pool, frame, ("logistic",))
    y_true, chances = analysis.run.y_true, analysis.leader.scored.probabilities
    needs = []
    for first, second in ((0, 1), (0, 2), (1, 2)):
        pair = np.isin(y_true, (first, second))
        odds = np.log(chances[pair, first] / chances[pair, second])
        fit = sm.Logit(y_true[pair] == first, sm.add_constant(odds)).fit(disp=0)
        r_squared = 1 - np.exp(-fit.llr / pair.sum())
        needs.append(4 / (-0.1 * np.log(1 - r_squared / 0.9)) / pair.mean())
    assert sample_size(analysis).criteria.shrinkage == approx(max(needs), abs=3)


def test_a_score_becomes_risks_by_regressions_that_never_saw_the_row():
    frame = risky(300).assign(risk=lambda table: (40 + 9 * logit(table.risk)).round(1))
    analysis = of_score(frame)
    each, rows = analysis.ranked[0], analysis.run.folds.rows
    design, hits = sm.add_constant(frame.risk.to_numpy()[rows]), (frame.y == "yes").to_numpy()[rows]
    risks, parts = as_risks(each), each.inner_fold_ids()
    assert len(set(parts)) >= 5
    for part in set(parts):
        fit = sm.Logit(hits[parts != part], design[parts != part]).fit(disp=0)
        assert risks[parts == part] == approx(fit.predict(design[parts == part]), abs=1e-6)


def test_sets_reach_every_document_and_the_saved_model(foldwise, tmp_path):
    sets = "--column-set known plan,spend --column-set more age,plan,spend"
    flags = "--classifiers logistic --folds 3 --sections summary,comparisons,model,list,case"
    answer = foldwise(f"run a.csv {sets} {flags} --out o --save-model m.foldwise-model --json")
    gain = f"{answer['added_value'][0]['difference']:+.3f}"
    said = " ".join(each.text for each in docx.Document(tmp_path / "o/report.docx").paragraphs)
    assert "Adding “age” improves on “known”" in said and gain in said
    shapes = (
        s for slide in pptx.Presentation(tmp_path / "o/slides.pptx").slides for s in slide.shapes
    )
    assert any(gain in each.text for each in shapes if each.has_text_frame)
    assert foldwise("explain m.foldwise-model --json")["drivers"][0]["column"] == "age"


def test_a_run_cancelled_between_sets_claims_no_added_value(pool):
    def cancel_at_first(news):
        if isinstance(news, Run) and len(news.results) > 1:
            control.cancel()

    control = Control(cancel_at_first)
    checked = reviewed(people(), ("logistic",), selection={"column_sets": SETS})
    run = run_plan(checked, Halting(), control)
    analysis = Analysis(run)
    assert len(run.unfinished) == 1 and added_values(analysis) == []
    assert "Adding" not in verdict(analysis).headline
    assert len(added_values(Analysis(run_plan(checked, pool, Control(), run)))) == 1


class Halting(InProcess):
    def run(self, jobs, deliver, control, shared=(), most_workers=None):
        for job in jobs:
            control.check()
            super().run([job], deliver, control, shared)


def test_the_calibration_curve_is_a_natural_spline_with_walds_band():
    from patsy import cr

    frame = risky(300)
    scored = of_score(frame).ranked[0].scored
    curve = smooth_curve(scored, scored.risks)
    odds = logit(frame.risk.to_numpy())
    low, *knots, high = np.quantile(odds, [0.05, 0.35, 0.65, 0.95])
    design, grid = (
        cr(each, knots=knots, lower_bound=low, upper_bound=high)
        for each in (odds, logit(curve.predicted))
    )
    fit = sm.GLM((frame.y == "yes").to_numpy(float), design, sm.families.Binomial()).fit()
    expected = fit.get_prediction(grid)
    assert curve.observed == approx(expected.predicted_mean, abs=1e-5)
    assert np.c_[curve.low, curve.high] == approx(expected.conf_int(), abs=1e-4)


def test_subgroups_take_own_bands_and_are_tested():
    frame = risky(600).assign(age=np.arange(600) % 60 + 20)
    frame.loc[frame.age >= 50, "risk"] = frame.risk[frame.age >= 50].to_numpy()[::-1]
    analysis = of_score(frame, bands=(("age", (50.0,)),))
    table = subgroups.subgroup_table(analysis, analysis.ranked[0], "age").texts()
    assert [row[0] for row in table] == ["age", "Under 50", "50 or more"]
    young = frame[frame.age < 50]
    assert table[0][2] == "AUC" and table[1][2] == f"{roc_auc_score(young.y, young.risk):.3f}"
    parts = subgroups_of(analysis, analysis.ranked[0], "age")
    areas = np.array([each.evaluation.value(AUC) for each in parts])
    errors = [each.evaluation.scored.auc_score.delong_error for each in parts] / (
        areas * (1 - areas)
    )
    expected = 2 * stats.norm.sf(np.ptp(logit(areas)) / np.hypot(*errors))
    assert homogeneity(parts, AUC, analysis.test_design.sample).p_value == approx(expected)


def test_copies_within_groups_do_not_make_subgroups_differ():
    frame = risky(300).assign(who=[f"p{n}" for n in range(300)], ward=list("abc") * 100)
    p_values = []
    for analysis in (
        of_score(frame),
        of_score(pd.concat([frame] * 6), scheme=Scheme("grouped", by="who")),
    ):
        parts = subgroups_of(analysis, analysis.ranked[0], "ward")
        p_values.append(homogeneity(parts, AUC, analysis.test_design.sample).p_value)
    assert p_values[1] == approx(p_values[0], abs=0.03)


def test_earlier_runs_are_saved_described_and_paired_only_on_the_same_folds(pool, tmp_path):
    first = reviewed(people(), ("naive-bayes",))
    work = workflows.Project(first.problem.dataset, first.plan)
    narrow = replace(first.plan, selection=replace(first.plan.selection, excluded=("age",)))
    on_sets = replace(with_column_sets(first.plan, SETS), bands=(("age", (40.0,)),))
    for plan in (
        first.plan,
        first.plan,
        narrow,
        *(replace(narrow, seed=s) for s in (1, 2)),
        on_sets,
    ):
        work = workflows.run(work, workflows.check_plan(work.dataset, plan), pool, Control())
    workflows.save(work, tmp_path / "a.foldwise", Guard())
    again = open_project(tmp_path / "a.foldwise")
    assert again.plan == work.plan and [run.number for run in again.history] == [1, 2, 3, 4]
    assert verdict(Analysis(again.run)).text == verdict(Analysis(work.run)).text
    assert "5 set-ups have been tried" in verdict(Analysis(again.run)).caveat
    one, two, three, _ = again.history
    assert what_changed(one, two) == "No longer uses “age”."
    assert history.side_by_side(one, two).texts()[1][-1] == "worse"
    unpaired = history.side_by_side(two, three)
    assert len(unpaired.fields) == 4 and "different folds" in unpaired.note
