"""The list, its worth and the changes, under each way of validating and each kind of column."""

import numpy as np
import pandas as pd
import pytest

from engine import workflows
from engine.data.reading.files import read_pasted
from engine.data.selection import ScoreColumn
from engine.jobs.control import Control
from engine.prediction.profit import CostBenefit, validated_profit
from engine.prediction.ranking import validated_list
from engine.validation.plan import Scheme
from tests.support import analysed, people


def diary(rows, seed, start="2024-01-01", longest=12):
    random = np.random.default_rng(seed)
    said = ["late", "parcel", "again", "the", "was", "broken", "very", "good", "price", "and"]
    frame = people(rows, seed)
    notes = [" ".join(random.choice(said, random.integers(6, longest))) for _ in range(rows)]
    frame.insert(1, "day", pd.date_range(start, periods=rows).strftime("%Y-%m-%d"))
    frame.insert(2, "note", notes)
    return frame


def applied_to(frame, model, pool):
    return workflows.predict(
        model, read_pasted(frame.to_csv(index=False), model.import_options), pool, Control()
    )


@pytest.mark.parametrize(
    ("scheme", "tested"),
    [
        (Scheme(folds=2, repeats=2), 240),
        (Scheme("holdout", test_share=0.25), 60),
        (Scheme("time-ordered", 2, by="day"), 160),
    ],
)
def test_the_whole_list_holds_every_validated_case(pool, scheme, tested):
    analysis = analysed(pool, diary(240, 0).drop(columns="note"), scheme=scheme)
    ranked_list = validated_list(analysis, analysis.ranked[0], 1)
    action = validated_profit(analysis, analysis.ranked[0], 1, CostBenefit(999)).chosen
    assert action.acted == len(ranked_list) == tested
    assert [action.caught, action.at_random] == pytest.approx([ranked_list.actual.sum()] * 2)


def test_an_existing_score_ranks_in_its_own_direction(pool):
    frame = people().assign(age=lambda each: -each.age)
    analysis = analysed(pool, frame, (), selection={"scores": (ScoreColumn("age", True),)})
    ranked_list = validated_list(analysis, analysis.ranked[0], 1)
    first = ranked_list.shown(ranked_list.order[:1], []).texts()[1]
    assert first[1:3] == [frame.id[frame.age.idxmin()], f"{frame.age.min():g}"]


def test_dates_move_on_but_longer_texts_have_shifted(pool):
    analysis = analysed(pool, diary(240, 0), scheme=Scheme(folds=2))
    model = workflows.fit(analysis, "logistic", pool, Control())
    later = applied_to(diary(200, 1, "2024-09-01"), model, pool).changes
    judged = {each.name: each.judgement for each in later.columns}
    assert (judged["day"], judged["note"]) == ("Not judged", "Alike")
    assert applied_to(diary(200, 1, longest=30), model, pool).changes.finding.columns == ("note",)
    lone = applied_to(diary(1, 1), model, pool)
    ranked_list = lone.predictions.ranked_list()
    assert lone.changes.finding is None
    assert ranked_list.summary(lone.gains(ranked_list, None)).startswith("For this person, the")
    again = applied_to(diary(240, 0)[::-1][:100], model, pool)
    assert again.findings[-1].seen.startswith("All of these 100 rows")
