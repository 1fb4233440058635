"""The ranked list, over what acting on it is worth."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedWidget

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field, Table
from engine.prediction.ranking import REASON_NAMES
from gui.dialogs.documents import with_results
from gui.pages.predict.choices import Matches
from gui.pages.predict.exporting import export_list, save_model, share_model
from gui.pages.predict.profit import ProfitPanel
from gui.session.predicting import PredictionController
from gui.session.ranking import RankingController, RankingState, ReasonColumn
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView
from gui.widgets.tabs import View

_AHEAD = 100  # Rows from the top of the view, whose reasons are found.
_LEAST_HEIGHT = 170  # Of the list with its buttons. The chart has first claim on the rest.


class ListTab(View):
    case_chosen = Signal(object)  # A ListedCase, or a row of the run's dataset.

    def __init__(
        self,
        session: Session,
        predictor: PredictionController,
        ranking: RankingController,
        start: parts.Item,
        ask_rows: Callable[[], object],
    ) -> None:
        """`start` is on show until there is a list."""
        super().__init__()
        self._session = session
        self._predictor = predictor
        self._ranking = ranking
        self._shown: object = None
        self._kept: Array = np.zeros(0, int)  # The position in the list of each row of the table.
        self.matches = Matches(predictor)
        self.table = TableView("Predictions", session.tasks)
        self.table.warning = lambda: "" if predictor.saved else session.results.warning
        self.acting = ProfitPanel(session, ranking)
        self.only_top = QCheckBox()
        parts.describe(self.only_top, "Only the top", "Show and export only the rows acted on.")
        self.about = parts.label(look="muted", wrap=True)
        self.choose = parts.button("Predict a file…", ask_rows)
        self.save = parts.button(
            "Save the model…", lambda: save_model(self, session), "To use it another day."
        )
        self.share = parts.button("Share the model…", self._share, "With people who lack Foldwise.")
        self.export_list = parts.button("Export the &list…", self.export, look="urged")
        self._arrange(start)
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._find_reasons)
        self.table.verticalScrollBar().valueChanged.connect(lambda _: self._soon.start())
        self.table.rearranged.connect(self._soon.start)
        self.table.activated.connect(self._open_case)
        self.only_top.toggled.connect(lambda _: self.refresh())
        self.acting.budget_set.connect(lambda: self.only_top.setChecked(True))
        session.opened.connect(self._follow_budget)
        ranking.reasons_arrived.connect(self._show_reasons)
        self._follow_budget()

    def _follow_budget(self) -> None:
        """Where the project has a budget, the list starts cut to it."""
        amounts = self._session.project.cost_benefit
        parts.show_value(self.only_top, amounts.budget is not None or amounts.has_own_share)

    def _arrange(self, start: parts.Item) -> None:
        self._stack = QStackedWidget()
        middle = parts.row(parts.STRETCH, start, parts.STRETCH)
        self._stack.addWidget(parts.holder(parts.column(parts.STRETCH, middle, parts.STRETCH)))
        self._stack.addWidget(self.table)
        foot = parts.row(
            self.only_top, self.about, self.choose, self.save, self.share, self.export_list
        )
        foot.setStretch(1, 1)
        upper = parts.column(self.matches, self._stack, foot, spacing=4)
        upper.setStretch(1, 1)
        top = parts.holder(upper)
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        top.setMinimumHeight(_LEAST_HEIGHT)
        layout = parts.column(top, self.acting, margin=6, spacing=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        predictor, ranked = self._predictor, self._ranking.ranked
        answer = predictor.answer if predictor.is_answered else None
        self.matches.offer(answer)
        self.save.setVisible(predictor.saved is None and self._session.results.verdict is not None)
        self.share.setVisible(self._ranking.model is not None)
        self.choose.setVisible(ranked is not None and predictor.request.rows is None)
        self.export_list.setEnabled(self._ranking.is_current and not predictor.is_busy)
        is_coming = predictor.is_busy or bool(answer and (answer.prediction or answer.missing))
        self._stack.setCurrentIndex(1 if ranked or is_coming else 0)
        summary = answer.model.card.summary if answer and answer.model and predictor.saved else ""
        self.about.setText(words.shortened(summary, 170))
        self.only_top.setVisible(ranked is not None)
        self.acting.setVisible(ranked is not None)
        self.acting.refresh()
        self._show_list(ranked)
        self._find_reasons()

    def _show_list(self, ranked: RankingState | None) -> None:
        if ranked is None:
            self._shown = None
            self._kept = self._kept[:0]
            self.table.show_table(Table("", ()))
            return
        ranked_list = ranked.ranked_list
        acted = self._session.project.cost_benefit.acted(len(ranked_list))
        self.only_top.setText(f"Only the top {acted:,}")
        count = acted if self.only_top.isChecked() else len(ranked_list)
        if self._shown == (ranked_list, count):
            return
        self._shown = ranked_list, count
        self._kept = ranked_list.order[:count]
        tip = "Double-click a row to see all of its reasons."
        reasons = [
            Field(name, ReasonColumn(ranked.reasons, self._kept, rank), tip=tip)
            for rank, name in enumerate(REASON_NAMES)
            if self._predictor.can_give_reasons
        ]
        self.table.show_table(ranked_list.shown(self._kept, reasons))

    def _find_reasons(self) -> None:
        first = max(0, self.table.rowAt(0))
        rows = range(first, min(first + _AHEAD, len(self._kept)))
        positions = self._kept[[self.table.rows.source_row(row) for row in rows]]
        ranked = self._ranking.ranked
        in_view = positions[: _AHEAD // 2].tolist()
        if ranked and self._shown and not all(each in ranked.reasons for each in in_view):
            self._ranking.find_reasons(positions)

    def _show_reasons(self) -> None:
        self.table.measure()
        self.table.viewport().update()
        self._find_reasons()

    def _open_case(self, index: QModelIndex) -> None:
        case = self._ranking.case_at(self._kept[self.table.rows.source_row(index.row())])
        if case is not None:
            self.case_chosen.emit(case)

    def _share(self) -> None:
        model = self._ranking.model
        if model is None:
            return
        if self._predictor.saved:
            share_model(self, self._session, model, is_of_results=False)
        else:
            with_results(
                self,
                self._session.results,
                lambda _: share_model(self, self._session, model, is_of_results=True),
            )

    def export(self) -> None:
        if self._ranking.is_current and not self._predictor.is_busy:
            top = len(self._kept) if self.only_top.isChecked() else None
            export_list(self, self._session, self._ranking, top, self._predictor.saved is None)
