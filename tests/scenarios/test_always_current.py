"""In seeded random order, whatever is on show or exported is what the saved project gives."""

import re
from dataclasses import replace

import docx
import pandas as pd
import pptx
import pytest
from pytest import approx

from engine import workflows
from engine.common import words
from engine.common.files import Guard
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction.separate_test import comparison_table
from engine.profiling.columns import column_facts, data_sentence
from engine.reporting.inputs import ViewState
from engine.reporting.results.brief import key_figures, verdict_brief
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from engine.storage.project_file import open_project, save_project
from engine.validation.edits import add_step, with_columns_used, with_target
from gui.pages.compare.verdict import OUT_OF_DATE
from gui.pages.explain.model import view_of_model
from gui.session.predicting import ChosenFile
from tests.gui.pages.test_pages import validated_tab
from tests.scenarios.test_any_order import Analyst
from tests.scenarios.test_nothing_lost import crash_and_recover
from tests.support import InProcess, dataset_of, people

ALONE = InProcess(), Control()
SECTIONS = ("summary", "runs", "model", "acting", "test")
STEPS = (Formula("[spend] / [age]", name="rate"), Keep("[age] > 35"))


class Fresh:
    """The figures of a project file, worked out with nothing that the window has kept."""

    def __init__(self, path):
        self.project = project = open_project(path)
        self.analysis = Analysis(project.run, plan=project.plan)
        self.selection = ResultSelection(
            self.analysis, project.selected, project.studies, out_of_date=project.is_stale
        )

    @property
    def model(self):
        return workflows.fit(self.analysis, self.selection.chosen.key, *ALONE)

    @property
    def prediction(self):
        rows, problem = self.project.new_rows, self.analysis.run.problem
        return workflows.predict(self.model, rows, *ALONE, problem)

    def document(self, sections, path):
        inputs = workflows.gather(self.project, self.selection, sections, *ALONE, ViewState())
        workflows.export_document(inputs, path, Guard())
        return texts_in(path)


def texts_in(path):
    document = (pptx.Presentation if path.suffix == ".pptx" else docx.Document)(path)
    parts = (
        [slide.element for slide in document.slides]
        if path.suffix == ".pptx"
        else [document.element]
    )
    return [node.text for part in parts for node in part.iter() if node.tag.endswith("}t")]


