"""One case asks for a file's own columns, and answers as Predict does."""

import numpy as np
import pytest
from pytest import approx

from engine import workflows
from engine.data.reading.files import read_pasted
from engine.data.steps.attachments import make_attachment
from engine.data.steps.formula import Formula
from engine.data.steps.join import join_by
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.inspection.case import Case
from engine.jobs.control import Control
from engine.validation.plan import Scheme
from tests.step_support import generated
from tests.support import InProcess, analysed, dataset_of, people


def fitted(table, **plan):
    analysis = analysed(InProcess(), table, ["plain-logistic"], scheme=Scheme(folds=2), **plan)
    return workflows.fit(analysis, "plain-logistic", InProcess(), Control()), analysis.run.problem


def chance(model, case):
    return model.explainer.predict_proba(model.explainer.raw(case.cells))[0]


def predicted(model, frame, problem):
    rows = read_pasted(frame.to_csv(index=False), model.import_options)
    return rows, workflows.predict(model, rows, InProcess(), Control(), problem).predictions


def typed(case, cells):
    for place, field in enumerate(case.fields):
        case = case.with_text(place, str(cells[field.schema.name]))
    return case


@pytest.mark.parametrize("seed", range(12))
def test_a_row_gets_the_same_chance_opened_or_typed_as_in_its_file(seed):
    made = generated(seed)
    model, problem = fitted(made.table, **made.plan)
    rows, predictions = predicted(model, made.cases, problem)
    typical = Case.typical(model.explainer, problem)
    for row in range(0, len(rows), 16):
        expected = approx(predictions.probabilities[row], abs=1e-6)
        for table in (rows, problem.raw_rows()):
            opened = Case.of_row(model.explainer, table.take(np.array([row])), {}, {})
            assert chance(model, opened) == expected
        assert chance(model, typed(typical, made.cases.iloc[row])) == expected
        for place, field in enumerate(opened.fields):  # The other fields stay as they were read.
            retyped = opened.with_text(place, made.cases.iloc[row][field.schema.name])
            assert chance(model, retyped) == expected


def test_it_asks_for_raw_columns_under_their_last_names():
    frame = people().assign(height=np.linspace(1.5, 2, 240).round(2)[np.arange(240) * 7 % 240])
    steps = (
        Formula("[spend] / [height] ^ 2", name="bmi"),
        Formula("LN([age])", name="log age"),
        Rename("height", "stature"),
    )
    model, problem = fitted(frame, target="left", selection={"steps": steps, "excluded": ("age",)})
    case = Case.typical(model.explainer, problem)
    names = [field.name for field in case.fields]
    assert sorted(names) == ["age", "plan", "spend", "stature"]
    assert float(case.text(names.index("age"))) == approx(frame.age.median(), abs=0.2)
    case = case.with_text(names.index("spend"), "80").with_text(names.index("stature"), "2")
    inputs = [each.name for each in model.card.columns]
    assert case.input_text(inputs.index("bmi")) == "20"


def test_a_looked_up_column_is_asked_for_as_the_other_table_has_it():
    frame = people().assign(shop=np.resize(["a", "b", "c", "d"], 240))
    shops = dataset_of("shop,size,area\na,10,N\nb,20,S\nc,40,W\nd,80,N")
    join = join_by(dataset_of(frame), make_attachment(shops), [("shop", "shop")])
    steps = (join, Formula("[spend] / [size]", name="share"), Recode("area", (("W", "S"),)))
    model, problem = fitted(frame, target="left", selection={"steps": steps, "excluded": ("shop",)})
    rows, predictions = predicted(model, frame, problem)
    case = Case.of_row(model.explainer, rows.take(np.array([2])), {}, problem.joined_tables)
    names = [field.name for field in case.fields]
    assert (case.text(names.index("size")), case.text(names.index("area"))) == ("40", "W")
    assert chance(model, case) == approx(predictions.probabilities[2])
    frame.loc[2, "shop"] = "d"
    moved = case.with_text(names.index("size"), "80").with_text(names.index("area"), "N")
    assert chance(model, moved) == approx(predicted(model, frame, problem)[1].probabilities[2])
