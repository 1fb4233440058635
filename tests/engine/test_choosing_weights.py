"""How sampling weights are found, chosen, kept, and used in a separate test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from engine.cli.output import problem_json
from engine.common.errors import InputError
from engine.data.checks.weights import LooksLikeWeights, UnevenWeights, ZeroWeights
from engine.data.selection import ColumnSet
from engine.data.steps.rename import Rename
from engine.evaluation.analysis import Analysis
from engine.prediction.result import following
from engine.prediction.weighting import PrevalenceInTest, UnweightedTest
from engine.stats.metrics import AUC
from engine.validation import edits
from engine.validation.plan import AUTOMATIC
from tests.monthly_support import first_month, members, next_month, table_plan
from tests.support import InProcess, analysed, rethought, reviewed, separate_test_on


def survey(rows=300, seed=0, weights="w"):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    y = x + random.logistic(size=rows) > 0
    w = random.integers(20, 60, rows) + 30 * (x > 0) + 30 * ~y
    return pd.DataFrame({"x": x, weights: w, "y": np.where(y, "yes", "no")})


def found(findings, kind):
    return next((each for each in findings if isinstance(each, kind)), None)


def on_other_rows(analysis, frame, folder):
    frame.to_csv(folder / "test.csv", index=False)
    return separate_test_on(analysis, folder / "test.csv", InProcess())


@pytest.mark.parametrize(
    "name", ["WTMEC2YR", "pweight", "wgt", "svy_wt", "finalwt", "Pondération", "Gewichtung"]
)
def test_a_likely_weight_is_left_out_until_one_click_chooses_it(name):
    checked = reviewed(survey(weights=name))
    assert checked.problem.unused == (name,) and not checked.problem.sample.is_weighted
    remedy = found(checked.findings, LooksLikeWeights).remedies[0]
    assert edits.apply_remedy(checked.plan, remedy).selection.weights == name


@pytest.mark.parametrize("name", ["weight", "body_weight", "birthwt", "parcel weight", "wt_kg"])
def test_the_weight_of_a_thing_is_an_input(name):
    assert not reviewed(survey(weights=name)).problem.unused


def test_other_columns_and_the_values_settle_a_doubtful_name():
    frame = survey(weights="wgt")
    assert not reviewed(frame.assign(hgt=frame.x**2), target="y").problem.unused
    frame = survey(weights="weight")
    assert reviewed(frame.assign(weight=frame.weight / frame.weight.mean())).problem.unused


def test_replicate_weights_stay_out_once_weights_are_chosen():
    frame = survey().assign(repwt1=survey(seed=1).w, repwt2=survey(seed=2).w)
    checked = reviewed(frame, target="y", selection={"weights": "w"})
    assert [each.name for each in checked.problem.inputs] == ["x"]
    assert not found(checked.findings, LooksLikeWeights)


def test_dominant_and_zero_weights_are_told():
    frame = survey()
    assert not found(reviewed(frame, selection={"weights": "w"}).findings, UnevenWeights)
    frame.loc[:1, "w"], frame.loc[2:6, "w"] = 5000, 0
    findings = reviewed(frame, selection={"weights": "w"}).findings
    size = frame.w.sum() ** 2 / (frame.w**2).sum()
    assert found(findings, UnevenWeights).effective_size == approx(size)
    assert found(findings, ZeroWeights).rows == 5


def test_the_choice_follows_its_column_and_is_never_an_input():
    frame = survey()
    checked = reviewed(frame, selection={"weights": "w"})
    share = np.average(frame.y == "yes", weights=frame.w)
    assert problem_json(checked.problem, ())["class_shares"]["yes"] == approx(share)
    plan = checked.plan
    renamed = edits.add_step(plan, Rename("w", "v"))
    assert renamed.selection.weights == "v"
    assert edits.remove_step(renamed, 0).selection.weights == "w"
    assert edits.with_target(plan, "x").selection.weights == "w"
    assert edits.with_target(plan, "w").selection.weights == ""
    with pytest.raises(InputError, match="holds the weights"):
        edits.with_column_sets(plan, [ColumnSet("All", ("x", "w"))])
    in_set = replace(plan.selection, weights="", column_sets=(ColumnSet("All", ("x", "w")),))
    assert edits.with_weights(in_set, "w").set_columns == {"x"}


def test_a_separate_test_has_its_own_weights_or_says_that_it_has_none(tmp_path):
    analysis = analysed(InProcess(), survey(), selection={"weights": "w"})
    frame = survey(seed=1)
    test = on_other_rows(analysis, frame, tmp_path)
    chances = test.run.results[1].predictions[:, 1]
    expected = roc_auc_score(frame.y == "yes", chances, sample_weight=frame.w)
    assert Analysis(test.run).ranked[0].value(AUC) == approx(expected)
    assert not found(test.run.findings, UnweightedTest)
    for lacking in (frame.drop(columns="w"), frame.assign(w=frame.w.mask(frame.index == 3))):
        run = on_other_rows(analysis, lacking, tmp_path).run
        assert found(run.findings, UnweightedTest) and not run.problem.sample.is_weighted


def test_only_another_case_control_sample_is_weighted_to_the_prevalence(tmp_path):
    plain = analysed(InProcess(), survey().drop(columns="w"))
    analysis = rethought(plain, prevalence=0.05)
    frame = survey(600, seed=1)
    test = on_other_rows(analysis, frame, tmp_path)
    assert Analysis(test.run).ranked[0].sample.class_shares[1] == approx(0.05)
    real = frame[(frame.y == "no") | (frame.index < 40)]
    run = on_other_rows(analysis, real, tmp_path).run
    assert not found(run.findings, PrevalenceInTest).is_weighted
    assert not Analysis(run).ranked[0].sample.is_weighted
    # A test that was made before the prevalence was given comes to the same.
    later = following(on_other_rows(plain, frame, tmp_path), analysis).run
    assert later.results[1].predictions == approx(test.run.results[1].predictions)
    assert later.plan.prevalence == 0.05


def test_a_surveys_clusters_are_groups():
    frame = survey().assign(psu=np.arange(300) % 20)
    checked = reviewed(frame, target="y", selection={"weights": "w"}, scheme=AUTOMATIC)
    assert (checked.scheme.key, checked.scheme.by) == ("grouped", "psu")
    assert [each.name for each in checked.problem.inputs] == ["x"]


def test_another_wave_of_a_survey_has_not_shifted(tmp_path):
    first, second = (survey(1500, seed) for seed in (0, 1))
    first, second = (each.assign(w=np.where(each.x > 0, 5, 1)) for each in (first, second))
    analysis = analysed(InProcess(), first, selection={"weights": "w"})
    assert "drift" not in [
        each.code for each in on_other_rows(analysis, second, tmp_path).run.findings
    ]


def test_refresh_keeps_a_sound_model_that_is_weighted_and_corrected(tmp_path):
    old, new = (members(800, seed, month=seed + 1).assign(w=survey(800, seed).w) for seed in (0, 1))
    plan = table_plan()
    plan = replace(plan, selection=edits.with_weights(plan.selection, "w"))
    project = first_month(old, tmp_path / "members.csv", plan)
    project = replace(project, plan=project.plan.with_prevalence(0.02))
    advice = next_month(project, pd.concat([old, new])).advice
    assert advice.ground == "as-good" and advice.trial.old_loss < 0.2
