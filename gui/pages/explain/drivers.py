"""The Drivers tab: the columns by importance, and how the chance changes along the selected one."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox

from engine.evaluation.studies import RankedDriver, rank_drivers
from engine.plotting.shapes import Whiskers
from engine.reporting.charts import explaining, studies
from engine.reporting.results.drivers import related_note
from engine.reporting.selection import ResultSelection
from gui.pages.display import Pane
from gui.pages.explain.context import ExplainContext
from gui.widgets import parts
from gui.widgets.tabs import View

_MOST_OFFERED = 500  # The strongest. Listing 20,000 columns would stall the window.


class DriversTab(View):
    def __init__(self, context: ExplainContext) -> None:
        super().__init__()
        self._context = context
        self._picked: str | None = None
        self._ranked: list[RankedDriver] = []
        self.together = QCheckBox("Judge them together")
        parts.describe(
            self.together,
            "Judge related columns together",
            "Each can stand in for the others, so alone it may seem to matter less, or more.",
        )
        self.together.toggled.connect(lambda _: self.refresh())
        self.related = parts.label(look="muted", wrap=True)
        self.column = parts.Picker("Column", "The column to see the chance along.", self.pick, 14)
        self.importance = Pane("Drivers", context.session)
        self.importance.body.insertWidget(2, self.related)
        self.importance.body.insertWidget(3, self.together)
        self.effect = Pane("Chance by column", context.session, self.column)
        layout = parts.row(self.importance, self.effect, margin=8, spacing=16)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.importance.canvas.mpl_connect("button_press_event", self._clicked)

    def pick(self, name: str) -> None:
        self._picked = name
        self.refresh()

    def _clicked(self, event: Any) -> None:
        """Pick the column on the clicked line. Of a set of columns, each click takes the next."""
        drawing = self.importance.canvas.drawing
        if drawing is None:
            return
        place = round(drawing.axes.transData.inverted().transform((event.x, event.y))[1])
        if 0 <= place < min(len(self._ranked), drawing.axes.get_ylim()[0]):
            names, now = self._ranked[place].columns, self.column.value
            self.pick(names[(names.index(now) + 1) % len(names)] if now in names else names[0])

    def refresh(self) -> None:
        context = self._context
        selection, explainer = context.selection, context.explainer
        if selection is None:
            return
        study = selection.study("importance")
        alone = context.ranked
        self._ranked = rank_drivers(study, self.together.isChecked()) if study else alone
        places = {known.name: at for at, known in enumerate(explainer.columns if explainer else ())}
        names = ([each.columns[0] for each in alone] or list(places))[:_MOST_OFFERED]
        name = self._picked if self._picked in names else next(iter(names), None)
        self.column.offer({each: selection.title(each) for each in names}, name)
        self.column.setVisible(explainer is not None)
        self.related.setText(related_note(study, selection.title) if study else "")
        for widget in (self.related, self.together):
            widget.setVisible(bool(study and study.sets))
        self._show_importance(selection, name)
        if explainer and name and name not in places:
            self.effect.say("The final model does not use this column.")
            return
        if explainer is None or name not in places:
            self.effect.say(*(context.waiting() if study else ("", None)))
            return
        place = places[name]
        self.effect.ask(
            (selection, explainer, place),
            lambda _: (
                explaining.along_column(selection, explainer, place) or "This column is blank."
            ),
        )

    def _show_importance(self, selection: ResultSelection, name: str | None) -> None:
        ranked, together = self._ranked, self.together.isChecked()
        if not ranked:
            self.importance.say(*self._context.waiting())
            return
        chosen = next((at for at, each in enumerate(ranked) if name in each.columns), None)

        def build(_: object) -> Whiskers:
            chart = studies.importance(selection, together) or explaining.own_drivers(
                selection, ranked
            )
            return replace(chart, chosen=chosen)

        self.importance.ask((selection, together, chosen), build)

    def export(self) -> None:
        self.importance.export()
