import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ks_2samp

from engine import workflows
from engine.classifiers.entry import Choice
from engine.cli.explaining import Explanation
from engine.common.errors import InputError
from engine.common.wording import Wording
from engine.evaluation.scorecard import kolmogorov_smirnov, score_bands
from engine.evaluation.studies import RankedDriver
from engine.inspection.case_interval import chance_interval
from engine.inspection.points_card import total_of
from engine.jobs.control import Control
from engine.plotting.export import figure_of, image_of
from engine.plotting.figures import PRESETS, FigureSize
from engine.prediction import trained_model
from engine.prediction.screening import screened
from engine.reporting.charts import by_hand
from engine.reporting.charts.studies import chosen_columns
from engine.reporting.results.drivers import drivers_sentence
from engine.reporting.results.scorecard import scorecard_table
from engine.reporting.selection import ResultSelection
from engine.stats.credit_scale import CreditScale
from engine.validation.plan import Scheme
from tests.engine.plotting.test_charts import assert_tidy
from tests.sharing_support import Trial, answer_panel, sheet_rows
from tests.support import InProcess, analysed, dataset_of, noise


def patients(seed=0, rows=900):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(30, 90, rows).astype(float)})
    frame["dose"] = random.normal(size=rows).round(2)
    frame["ward"] = random.choice(list("ABCD"), rows)
    frame["smokes"] = random.choice(["no", "yes"], rows)
    frame["treated"] = random.integers(0, 2, rows)
    risk = (frame.age - 60) / 15 - 1.5 * (frame.ward == "B") + 1.2 * (frame.smokes == "yes")
    risk += random.logistic(size=rows) - frame.treated - frame.dose / 2
    frame["y"] = np.where(risk > 0, "ill", "well")
    return frame


def with_blanks(frame):
    frame.loc[frame.index[frame.y == "ill"][::4], "dose"] = np.nan
    frame.loc[:4, "age"] = np.nan
    frame.loc[5:8, "smokes"] = None
    frame.loc[9, "ward"] = "Mrs Smith's room"
    return frame


def fitted(frame, key, **plan):
    analysis = analysed(InProcess(), frame, [key], target="y", scheme=Scheme(folds=2), **plan)
    return trained_model.fit(analysis, getattr(key, "key", key), InProcess(), Control())


def chances(model, frame):
    found = workflows.predict(model, dataset_of(frame), InProcess(), Control())
    return found.predictions.probabilities[:, model.model.positive]


def holds(condition, value):
    """Read a condition's words as a person would."""
    if pd.isna(value):
        return condition == "blank" or condition.endswith(", or blank")
    condition = condition.removesuffix(", or blank").removeprefix("is ")
    if found := re.search(r"anything but ([^)]+)", condition):
        return value not in found[1].split(" or ")
    if found := re.fullmatch(r"(?:at least (\S+))|(?:(\S+) to )?under (\S+)", condition):
        return float(found[1] or found[2] or "-inf") <= value < float(found[3] or "inf")
    return condition == "not blank" or str(value) in condition.split(" or ")


@pytest.mark.parametrize(
    ("seed", "plan"),
    [
        (0, {"positive": "ill"}),
        (1, {"positive": "well", "calibrate": True}),
        (2, {"positive": "ill", "prevalence": 0.05}),
    ],
)
def test_a_person_who_adds_up_the_card_gets_the_models_chance(seed, plan):
    frame = with_blanks(patients(seed))
    model = screened(fitted(frame, "points", **plan))
    answer = Explanation(model, None).json()
    lines, risks = (
        answer["points"],
        {each["total"]: each["probability"] for each in answer["risks"]},
    )
    assert 3 <= len(lines) <= 8 and "Smith" not in str(lines)
    assert all(type(each["points"]) is int and each["points"] > 0 for each in lines)
    assert min(risks) == 0 and (np.diff(list(risks.values())) > 0).all()
    frame.loc[20:25, "ward"] = "New"
    frame.loc[26:30, "ward"] = None
    totals = [
        sum(each["points"] for each in lines if holds(each["condition"], row[each["column"]]))
        for row in frame.to_dict("records")
    ]
    assert [risks[each] for each in totals] == approx(chances(model, frame), abs=1e-9)
    inputs = model.model.read(dataset_of(frame), {}, {}).inputs
    raw = model.explainer.raw(inputs)
    assert total_of(by_hand.card_of(model), model.model, raw).tolist() == totals


