"""How the new rows differ from the training data, with a chart of the column picked."""

from engine.common.table import Table
from engine.prediction.drift import Changes
from gui.dialogs.export import export_numbers
from gui.pages.chart_frame import ChartFrame, Heading
from gui.session.predicting import PredictionController
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView
from gui.widgets.tabs import View


class ChangesTab(View):
    def __init__(self, session: Session, predictor: PredictionController) -> None:
        super().__init__()
        self._session = session
        self._predictor = predictor
        self._changes: Changes | None = None
        self.table = TableView("Changes", session.tasks)
        self.heading = Heading(self.table.copy, self._export_table)
        self.chart = ChartFrame("Training and new rows", session.results)
        self.canvas = self.chart.canvas
        self.note = parts.label(look="muted", wrap=True)
        both = parts.row(parts.column(self.heading, self.table, spacing=0), self.chart, spacing=14)
        both.setStretch(0, 2)
        both.setStretch(1, 1)
        body = parts.column(both, self.note)
        body.setStretch(0, 1)
        self._body = parts.holder(body)
        self.setLayout(parts.column(self._body, margin=8))
        self.table.selectionModel().currentRowChanged.connect(lambda *_: self._draw())
        self.table.rearranged.connect(self._draw)

    def refresh(self) -> None:
        prediction = self._predictor.prediction
        changes = prediction.changes if prediction else None
        self._body.setVisible(changes is not None)
        if changes is self._changes:
            return
        self._changes = changes
        table = changes.table() if changes else Table("", ())
        self.table.show_table(table)
        self.heading.head(table.title, "table")
        self.note.setText(table.note)
        self.table.selectRow(0)

    def _draw(self) -> None:
        chart = None
        if self._changes and len(self.table.rows.table):
            row = self.table.rows.source_row(max(0, self.table.currentIndex().row()))
            chart = self._changes.chart(self._changes.listed[row])
        self.chart.show_chart(chart)

    def _export_table(self) -> None:
        export_numbers(self, self._session.results, self.table.rows.table)

    def export(self) -> None:
        self.chart.export()