class Reader(Analyst):
    """Also changes files, crashes, and reads every page and export."""

    def __init__(self, user, seed):
        super().__init__(user, seed)
        self.session.edit(with_target(self.session.plan, "left"))
        user.settle()
        user.only("plain-logistic", "naive-bayes")
        self.stage, self.files = user.window.stage, 0
        self.was_tested = False
        settings = replace(self.session.project.report_settings, title="Mine", sections=SECTIONS)
        self.session.update(replace(self.session.project, report_settings=settings))

    # Changes

    def edit(self):
        plan, choice = self.session.plan, self.random.choice
        key = choice(["plain-logistic", "naive-bayes"])
        used = with_columns_used(plan.selection, ["spend"], choice([True, False]))
        edits = [
            replace(plan, selection=used),
            plan.with_threshold(
                key, choice([Threshold("fixed", 0.2), Threshold("sensitivity", 0.9)])
            ),
            plan.with_positive(choice(["Yes", "No"])),
            plan.with_reference("plan", choice(["basic", "plus", "pro"])),
            *(add_step(plan, step) for step in STEPS if step not in plan.selection.steps),
        ]
        self.session.edit(choice(edits))

    def select(self):
        self.rest()
        self.session.results.select(self.random.choice(["plain-logistic", "naive-bayes"]))

    def price(self):
        project = self.session.project
        amounts = replace(project.cost_benefit, case_value=self.random.choice([50.0, 900.0]))
        self.session.update(replace(project, cost_benefit=amounts))

    def change_the_file(self):
        frame = pd.read_csv(self.data)
        frame.loc[self.random.randrange(len(frame)), "age"] += 7
        frame.to_csv(self.data, index=False)
        self.content = self.data.read_bytes()
        self.run()
        self.rest()
        assert self.session.dataset.column("age").values.tolist() == frame.age.tolist()
        assert not self.session.is_stale

    def refresh(self):
        self.rest()
        self.files += 1
        frame = pd.concat([pd.read_csv(self.data), people(20, 100 + self.files).assign(side="a")])
        frame[pd.read_csv(self.data).columns].to_csv(self.data, index=False)
        self.content = self.data.read_bytes()
        outputs = self.session.project.outputs  # The quick ones are enough here.
        quick = tuple(each for each in outputs if each.kind == "list")
        self.session.update(replace(self.session.project, outputs=quick))
        self.user.menu("Refresh")
        if self.session.project.kept:
            self.user.click("Fit a new model anyway")
        assert self.user.dialog.files.count() == len(quick), self.user.dialog.notes.text()
        self.user.click("Close")
        self.finished = None
        assert len(self.session.dataset) == len(frame) and not self.session.is_stale

    def predict(self):
        self.rest()
        self.files += 1
        frame, has_outcomes = people(70, self.files).assign(side="a"), self.random.random() < 0.6
        path = self.user.folder / f"new {self.files}.csv"
        (frame if has_outcomes else frame.drop(columns="left")).to_csv(path, index=False)
        self.user.turn_to("predict")
        self.stage.predictor.use_rows(ChosenFile.at(path))
        self.rest()
        self.was_tested |= has_outcomes

    def open_a_listed_row(self):
        self.rest()
        table = self.user.turn_to("predict", "list").table
        table.activated.emit(table.model().index(3, 0))

    def crash(self):
        self.rest()
        if self.session.is_unsaved:
            before = self.session.project
            crash_and_recover(self.user)
            after = self.session.project
            for name in ("plan", "new_rows", "test_rows", "cost_benefit", "report_settings"):
                assert getattr(after, name) == getattr(before, name)

    def reopen(self):
        self.finished = None
        super().reopen()

    # Readings

    def fresh(self):
        self.rest()
        save_project(self.session.project, self.user.folder / "copy.foldwise")
        return Fresh(self.user.folder / "copy.foldwise")

    def read_data(self):
        page = self.user.turn_to("data")
        project, checked = workflows.review_stored(self.fresh().project, Control())
        facts = column_facts(checked.problem, checked.folds.groups, Control())
        lead, rest = data_sentence(checked.problem, facts, project.plan.positive, False)
        assert (page.sentence.lead, page.sentence.message.strip()) == (lead, rest)

    def read_compare(self):
        self.user.turn_to("compare")
        fresh, view = self.fresh(), self.user.results.verdict
        if fresh.project.is_stale:
            assert "out of date" in view.lead
            return
        judged = verdict(fresh.analysis)
        analysis = fresh.analysis
        chosen = ResultSelection(analysis, fresh.project.selected).chosen
        is_own = analysis.recommended not in (None, chosen) and not chosen.is_baseline
        assert view.lead == verdict_brief(analysis, judged, chosen if is_own else None)[0]
        assert view.text().startswith(judged.headline + judged.rest)
        assert view.figures in ((), key_figures(analysis, chosen if is_own else analysis.leader))
        project = replace(fresh.project, run=None, dataset=dataset_of(self.data.read_text()))
        again = workflows.run(*workflows.review(project, Control()), *ALONE).run
        expected = {each.key: each.predictions for each in again.results}
        for each in self.session.results.run.results:
            assert each.predictions == approx(expected[each.key], abs=1e-6)

    def read_explain(self):
        tab = self.user.turn_to("explain", "model")
        fresh = self.fresh()
        assert ("out of date" in self.stage.explain.sentence.lead) == fresh.project.is_stale
        explainer = fresh.model.explainer
        if fresh.selection.chosen.key == "plain-logistic":
            table = view_of_model(fresh.selection, explainer, "odds", "")
            assert self.user.cells(tab.pane.table) == table.texts()[1:]
        tab = self.user.turn_to("explain", "case")
        case = self.session.results.view_state.case
        assert case.is_for(explainer)
        chance = explainer.predict_proba(explainer.raw(case.cells))[0, fresh.selection.code]
        assert tab.chance.lead.startswith(words.percent(chance))

    def read_predict(self):
        page = self.user.turn_to("predict")
        tested = validated_tab(self.user)
        fresh = self.fresh()
        for band in (page.sentence, self.user.window.stage.test.sentence):
            assert (band.lead == OUT_OF_DATE) == fresh.project.is_stale
        assert (self.user.window.stage.tested.test is not None) == self.was_tested
        if self.was_tested:
            untested = replace(fresh.project, test=None)
            test = workflows.separate_test(untested, fresh.selection, *ALONE)
            table = comparison_table(Analysis(test.run), test, fresh.selection.chosen.key)
            assert self.user.cells(tested.table) == table.texts()[1:]
        if fresh.project.new_rows:
            self.user.turn_to("predict", "list")
            assert fresh.prediction.profit(self.session.project.cost_benefit).headline in (
                page.ranking.profit.headline
            )

    def export(self, name, ask):
        self.rest()
        path = self.user.pick(name)
        path.unlink(missing_ok=True)
        ask()
        self.rest()
        if not path.exists():  # The report's dialog is open.
            self.user.click("Save…")
        return path, self.fresh()

    def export_slides(self):
        path, fresh = self.export("a.pptx", lambda: self.user.menu("Export slides…"))
        fresh.project = replace(fresh.project, cost_benefit=self.session.project.cost_benefit)
        texts = texts_in(path)
        assert texts == fresh.document(workflows.SLIDE_SECTIONS, path.with_stem("b"))
        assert (words.OUT_OF_DATE in texts) == fresh.project.is_stale
        if fresh.project.new_rows:
            self.user.turn_to("predict", "list")
            assert {each.value for each in self.stage.predict.ranking.profit.figures} <= set(texts)

    def export_report(self):
        path, fresh = self.export("a.docx", lambda: self.user.menu("Export report…"))
        fresh.project = replace(fresh.project, cost_benefit=self.session.project.cost_benefit)
        texts = texts_in(path)
        assert texts == fresh.document(SECTIONS, path.with_stem("b")) and "Mine" in texts
        assert any(re.search("also tested on", each or "") for each in texts) == self.was_tested

    def export_workbook(self):
        path, fresh = self.export("a.xlsx", lambda: self.user.menu("Export Excel workbook…"))
        workflows.export_workbook(fresh.selection, path.with_stem("b"), Guard())
        mine, other = (
            pd.read_excel(each, None, engine="calamine") for each in (path, path.with_stem("b"))
        )
        assert list(mine) == list(other)
        for name, sheet in mine.items():
            pd.testing.assert_frame_equal(sheet, other[name])

    def export_list(self):
        self.user.turn_to("predict", "list")
        path, fresh = self.export("list.csv", self.stage.predict.list.export)
        assert (words.OUT_OF_DATE in path.read_text("utf-8-sig")) == fresh.project.is_stale
        if fresh.project.new_rows:
            listed, expected = (
                pd.read_csv(path).dropna(subset="prediction"),
                fresh.prediction.predictions,
            )
            assert sorted(listed.probability_Yes) == approx(
                sorted(expected.probabilities[:, 1]), abs=1e-4
            )
            assert sum(listed.prediction == "Yes") == expected.counts["Yes"]

    def export_model(self):
        self.user.turn_to("predict", "list")
        self.rest()
        path = self.user.pick("a.foldwise-model")
        self.user.click("Save the model…")
        self.rest()
        if not path.exists():
            self.user.click("Save")
        saved, fresh = workflows.open_model(path), self.fresh()
        rows = fresh.project.dataset
        mine, other = (
            workflows.predict(each, rows, *ALONE).predictions for each in (saved, fresh.model)
        )
        assert mine.probabilities == approx(other.probabilities) and mine.counts == other.counts
        path.unlink()


CHANGES = (
    *("edit", "edit", "edit", "edit", "undo", "select", "price", "run_to_the_end"),
    *("run_to_the_end", "change_the_file", "predict", "open_a_listed_row", "crash", "reopen"),
    "refresh",
)
PAGES = ("read_data", "read_compare", "read_explain", "read_predict")
EXPORTS = ("export_slides", "export_report", "export_workbook", "export_list", "export_model")


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_that_of_the_saved_project_or_is_marked(user, seed):
    reader = Reader(user, seed)
    acts = ["run_to_the_end", "predict"]
    for export in reader.random.sample(EXPORTS, len(EXPORTS)):
        acts += [*reader.random.choices(CHANGES, k=3), *PAGES, export]
    for act in acts:
        print(act)
        getattr(reader, act)()
        reader.answer()
