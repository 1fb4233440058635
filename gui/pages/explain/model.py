"""The tab on the model itself: odds ratios and an equation, curves, or a tree and its rules."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget

from engine.classifiers.catalogue import CLASSIFIERS, PLAIN_LOGISTIC, POINTS, SHORT
from engine.classifiers.entry import Choice
from engine.common import words
from engine.inspection.explainer import Explainer
from engine.inspection.inputs import BLANK, inputs_of
from engine.inspection.odds import Term, equation_of
from engine.inspection.rules import Tree
from engine.plotting.shapes import ScoreCard
from engine.prediction.trained_model import TrainedModel
from engine.reporting.charts import by_hand, explaining
from engine.reporting.results import model_tables, scorecard
from engine.reporting.results.model_tables import rules_table
from engine.reporting.selection import ResultSelection
from gui.pages.display import Offer, Pane, Shown
from gui.pages.explain.card import ScaleForm, save_for_printing
from gui.pages.explain.context import ExplainContext
from gui.widgets import parts
from gui.widgets.tabs import View

ViewKey = Literal[
    "odds",
    "forest",
    "equation",
    "curves",
    "drawing",
    "rules",
    "card",
    "scorecard",
    "bands",
    "nomogram",
]
OF_LOGISTIC: dict[ViewKey, str] = {
    "odds": "Odds ratios",
    "forest": "Forest plot",
    "equation": "Equation",
}
VIEWS: dict[str, dict[ViewKey, str]] = {
    **dict.fromkeys((PLAIN_LOGISTIC, "logistic", SHORT), OF_LOGISTIC | {"nomogram": "Nomogram"}),
    POINTS: {"card": "Card", "scorecard": "Credit scorecard", "bands": "Score bands"},
    "additive": {"curves": "Curves"},
    "tree": {"drawing": "Drawing", "rules": "Rules"},
}
_BY_HAND: dict[ViewKey, Callable[[ResultSelection, TrainedModel], Shown]] = {
    "card": lambda selection, model: by_hand.card_chart(model, selection.code, selection.title),
    "scorecard": scorecard.scorecard_table,
    "bands": lambda selection, _: scorecard.bands_table(selection),
    "nomogram": lambda selection, model: by_hand.nomogram(model, selection.code, selection.title),
}


def reference_levels(
    selection: ResultSelection, explainer: Explainer
) -> dict[str, tuple[list[str], str]]:
    """Return each category's levels and the one in use, and the target's if it has many."""
    found = {}
    problem = selection.analysis.run.problem
    if len(problem.classes) > 2:
        others = [name for code, name in enumerate(problem.classes) if code != selection.code]
        found[problem.selection.target] = others, problem.classes[_against(selection)]
    for each in inputs_of(explainer):
        if each.levels:
            current = each.levels[each.reference_slot(selection.references.get(each.name))]
            found[each.name] = [name for name in each.levels.values() if name != BLANK], current
    return found


def number_steps(selection: ResultSelection, explainer: Explainer) -> dict[str, Term]:
    """Return the term of each number, which has the step that its odds ratio is for."""
    equation = equation_of(explainer, selection.code, True, units=selection.units)
    return {term.input.name: term for term in equation.terms if term.level is None}


def _steps_offered(term: Term) -> dict[float, str]:
    """Return round steps on either side of the one in use, in words."""
    power = math.floor(math.log10(term.unit))
    steps = {float(f"{m}e{e}") for e in range(power - 2, power + 3) for m in (1, 2, 5)}
    if term.input.is_day:
        steps = {1.0, 7.0, 30.0, 365.0, 3650.0}
    every = sorted({1.0, term.unit, *steps})
    return {step: model_tables.comparison(replace(term, unit=step)) for step in every}


def _against(selection: ResultSelection) -> int:
    """The reference class itself is set against the commonest of the others."""
    if selection.reference_class != selection.code:
        return selection.reference_class
    counts = selection.analysis.run.problem.counts
    others = (code for code in range(len(counts)) if code != selection.code)
    return max(others, key=lambda code: counts[code])


def view_of_model(
    selection: ResultSelection,
    explainer: Explainer,
    view: ViewKey,
    column: str,
) -> Shown | str:
    classes = explainer.model.classes
    if view == "curves":
        place = [known.name for known in explainer.columns].index(column)
        return explaining.along_column(selection, explainer, place, True) or "This column is blank."
    if view == "drawing":
        return explaining.tree_diagram(selection, Tree(explainer))
    if view == "rules":
        threshold = None if selection.analysis.positive is None else selection.chosen.cut
        return rules_table(
            Tree(explainer), classes, selection.code, threshold, selection.wording, selection.title
        )
    choice = selection.chosen.result.choice
    is_plain = choice is not None and choice.classifier == PLAIN_LOGISTIC
    equation = equation_of(
        explainer,
        selection.code,
        not is_plain,
        selection.references,
        _against(selection),
        selection.units,
    )
    if view == "forest":
        return explaining.forest_plot(selection, equation)
    outcome = model_tables.sides(equation, classes, selection.wording)
    if view == "odds":
        return model_tables.odds_table(equation, outcome, selection.title, selection.wording)
    return model_tables.equation_table(equation, outcome, selection.title)


class ModelTab(View):
    def __init__(
        self, context: ExplainContext, look_at: Callable[[str], object], run: Callable[[], object]
    ) -> None:
        super().__init__()
        self._context = context
        self._look_at, self._start_run = look_at, run
        self._views: dict[ViewKey, str] = {}
        self._picked: str | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Views")
        self.list.currentRowChanged.connect(lambda _: self.refresh())
        self._lead = parts.label()
        self.column = parts.Picker("Column", "", self._pick_column, 14)
        self.reference = parts.Picker(
            "Reference level", "The value that the others are set against.", self._pick_level, 14
        )
        self.step = parts.Picker(
            "Step", "The rise in the number that its odds ratio is for.", self._pick_step, 14
        )
        about = "It has odds ratios, with intervals and p-values."
        self.plain = parts.button("", lambda: self._offer(PLAIN_LOGISTIC)[1](), about, "link")
        self.print = parts.button("Save as PDF to print…", self._print)
        self.scale = ScaleForm(context.session)
        self.pane = Pane(
            "The model",
            context.session,
            self.print,
            self._lead,
            self.column,
            self.reference,
            self.step,
        )
        self.pane.body.insertLayout(3, parts.row(self.plain, parts.STRETCH))
        self.rule = parts.label(wrap=True)
        self.pane.body.insertWidget(2, self.rule)
        self.pane.body.insertWidget(0, self.scale)
        self.pane.table.selectionModel().currentRowChanged.connect(lambda *_: self._spell_out())
        self.pane.arrived.connect(self._spell_out)
        self.setLayout(parts.row(self.list, self.pane, margin=8, spacing=12))

    def _spell_out(self) -> None:
        """A deep tree's rules are longer than a line of the table."""
        table = self.pane.table
        is_rules = "rules" in self._views and self.pane.shown is table.rows.table
        self.rule.setVisible(is_rules)
        if is_rules:
            row = table.rows.source_row(max(table.currentIndex().row(), 0))
            rule, answer = (field.text(row) for field in table.rows.table.fields[:2])
            self.rule.setText(f"If {words.shortened(rule, 600)}: then {answer}.")

    def _print(self) -> None:
        if isinstance(self.pane.shown, ScoreCard):
            save_for_printing(self, self._context.session, self.pane.shown)

    def _pick_column(self, name: str) -> None:
        self._picked = name
        self.refresh()

    def _pick_level(self, level: str) -> None:
        session = self._context.session
        session.edit(session.plan.with_reference(self.column.value, level))

    def _pick_step(self, step: float) -> None:
        session = self._context.session
        session.edit(session.plan.with_unit(self.column.value, step))

    def _list(self, views: dict[ViewKey, str]) -> None:
        if views != self._views:
            self._views = views
            with QSignalBlocker(self.list):
                self.list.clear()
                self.list.addItems(list(views.values()))
                self.list.setFixedWidth(max(0, self.list.sizeHintForColumn(0)) + 22)
                self.list.setCurrentRow(0)
        self.list.setVisible(len(views) > 1)

    def refresh(self) -> None:
        selection, explainer = self._context.selection, self._context.explainer
        result = selection.chosen.result if selection else None
        key = result.choice.classifier if result and result.choice else ""
        self._list(VIEWS.get(key, {}))
        self._offer_odds_ratios(key)
        if selection is None or explainer is None or not self._views:
            self.print.hide()
            self.scale.hide()
            for widget in (self._lead, self.column, self.reference, self.step, self.rule):
                widget.hide()
            self._say_why_not(selection)
            return
        view = list(self._views)[self.list.currentRow()]
        self._offer_columns(selection, explainer, view)
        self.print.setVisible(view == "card")
        self.scale.setVisible(view in ("scorecard", "bands"))
        self.scale.refresh()
        name, model = self.column.value, self._context.model
        if model and view in _BY_HAND:
            self.pane.ask((selection, explainer, view), lambda _: _BY_HAND[view](selection, model))
            return
        self.pane.ask(
            (selection, explainer, view, name if view == "curves" else None),
            lambda _: view_of_model(selection, explainer, view, name),
        )

    def _offer_odds_ratios(self, key: str) -> None:
        text = self._offer(PLAIN_LOGISTIC)[0]
        if key not in ("logistic", SHORT):
            text = f"For odds ratios, {words.mid_sentence(text)}"
        self.plain.setText(text)
        is_shown = bool(self._views) and self._context.explainer is not None
        self.plain.setVisible(is_shown and key != PLAIN_LOGISTIC)

    def _say_why_not(self, selection: ResultSelection | None) -> None:
        if selection is None or self._views or not selection.is_fitted:
            self.pane.say(*self._context.waiting())
            return
        result, made_of = selection.chosen.result, ""
        if result.classifier and result.member_weights:
            members = zip(result.classifier.members, result.member_weights, strict=True)
            shares = (f"{weight:.0%} {CLASSIFIERS[key].name.lower()}" for key, weight in members)
            made_of = f"It is about {words.listed(shares)}. "
        text, act = self._offer(PLAIN_LOGISTIC)
        self.pane.say(
            f"{selection.name} has no equation short enough to read. {made_of}Drivers and One case "
            "show what it does.\n\nLogistic regression has odds ratios, the additive model a curve "
            "for each column, and a decision tree its rules.",
            (f"For odds ratios, {words.mid_sentence(text)}", act),
        )

    def _offer_columns(
        self, selection: ResultSelection, explainer: Explainer, view: ViewKey
    ) -> None:
        levels = reference_levels(selection, explainer) if view in OF_LOGISTIC else {}
        steps = number_steps(selection, explainer) if view in OF_LOGISTIC else {}
        names = [*levels, *steps]
        if view == "curves":
            names = [each.columns[0] for each in self._context.ranked]
            names = names or [known.name for known in explainer.columns]
        name = self._picked if self._picked in names else next(iter(names), "")
        lead = "Step for" if name in steps else "Reference for"
        self._lead.setText("Column" if view == "curves" else lead)
        self.column.offer({each: selection.title(each) for each in names}, name)
        self._lead.setVisible(bool(names))
        self.column.setVisible(bool(names))
        self.reference.setVisible(name in levels)
        self.step.setVisible(name in steps)
        if name in steps:
            self.step.offer(_steps_offered(steps[name]), steps[name].unit)
        if name in levels:
            offered, current = levels[name]
            self.reference.offer({level: level for level in offered}, current)

    def _offer(self, key: str) -> Offer:
        """Offer to show that classifier, after running it if need be."""
        session, name = self._context.session, words.mid_sentence(CLASSIFIERS[key].name)
        if key in session.results.names():
            return f"Show {name}", lambda: self._look_at(key)
        return f"Run {name} too", lambda: self._run(key)

    def _run(self, key: str) -> None:
        session = self._context.session
        if not any(choice.key == key for choice in session.plan.classifiers):
            classifiers = (Choice(key), *session.plan.classifiers)
            session.edit(replace(session.plan, classifiers=classifiers))
        self._look_at(key)
        self._start_run()

    def export(self) -> None:
        self.pane.export()