def test_the_card_prints_on_one_page_with_every_condition():
    model = fitted(patients(), Choice("points", (("conditions", 20), ("points", 9))))
    chart = by_hand.card_chart(model)
    shown = [each.get_text() for each in figure_of(chart, FigureSize()).texts]
    assert {condition for _, condition, _ in chart.lines} <= set(shown)
    assert b"/Count 1" in image_of(chart, FigureSize(), "pdf")


def test_a_score_that_found_nothing_says_so():
    analysis = analysed(InProcess(), noise(50, 400), ["points"], scheme=Scheme(folds=2))
    model = trained_model.fit(analysis, "points", InProcess(), Control())
    chart = by_hand.card_chart(model)
    assert (chart.lines, chart.totals) == ((), (0,)) and by_hand.NOTHING_FOUND in chart.caption
    assert image_of(chart, FigureSize(dpi=50))
    assert by_hand.NOTHING_FOUND in by_hand.card_tables(model)[0].note


@pytest.mark.parametrize(
    ("key", "plan"),
    [
        ("plain-logistic", {"positive": "ill"}),
        ("logistic", {"positive": "well", "prevalence": 0.2}),
        ("lasso", {"positive": "ill", "calibrate": True}),
    ],
)
def test_a_person_who_reads_the_nomogram_gets_the_models_chance(key, plan):
    model = fitted(with_blanks(patients()), key, **plan)
    chart = by_hand.nomogram(model, model.model.positive)
    ruler, *columns, total, risk = chart.scales

    def along(scale, value):
        if not scale.is_numeric:
            return scale.places[scale.labels.index(value)]
        return np.interp(value, list(map(float, scale.labels)), scale.places)

    def reading(scale, place):
        return place * float(scale.labels[-1]) / scale.places[-1]

    cases = patients(7, 40).assign(dose=lambda each: each.dose.clip(-2, 2))
    totals = [
        sum(reading(ruler, along(each, row[each.name])) for each in columns)
        for row in cases.to_dict("records")
    ]
    marked = np.array([float(each[:-1]) / 100 for each in risk.labels])
    under = [reading(total, each) for each in risk.places]
    line = np.polyfit(under, np.log(marked / (1 - marked)), 1)
    assert 1 / (1 + np.exp(-np.polyval(line, totals))) == approx(chances(model, cases), abs=1e-4)
    shown = {each.get_text() for each in figure_of(chart, FigureSize()).texts}
    named = {label for each in columns if not each.is_numeric for label in each.labels}
    assert {"no", "yes"} <= named <= shown and "Smith" not in str(shown)


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_query_the_calculator_and_the_page_hold_the_card_and_its_total(positive, tmp_path):
    frame = with_blanks(patients())
    model = fitted(frame, "points", positive=positive)
    card, cases = by_hand.card_of(model), frame[:40].drop(columns="y")
    trial = Trial(model, cases)
    with closing(sqlite3.connect(":memory:")) as database:
        cases.to_sql("cases", database)
        answers = pd.read_sql(trial.shared(tmp_path / "m.sql").read_text("utf-8"), database)
    risks = [card.risks[card.totals.index(each)] for each in answers.total_points]
    assert risks == approx(chances(model, cases))
    assert risks == approx(answers[f"probability_{positive}"].tolist(), abs=1e-6)
    rows = sheet_rows(trial.shared(tmp_path / "m.xlsx"))
    shown = {label: rows[place][6] for label, place in answer_panel(rows).items()}
    risk = card.risks[card.totals.index(shown["Total points"])]
    assert risk == approx(shown[f"Chance of “{positive}”"], abs=1e-6)
    page = trial.shared(tmp_path / "m.html").read_text("utf-8")
    assert all(f"<td>{each.text}</td><td>{each.points}</td>" in page for each in card.conditions)


