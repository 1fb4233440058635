"""Learning from tickets, comments and notes."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.prose import words_of
from engine.data.reading.conform.table import conform_table
from engine.reporting.methods import methods
from engine.stats.metrics import AUC
from engine.storage.model_file import open_model
from engine.validation.checked_plan import check_plan
from engine.validation.edits import apply_remedy
from engine.validation.plan import Scheme
from tests.support import (
    analysed,
    codes,
    dataset_of,
    final_model,
    noise,
    read_shared,
    reviewed,
    saved_model,
)

THREE = Scheme(folds=3)
FILLER = words_of("the a my it was is again today please still very order item box we they after")
TELLING = {"angry": ["refund", "broken", "late"], "glad": ["thanks", "great", "love"]}


def tickets(rows=240, telling=TELLING, filler=FILLER, joint=" ", seed=0):
    random = np.random.default_rng(seed)
    labels = np.resize(list(telling), rows)
    texts = [
        joint.join(random.permutation([*random.choice(filler, 8), *random.choice(telling[y], 2)]))
        for y in labels
    ]
    return pd.DataFrame({"note": texts, "y": labels})


def test_words_are_found_in_any_script():
    assert words_of("Don’t CALL 0871234!") == ["don't", "call", "0000000", "!"]
    assert words_of("東京は晴れ ok") == ["東", "京", "は", "晴", "れ", "ok"]
    assert words_of("यह किताब है।") == ["यह", "किताब", "है"]


def test_every_classifier_learns_from_text_alone(pool):
    keys = [key for key in CLASSIFIERS if key not in ("baseline", "points")]  # That is by hand.
    analysis = analysed(pool, tickets(), keys, scheme=THREE)
    assert len(analysis.ranked) == len(keys)
    assert min(each.value(AUC) for each in analysis.ranked) > 0.95
    assert "word pairs" in " ".join(methods(analysis))


def test_a_script_without_spaces_and_many_classes(pool):
    telling = {"a": ["返金", "故障"], "b": ["感謝", "最高"], "c": ["質問", "方法"]}
    frame = tickets(telling=telling, filler=list("のはをがです今日商品箱"), joint="")
    assert analysed(pool, frame, scheme=THREE).ranked[0].value(AUC) > 0.98


def test_idle_text_beside_a_number_neither_helps_nor_harms(pool):
    words = ["".join(each) for each in np.random.default_rng(0).choice(list("abcdefg"), (400, 5))]
    frame = tickets(400, {"a": words, "b": words}, words)
    assert analysed(pool, frame, scheme=THREE).ranked[0].value(AUC) == approx(0.5, abs=0.09)
    frame.insert(0, "x", noise(400).x0 + 2 * (frame.y == "b"))
    for each in analysed(pool, frame, ["logistic", "boosting"], scheme=THREE).ranked:
        assert each.value(AUC) > 0.86


def test_a_saved_model_reads_new_text_and_keeps_no_word_of_a_single_row(pool, tmp_path):
    frame = tickets()
    frame.loc[0, "note"] += " zanzibar"
    analysis = analysed(pool, frame, ["blend"], scheme=THREE)
    model = pool.call(final_model, analysis.run, Choice("logistic"))
    assert "refund" in model.encoding.encoders[0].terms
    assert "zanzibar" not in model.encoding.encoders[0].terms
    new = pd.DataFrame({"id": [1, 2, 3], "note": ["REFUND, it is broken", "thanks, love it", None]})
    saved = open_model(saved_model(pool, analysis, "blend", tmp_path))
    columns = conform_table(saved.card.columns, dataset_of(new)).columns
    angry, glad, _ = saved.model.predict_proba(columns, np.arange(3))[:, 1]
    assert angry < 0.3 and glad > 0.7


@pytest.mark.parametrize("name", ["who", "customer name"])
def test_names_stay_out_and_each_way_offers_the_other(name):
    random = np.random.default_rng(0)
    parts = ["".join(each).title() for each in random.choice(list("aeilmnrst"), (720, 6))]
    frame = tickets()
    frame.insert(0, name, [" ".join(parts[at : at + 3]) for at in range(0, 720, 3)])
    checked = reviewed(frame)
    assert [column.name for column in checked.problem.inputs] == ["note"]
    assert codes(checked)["identifier"].columns == (name,)
    plan = checked.plan
    for finding in (each for each in checked.findings if each.code == "text"):
        plan = apply_remedy(plan, finding.remedies[0])
    (used,) = check_plan(checked.problem.source, plan).problem.inputs
    assert (used.name, used.kind) == (name, "text")


def test_text_with_many_repeats_is_still_text():
    frame = pd.concat([tickets(200)] * 3)
    assert [column.kind for column in reviewed(frame).problem.inputs] == ["text"]


def test_spam(pool):
    analysis = analysed(pool, read_shared("published/sms_spam.csv"), target="type", scheme=THREE)
    assert analysis.ranked[0].value(AUC) >= 0.99
