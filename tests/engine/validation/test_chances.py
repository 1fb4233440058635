"""Chances that are far off are mended, and a rare class gets a threshold that finds it."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction import trained_model
from engine.prediction.predictions import predict
from engine.reporting.inputs import ReportInputs
from engine.reporting.results.caveats import table_notes
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.reporting.slides import slides_of
from engine.stats.metrics import AUC, METRICS, SENSITIVITY
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold
from engine.storage.model_file import open_model
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from engine.validation.plan import Scheme
from engine.validation.recalibration import are_far_off
from tests.support import analysed, dataset_of, noise, rethought, saved_model

SLOPE = METRICS["calibration_slope"]
ONCE = Scheme("k-fold", folds=5, repeats=1)


def echoes(rows=1200, seed=3, classes=("no", "yes")):
    """Twelve markers of one hidden quantity, which naive Bayes counts twelve times."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=rows)
    markers = hidden[:, None] + 0.4 * random.normal(size=(rows, 12))
    cuts = [0] if len(classes) == 2 else [-0.8, 0.8]
    codes = np.digitize(hidden + random.logistic(size=rows), cuts)
    return pd.DataFrame(markers.round(3)).add_prefix("m").assign(y=np.array(classes)[codes])


def few_events(rows=600):
    random = np.random.default_rng(3)
    x = random.normal(size=rows)
    is_case = 1.2 * x - 3.9 + random.logistic(size=rows) > 0
    return pd.DataFrame({"x": x.round(3), "y": np.where(is_case, "yes", "no")})


def chances_of(model, frame, pool):
    return predict(model, dataset_of(frame), pool, Control()).probabilities


@pytest.fixture(scope="module")
def bayes(pool):
    return analysed(pool, echoes(), ["naive-bayes", "logistic"], scheme=ONCE)


def test_overconfident_chances_are_recalibrated_and_sound_ones_are_not(bayes):
    mended, sound = bayes.evaluations["naive-bayes"], bayes.evaluations["logistic"]
    assert mended.result.is_recalibrated and not sound.result.is_recalibrated
    assert mended.value(SLOPE) == approx(1, abs=0.15)
    assert mended.value(AUC) == approx(sound.value(AUC), abs=0.02)
    assert any("recalibrated for Naive Bayes" in note for note in table_notes(bayes))


def test_the_saved_model_gives_chances_that_come_true(bayes, pool, tmp_path):
    model = open_model(saved_model(pool, bayes, "naive-bayes", tmp_path))
    new = echoes(5000, seed=1)
    chances = chances_of(model, new, pool)[:, model.card.classes.index("yes")]
    likely = chances > 0.7
    assert likely.sum() > 300
    assert (new.y[likely] == "yes").mean() == approx(chances[likely].mean(), abs=0.06)


def test_a_reopened_project_trains_the_same_model(bayes, pool, tmp_path):
    run = bayes.run
    save_project(Project(run.problem.source, run.plan, run), tmp_path / "p.foldwise")
    reopened = Analysis(open_project(tmp_path / "p.foldwise").run)
    before, after = (
        chances_of(trained_model.fit(each, "naive-bayes", pool, Control()), echoes(50, 1), pool)
        for each in (bayes, reopened)
    )
    assert after == approx(before) and before.max() < 0.98


def test_many_classes_are_recalibrated(pool):
    analysis = analysed(pool, echoes(classes=("a", "b", "c")), ["naive-bayes"], scheme=ONCE)
    evaluation = analysis.evaluations["naive-bayes"]
    chances = evaluation.result.predictions
    is_right = chances.argmax(axis=1) == analysis.run.y_true
    assert chances.max(axis=1).mean() == approx(is_right.mean(), abs=0.04)


def test_chances_that_cannot_be_mended_are_not_recommended(pool):
    frame = noise(160, 40, labels=("no", "yes"))
    frame.iloc[:, :6] += 0.6 * (frame.y == "yes").to_numpy()[:, None]
    analysis = analysed(pool, frame, ["plain-logistic", "logistic"], scheme=ONCE)
    assert analysis.evaluations["plain-logistic"].result.is_miscalibrated
    assert analysis.recommended.key == "logistic"


def test_true_chances_are_seldom_called_far_off_and_stretched_ones_nearly_always():
    random = np.random.default_rng(0)
    called = {1: [], 2.5: []}
    for _ in range(60):
        logits = random.normal(-1, 1.2, 300)
        sample = Sample((logits + random.logistic(size=300) > 0).astype(int), 2)
        for stretch, answers in called.items():
            chances = 1 / (1 + np.exp(-stretch * logits))
            answers.append(are_far_off(np.c_[1 - chances, chances], sample))
    assert np.mean(called[1]) <= 0.02 and np.mean(called[2.5]) >= 0.95


@pytest.fixture(scope="module")
def rare(pool):
    return analysed(pool, few_events(), scheme=ONCE)


def test_the_threshold_of_a_rare_class_starts_at_its_share(rare, pool):
    share = float(f"{(few_events().y == 'yes').mean():.2g}")
    pick = rare.recommended
    assert pick.cut == share and pick.value(SENSITIVITY) > 0.6 and not pick.is_exploratory
    assert trained_model.fit(rare, pick.key, pool, Control()).card.threshold == share


def test_no_slide_is_headed_by_the_accuracy_that_was_given_up(rare):
    titles = " ".join(each.title for each in slides_of(ReportInputs(ResultSelection(rare))))
    assert "of 100 rows with y = yes" in titles and " right" not in titles


def test_one_half_can_still_be_asked_for(rare):
    plan = rare.run.plan.with_threshold("logistic", Threshold("fixed", 0.5))
    asked = rethought(rare, thresholds=plan.thresholds).evaluations["logistic"]
    assert asked.cut == 0.5 and asked.value(SENSITIVITY) < 0.1


def test_the_common_class_keeps_one_half(rare):
    assert rethought(rare, positive="no").evaluations["logistic"].cut == 0.5


def test_the_verdict_has_every_doubt_and_leans_on_no_accuracy(rare):
    said = verdict(rare)
    assert "too few for firm figures" in said.caveat and "starts at their share" in said.caveat
    assert "classed right" not in said.text