def test_one_cases_interval_is_the_textbook_one():
    frame = patients()
    model = screened(fitted(frame, "plain-logistic", positive="ill"))
    X = pd.get_dummies(frame.drop(columns="y"), drop_first=True).assign(one=1).to_numpy(float)
    p = chances(model, frame)
    errors = np.sqrt(((X @ np.linalg.inv((X.T * p * (1 - p)) @ X)) * X).sum(axis=1))
    ends = np.log(p / (1 - p))[:, None] + 1.959964 * errors[:, None] * [-1, 1]
    explainer = model.explainer
    raw = explainer.raw(model.model.read(dataset_of(frame), {}, {}).inputs)
    found = [chance_interval(explainer, raw[[row]], model.model.positive) for row in range(20)]
    assert np.array(found) == approx(1 / (1 + np.exp(-ends[:20])), abs=1e-4)
    raw[0, 0] = np.nan
    assert chance_interval(explainer, raw[:1], 0) is None


def test_the_credit_scorecard_adds_up_to_the_scaled_odds_and_its_bands_to_the_rows():
    frame, scale = patients(), CreditScale(500, 10.0, 40)
    plan = {"scheme": Scheme(folds=2), "positive": "ill", "credit_scale": scale}
    analysis = analysed(InProcess(), frame, ["points"], target="y", **plan)
    model = trained_model.fit(analysis, "points", InProcess(), Control())
    table = scorecard_table(ResultSelection(analysis, "points"), model)
    (*_, start), *lines = zip(*(each.values for each in table.fields), strict=True)
    scores = [
        start + sum(score for column, condition, score in lines if holds(condition, row[column]))
        for row in frame.to_dict("records")
    ]
    p = chances(model, frame)
    assert scores == approx(500 + 40 * np.log2((1 - p) / p / 10), abs=0.05)
    evaluation = analysis.evaluations["points"]
    held_out, is_ill = evaluation.scored.scores(), analysis.run.y_true == analysis.positive
    scores, bands = scale.scores(held_out).round(), score_bands(evaluation, scale)
    assert len(bands) > 3 and sum(each.share for each in bands) == approx(1)
    for each in bands:
        assert each.rate == approx(is_ill[(scores >= each.at_least) & (scores < each.below)].mean())
    expected = ks_2samp(held_out[is_ill], held_out[~is_ill], method="asymp").statistic
    assert kolmogorov_smirnov(evaluation) == approx(expected)


def test_a_driver_of_the_folds_that_the_final_model_lacks_is_not_described():
    explainer = fitted(patients(), Choice("lasso", (("most", 1),))).explainer
    ranked = [RankedDriver(("ward",), 0.2), RankedDriver(("dose", "age"), 0.1)]
    assert drivers_sentence(explainer, ranked, 0, Wording(target="y"))[0].endswith(
        "highest with high “age”."
    )


def test_new_rows_that_are_alike_only_in_a_short_models_columns_are_no_copies():
    frame, choice = patients(rows=200), Choice("lasso", (("most", 1),))
    twice = pd.concat([frame, frame], ignore_index=True)
    analysis = analysed(InProcess(), twice, [choice], target="y", scheme=Scheme("grouped", 2))
    model = trained_model.fit(analysis, "lasso", InProcess(), Control())
    found = workflows.predict(model, dataset_of(twice), InProcess(), Control()).predictions
    assert len(set(found.groups(np.arange(400)))) == len(frame.drop_duplicates())


def test_a_model_with_dates_says_why_it_has_no_nomogram():
    frame = patients()
    frame["seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.pop("age") * 9, "D")
    with pytest.raises(InputError, match="no scale for “seen”"):
        by_hand.nomogram(fitted(frame, "logistic"), 0)


def test_the_card_the_nomogram_and_the_columns_chosen_are_tidy_at_every_size():
    frame = patients().rename(columns={"dose": "the dose that was given on the first day, in mg"})
    analysis = analysed(InProcess(), frame, ["points", "lasso"], scheme=Scheme(folds=2))
    card, short = (
        trained_model.fit(analysis, key, InProcess(), Control()) for key in ("points", "lasso")
    )
    chosen = chosen_columns(ResultSelection(analysis, "points"))
    for chart in (by_hand.card_chart(card), by_hand.nomogram(short, 0), chosen):
        for preset in PRESETS.values():
            assert_tidy(chart, preset)
