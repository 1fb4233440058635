"""Drivers, curves, rules and typed cases, on data whose truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.classifiers.entry import Choice
from engine.common.wording import Wording
from engine.data.steps.cases import Cases
from engine.evaluation.studies import RankedDriver, rank_drivers, under_verdict
from engine.inspection.case import Case
from engine.inspection.drivers import drivers_of, partial_dependence, top_terms
from engine.inspection.rules import Tree
from engine.jobs.control import Control
from engine.reporting.results.drivers import drivers_sentence
from engine.reporting.results.model_tables import rules_table
from engine.validation.plan import AUTOMATIC, Scheme
from engine.validation.studies.importance import importance, related_sets
from tests.log_support import orders
from tests.support import InProcess, analysed, noise, people, reviewed

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FLEXIBLE = (
    *("additive", "tree", "nearest-neighbours", "polynomial", "rbf-network", "svm"),
    *("random-forest", "rotation-forest", "boosting", "mlp", "blend"),
)


def four_shapes(rows=800):
    random = np.random.default_rng(0)
    values = random.uniform(-2, 2, (rows, 4)).round(3)
    frame = pd.DataFrame(values, columns=["rising", "falling", "valley", "useless"])
    risk = 1.3 * (frame.rising - frame.falling + frame.valley**2) - 1.7
    return frame.assign(y=np.where(risk + random.logistic(size=rows) > 0, "yes", "no"))


@pytest.mark.parametrize("key", FLEXIBLE)
def test_each_flexible_classifier_recovers_four_shapes(explained, key):
    explainer, _ = explained(four_shapes(), key)
    effects = [partial_dependence(explainer, place) for place in range(4)]
    assert [effect.shape(1) for effect in effects[:3]] == ["rises", "falls", "valley"]
    assert np.ptp(effects[3].chances[:, 1]) < np.ptp(effects[2].chances[:, 1]) / 3
    *useful, useless = drivers_of(explainer)
    directions = {each.column: each.direction for each in useful}
    assert directions == {"rising": "up", "falling": "down", "valley": "mixed"}
    assert useless.column == "useless"


@pytest.mark.parametrize("scheme", [Scheme(folds=5), Scheme("holdout", test_share=0.3)], ids=str)
def test_only_the_useless_columns_interval_holds_zero(pool, explained, scheme):
    run = analysed(pool, four_shapes(), ["additive"], scheme=scheme).run
    ranked = rank_drivers(importance(run, Choice("additive"), pool, Control()))
    assert [each.low > 0 for each in ranked] == [True, True, True, False] and ranked[3].high > 0
    said, caveat = drivers_sentence(
        explained(four_shapes(), "additive")[0], ranked, 1, Wording(target="y")
    )
    assert all(each in said for each in ("high “rising”", "low “falling”", "at either extreme"))
    assert "useless" not in said and "not what causes" in caveat


def named_drivers(frame, **plan):
    choice = Choice("plain-logistic")
    analysis = analysed(InProcess(), frame, [choice], **plan)
    ranked = rank_drivers(importance(analysis.run, choice, InProcess(), Control()))
    return {each.columns[0] for each in under_verdict(ranked, analysis) if each.is_clear}


def test_noise_is_seldom_named_and_real_columns_mostly_are():
    found, false_alarms = 0, 0
    for seed in range(12):
        frame = noise(300, 8, seed)
        luck = np.random.default_rng(100 + seed).logistic(size=len(frame))
        frame["y"] = 0.6 * (frame.x0 + frame.x1) + luck > 0
        named = named_drivers(frame, scheme=Scheme("k-fold", 5, repeats=1))
        found += len(named & {"x0", "x1"})
        false_alarms += bool(named - {"x0", "x1"})
    assert found >= 17 and false_alarms <= 1


def test_a_log_has_drivers_although_each_test_is_of_one_date():
    steps = (Cases("customer", "date", ("2023-04-01", "2023-06-01", "2023-08-01"), 60),)
    assert named_drivers(orders(600), target="again", selection={"steps": steps}, scheme=AUTOMATIC)


def test_no_column_is_named_where_the_verdict_finds_no_signal(pool):
    analysis = analysed(pool, noise(), scheme=Scheme("k-fold", 5, repeats=1))
    assert not under_verdict([RankedDriver(("x0",), 0.3)], analysis)[0].is_clear


def test_related_columns_matter_more_together(pool):
    frame = noise(400, 3)
    frame["y"] = frame.x0 + noise(400, seed=1).x0 > 0
    frame.insert(0, "twin", (frame.x0 + noise(400, seed=2).x0 / 20).round(4))
    run = analysed(pool, frame, scheme=Scheme(folds=3)).run
    study = importance(run, Choice("logistic"), pool, Control())
    assert study.sets == (("twin", "x0"),)
    assert rank_drivers(study, together=True)[0].value > 1.2 * rank_drivers(study)[0].value


def test_categories_are_related_to_numbers_and_to_each_other():
    frame = people()
    frame.insert(1, "band", pd.qcut(frame.age, 4, ["w", "x", "y", "z"]))
    frame.insert(1, "tier", frame.plan.map({"basic": "low", "plus": "high", "pro": "high"}))
    problem = reviewed(frame).problem
    sets = related_sets(problem.inputs, problem.rows)
    assert [[problem.inputs[at].name for at in each] for each in sets] == [
        ["tier", "plan"],
        ["band", "age"],
    ]


def test_a_wide_table_gives_every_direction(explained):
    frame = noise(150, 130)
    frame["y"] = frame.x0 - frame.x1 > 0
    explainer, _ = explained(frame, "logistic")
    weights = explainer.model.members[0].predictor.weights[:, 1]
    directions = {each.column: each.direction for each in drivers_of(explainer)}
    assert directions == {f"x{at}": "up" if w > 0 else "down" for at, w in enumerate(weights)}


def test_a_column_that_tells_by_being_blank_is_said_to(explained):
    frame = noise(200, 2)
    frame.loc[(frame.y == "b") & (frame.x1 > -0.5), "x0"] = np.nan
    explainer, _ = explained(frame, "logistic", selection={"included": ("x0",)})
    said = [
        drivers_sentence(explainer, [RankedDriver(("x0",), 0.3)], code, Wording(target="y"))[0]
        for code in (0, 1)
    ]
    assert said[0].endswith("“x0” filled in.") and said[1].endswith("“x0” left blank.")


def test_a_text_has_telling_words_and_reasons(explained):
    random = np.random.default_rng(0)
    filler = [" ".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(200)]
    y = np.resize(["no", "yes"], 200)
    notes = [
        f"{text} {'refund' if left == 'yes' else 'thanks'}"
        for text, left in zip(filler, y, strict=True)
    ]
    frame = pd.DataFrame({"note": notes, "x": noise(200).x0, "y": y})
    explainer, _ = explained(frame, "logistic", selection={"included": ("note",)})
    assert [word for word, _ in top_terms(explainer, 0, 1, 1)] == ["refund", "thanks"]
    assert (
        "“refund”"
        in drivers_sentence(explainer, [RankedDriver(("note",), 0.4)], 1, Wording(target="y"))[0]
    )
    case = Case.typical(explainer).with_text(0, "a b c d e f REFUND")
    assert explainer.shapley(explainer.raw(case.cells)).contributions[0, 0] > 0.3
    assert top_terms(explainer, 0, 1, 1, "Thanks!")[-1][0] == "thanks"


def meets(frame, condition):
    """Reads one of a rule's conditions as a person would."""
    name, answer = condition.split(" is ")
    values = frame[name]
    if name == "plan":
        return values.isin(re.split(", | or ", answer))
    if answer == "blank":
        return values.isna()
    inside = values.notna()
    for side, bound in re.findall(r"(over|at most) ([\d.]+)", answer):
        inside &= values > float(bound) if side == "over" else values <= float(bound)
    return inside | (values.isna() & answer.endswith("or blank"))


