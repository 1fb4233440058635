"""Results speak in the user's words for the rows and the classes."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from engine import workflows
from engine.common.class_words import labels, outcome
from engine.common.table import Table
from engine.common.wording import Wording
from engine.data.dataset import ImportOptions
from engine.deployment.description import describe
from engine.deployment.shared_model import SharedModel
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.plotting.export import image_of
from engine.plotting.figures import FigureSize
from engine.prediction import trained_model
from engine.prediction.model_cache import ModelCache
from engine.prediction.predictions import predict
from engine.prediction.profit import CostBenefit, Money, validated_profit
from engine.prediction.ranking import validated_list
from engine.prediction.result import separate_test
from engine.profiling.columns import data_figures
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.methods import methods
from engine.reporting.results.thresholds import consequences
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.validation.plan import Scheme
from tests.support import analysed, dataset_of, people

MARKED = Wording("zebra", "", (("Yes", "zebras who bolted"), ("No", "zebras who grazed")))


@pytest.fixture(scope="module")
def plain(pool):
    return analysed(pool, people(), ("logistic", "tree"), scheme=Scheme(folds=3, repeats=2))


def worded(analysis, wording, **changes):
    return Analysis(analysis.run, plan=replace(analysis.run.plan, wording=wording, **changes))


def text_of(shown):
    table = shown if isinstance(shown, Table) else shown.table()
    parts = [table.title, table.note, getattr(shown, "reading", "")]
    parts += [field.name for field in table.fields]
    return " ".join([*parts, *(each.label for each in getattr(shown, "series", ()))])


def test_every_chart_and_table_uses_the_words(plain):
    selection = ResultSelection(worded(plain, MARKED), column="plan")
    built = {k: spec.build(selection) for k, spec in CHART_SPECS.items() if spec.applies(selection)}
    texts = {key: text_of(shown) for key, shown in built.items() if shown is not None}
    assert len(texts) > 15
    for key, text in texts.items():
        said = f"{text} {CHART_SPECS[key].hint(selection)}"
        assert not re.search(r"\b(rows|Rows|Yes)\b", said), (key, said)
        assert "zebra" in text.lower() or CHART_SPECS[key].is_table, key


def test_sentences_use_the_words(plain):
    analysis = worded(plain, MARKED)
    leader = analysis.leader
    profit = validated_profit(analysis, leader, 1, CostBenefit(50))
    ranked = validated_list(analysis, leader, 1)
    caught = round(profit.chosen.caught)
    assert profit.headline == f"The first 50 on the list include {caught} zebras who bolted."
    assert consequences(analysis, leader).startswith("Of 100 zebras who bolted, it finds ")
    for text in (verdict(analysis).text, ranked.summary(), text_of(profit.chart())):
        assert "zebras" in text and not re.search(r"\b(rows?|cases?|Yes|No)\b|\d\ss\b", text), text
    assert "zebras who bolted as the positive class) in 240 zebras" in methods(analysis)[0]
    top = ranked.order[:1]
    assert ranked.shown(top, []).fields[3].values[0] == "Bolted"
    for_programs = {each.name: each.values[0] for each in ranked.table(top).fields}
    assert for_programs["prediction"] == "Yes" and "probability_Yes" in for_programs


def test_key_figures_count_the_list_and_the_data(plain):
    analysis, wanted = worded(plain, MARKED), (people()["left"] == "Yes").sum()
    amounts = CostBenefit(240, case_value=1e5, money=Money("$"))
    acted, found, gain = validated_profit(analysis, analysis.leader, 1, amounts).figures
    assert (acted.value, acted.meaning) == ("240", "zebras to act on")
    assert (found.value, found.note) == (str(wanted), f"{wanted} at random")
    assert gain.value == f"${wanted / 10:g}M"
    rows, share, columns = data_figures(analysis.run.problem, "Yes", analysis.run.wording)
    assert (rows.value, share.value, columns.value) == ("240", f"{wanted / 240:.0%}", "3 of 4")


@pytest.mark.parametrize(("positive", "code", "first"), [("Yes", 1, "Bolted"), ("No", 0, "Grazed")])
def test_the_positive_class_is_top_left(plain, positive, code, first):
    selection = ResultSelection(worded(plain, MARKED, positive=positive))
    chart, counts = roc.confusion(selection), selection.chosen.confusion
    actual, flagged, cleared = chart.table().fields
    assert (actual.values[0], flagged.name, cleared.name) == (first, "Flagged", "Not flagged")
    assert (flagged.values[0], cleared.values[0]) == (counts[code, code], counts[code, 1 - code])
    assert chart.cell_at(0, 1) == (code, 1 - code)


def test_any_words_stay_text(plain):
    odd = Wording("{0}$x^$", "", (("Yes", "<b>$x^$ {rows}"), ("No", "=cmd")))
    selection = ResultSelection(worded(plain, odd))
    assert "{0}$x^$s" in verdict(selection.analysis).text
    assert "<b>$x^$ {rows}" in CHART_SPECS["gains"].hint(selection)
    for chart in (roc.roc(selection), roc.confusion(selection)):
        drawn = "".join(ElementTree.fromstring(image_of(chart, FigureSize(), "svg")).itertext())
        assert "<b>$x^$" in drawn and "=cmd" in drawn


def test_classes_are_told_apart_and_fit_after_the_chance_of():
    wording = Wording(
        "patient", "", (("1", "patients with gout"), ("2", "patients with gout")), "y"
    )
    assert labels(wording, ["0", "1", "2"]) == ("0", "With gout (1)", "With gout (2)")
    assert [outcome(wording, name) for name in "01"] == ["y = 0", "gout"]
    assert outcome(MARKED, "Yes") == "“Bolted”"


def test_a_model_keeps_its_words_and_takes_new_ones_without_a_refit(plain, pool, monkeypatch):
    cache = ModelCache()
    guessed = cache.get(plain, "logistic", pool, Control())
    monkeypatch.delattr(trained_model, "fit")
    named = cache.get(worded(plain, MARKED), "logistic", pool, Control())
    assert "240 zebras" in describe(SharedModel(named.card, named.model)).training_data
    unnamed = replace(named.card, plan=replace(named.card.plan, wording=Wording()))
    other = dataset_of(people(seed=1).rename(columns={"id": "patient_id"}))
    for model, members in (
        (guessed, "people who left"),
        (named, "zebras who bolted"),
        (replace(named, card=unnamed), "rows with left = Yes"),  # As an earlier release saved it.
    ):
        predictions = predict(model, other, pool, Control())
        assert members.partition(" ")[2] in predictions.ranked_list().summary()
        assert separate_test([predictions])[0].run.wording.members("Yes") == members


def test_flags_name_a_stored_project_without_a_refit(foldwise, monkeypatch):
    foldwise("run a.csv --classifiers logistic --folds 2 --row-name ox,oxen --save p.foldwise")
    monkeypatch.setattr("engine.cli.commands._fitted", None)
    text = " ".join(foldwise("run p.foldwise --class-name no grazers").split())
    assert "oxen" in text and "“Grazers”" in text and "Out of date" not in text
    assert "no class “maybe”" in foldwise("run p.foldwise --class-name maybe x", status=2)
    assert "--row-name takes" in foldwise("run p.foldwise --row-name a,b,c", status=2)


def test_a_new_project_uses_labels_where_the_file_has_them(pool, tmp_path):
    import pyreadstat

    pyreadstat.write_sav(people(), tmp_path / "a.sav", column_labels={"age": "Age in years"})
    people().to_csv(tmp_path / "a.csv")
    for name, has_labels in (("a.sav", True), ("a.csv", False)):
        project = workflows.open_source(tmp_path / name, ImportOptions(), pool, Control())
        assert project.plan.use_labels is has_labels
