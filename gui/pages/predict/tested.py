"""A model's full results on separate rows whose classes are known, in a session of their own."""

from PySide6.QtWidgets import QMenu

from engine import door
from engine.validation.run import Run
from gui.results.exhibit_tab import add_exhibit_tabs, show_cell
from gui.results.exporting import ExportActions
from gui.results.view import ResultsView
from gui.session.origin import Origin
from gui.session.predicting import Predictor
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tabs import View


class TestedTab(View):
    def __init__(self, main: Session, predictor: Predictor) -> None:
        super().__init__()
        self._predictor = predictor
        self._run: Run | None = None
        self.session = session = Session(self, main)
        runner = Runner(session)
        self.view = ResultsView(session, runner)
        add_exhibit_tabs(self.view.tabs, session, runner, "rows", "subgroups")
        self.view.first.cell_clicked.connect(lambda cell: show_cell(self.view.tabs, cell))
        exports, self.reports = ExportActions(self, session), QMenu(self)
        self.reports.addAction("PDF report…", lambda: exports.report(".pdf"))
        self.reports.addAction("Word report…", lambda: exports.report(".docx"))
        self.reports.addAction("Excel workbook…", exports.workbook)
        self.view.tabs.set_corner(
            parts.menu_button("Table scores", self.view.table.menu),
            parts.menu_button("Report on these rows", self.reports),
        )
        self.setLayout(parts.column(self.view, margin=5))
        session.changed.connect(self._show)

    def refresh(self) -> None:
        applied = self._predictor.answer.applied
        run = applied.tested if applied else None
        if run is not None and run is not self._run:
            self._run = run
            work = door.Work(run.problem.dataset, run.plan, run)
            review = door.Review(run.plan, run.problem, run.findings, run.folds)
            self.session.adopt(door.Reviewed(work, review), Origin())

    def _show(self) -> None:
        self.view.setVisible(self.session.results.analysis is not None)
        self.view.refresh()

    def export(self) -> None:
        self.view.export()
