"""The controls of a points score's card: printing it, and its scale as a credit scorecard."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.plotting.figures import FigureSize
from engine.plotting.shapes import Chart, marked_out_of_date
from engine.stats.credit_scale import CreditScale
from gui.dialogs.saving import export_in_worker
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import ask_save

_PRINTED = FigureSize(180, 200)  # Within the margins of A4 and of Letter.


def save_for_printing(parent: QWidget, session: Session, card: Chart) -> None:
    if path := ask_save(parent, "Save the card", card.title, {".pdf": "PDF"}):
        card = marked_out_of_date(card) if session.results.is_stale else card
        export_in_worker(session, path, workflows.export_figure, card, _PRINTED)


class ScaleForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.score = parts.spin("Base score", "The score at the base odds.", (0, 9999), self._edit)
        about = "How many negative cases there are to each positive one at the base score."
        self.odds = parts.spin("Base odds", about, (0.01, 9999), self._edit, 2, " to 1")
        about = "How many more points halve the odds of the positive class."
        self.doubling = parts.spin("Points to double the odds", about, (1, 999), self._edit)
        spins = self.score, self.odds, self.doubling
        items = (item for each in spins for item in (parts.label(each.accessibleName()), each))
        self.in_report = parts.button("", self._toggle, "", "link")
        self.setLayout(parts.row(*items, parts.STRETCH, self.in_report))

    def refresh(self) -> None:
        kept = self._session.plan.credit_scale
        scale = kept or CreditScale()
        parts.show_value(self.score, scale.score)
        parts.show_value(self.odds, scale.odds)
        parts.show_value(self.doubling, scale.doubling)
        self.in_report.setText("Leave it out of the report" if kept else "Add it to the report")

    def _edit(self, _: object = None) -> None:
        self._keep(CreditScale(self.score.value(), self.odds.value(), self.doubling.value()))

    def _toggle(self) -> None:
        self._keep(None if self._session.plan.credit_scale else CreditScale())

    def _keep(self, scale: CreditScale | None) -> None:
        self._session.edit(replace(self._session.plan, credit_scale=scale))
        self.refresh()