def test_a_trees_rules_pick_out_the_rows_that_they_count(explained):
    frame = people()
    explainer, _ = explained(frame, "tree")
    table = rules_table(Tree(explainer), explainer.model.classes, 1, 0.5)
    assert len(table) > 20 and any("blank" in row[0] for row in table.texts())
    for rule, answer, rows, positives, _ in table.texts()[1:]:
        covered = frame[np.all([meets(frame, each) for each in rule.split("; ")], axis=0)]
        assert (len(covered), sum(covered.left == "Yes")) == (int(rows), int(positives)), rule
        assert answer == covered.left.mode()[0]


def test_a_typed_case_starts_typical_and_flags_what_is_strange(explained):
    frame = people().assign(spend=lambda rows: rows.spend.map("${:.2f}".format, na_action="ignore"))
    case = Case.typical(explained(frame, "logistic")[0])
    assert float(case.text(0)) == approx(frame.age.median(), abs=0.5)
    assert case.text(1) == frame.plan.mode()[0] and not any(map(case.remark, range(3)))
    assert case.with_text(0, "780").remark(0).startswith("Far above any seen")
    assert case.with_text(0, "old").remark(0) == "Not a number, so it counts as blank."
    assert case.with_text(0, "old").with_text(0, "51").remark(0) == ""
    for typed in ("$41.50", "41.5", " 41,5"):
        assert case.with_text(2, typed).cells[2].values[0] == 41.5
    assert case.with_text(2, "41.5").remark(2) == ""


def test_a_column_that_only_helps_to_fill_another_is_no_driver():
    frame = noise(900, 2)
    frame["y"] = 1.5 * frame.x0 + np.random.default_rng(1).logistic(size=len(frame)) > 0
    frame["x1"] = (frame.x0 + frame.x1 / 2).round(4)
    frame.loc[::3, "x0"] = None
    assert named_drivers(frame, scheme=Scheme("k-fold", 5, repeats=1)) == {"x0"}
