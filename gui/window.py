"""The main window. It wires panels to views, and no more."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QPushButton, QWidget

from gui.commands import Menus
from gui.dialogs.files import FileActions, source_in
from gui.dialogs.refresh import RefreshActions
from gui.dialogs.reuse import ReuseActions
from gui.pages.stack import PageStack
from gui.pages.welcome import Welcome
from gui.panels.checks import ChecksPanel
from gui.panels.classifiers import ClassifierPanel
from gui.panels.dataset import DatasetPanel
from gui.panels.run import RunPanel
from gui.panels.scheme import SchemePanel
from gui.panels.side import Side
from gui.panels.status import StatusBar
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts, preferences, theme
from gui.widgets.asking import tell


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        from gui.dialogs.steps.asking import ask_cuts

        super().__init__()
        self.session = session = Session(self)
        self.runner = Runner(session)
        self.files = FileActions(self, session, self.runner)
        self.refresh = RefreshActions(self, session, self.runner)
        self.reuse = ReuseActions(self, session, self.files)
        self.files.opener.project_opened.connect(self.refresh.offer_if_changed)
        self.recovery = parts.Notice("Recovery")
        self._may_close = False
        self.dataset = DatasetPanel(session, self.files.ask_open, self.refresh.start)
        self.classifiers, self.scheme = ClassifierPanel(session), SchemePanel(session)
        self.checks, self.run = ChecksPanel(session), RunPanel(session, self.runner)
        self.side = Side([self.dataset, self.classifiers, self.scheme], self.checks, self.run)
        welcome = Welcome(self.files.ask_open, self.files.open, self.files.open_example)
        self.stage = PageStack(session, self.runner, welcome, self.files.import_options)
        self.menus = Menus(
            self, session, self.runner, self.files, self.stage, self.refresh, self.reuse, self.side
        )
        self.setStatusBar(StatusBar(session))
        about = "Keep everything, to come back to or to refresh next month (Ctrl+S)."
        self._save = parts.button("Save project", self.files.projects.save, about)
        self.setAcceptDrops(True)
        self._restyle()
        self._arrange()
        self.stage.turned.connect(lambda: self.side.follow_page(self.stage.is_about_set_up))
        self.refresh.listed.connect(lambda: self.stage.turn_to("predict"))
        session.changed.connect(self._retitle)
        session.tasks.refused.connect(lambda message: tell(self._front(), message))
        session.needs_classes.connect(lambda plan, why: ask_cuts(self._front(), session, plan, why))
        self.files.offer_recovery(self.recovery)
        self._retitle()

    def _arrange(self) -> None:
        """The pages' buttons are above both columns, so that folding one does not move them."""
        corner = parts.holder(parts.row(self.side.toggle, parts.STRETCH))
        corner.setFixedWidth(self.side.full_width)
        notices = self.recovery, self.refresh.notice, self.reuse.notice
        pages = parts.column(self.stage, *notices)
        pages.setStretch(0, 1)
        columns = parts.row(self.side, pages, spacing=8)
        top = parts.row(corner, self.stage.bar, self._save, spacing=8)
        body = parts.column(top, columns)
        body.setStretch(1, 1)
        body.setContentsMargins(8, 4, 8, 0)
        self.setCentralWidget(parts.holder(body))
        self.resize(QSize(1366, 840).boundedTo(self.screen().availableSize() - QSize(4, 32)))
        if geometry := preferences.recall("geometry"):
            self.restoreGeometry(geometry)

    def _front(self) -> QWidget:
        return QApplication.activeModalWidget() or self

    def _retitle(self) -> None:
        session = self.session
        project = session.origin.project
        name = project.name if project else session.dataset and session.dataset.name
        self.setWindowTitle(f"{name}[*] – Foldwise" if name else "Foldwise[*]")
        self.setWindowModified(session.is_unsaved)
        self._save.setEnabled(session.is_unsaved)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return presses the button that has the focus, as it does in a dialog."""
        button = self.focusWidget()
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_return and isinstance(button, QPushButton):
            button.click()
        else:
            super().keyPressEvent(event)

    def _restyle(self) -> None:
        if (sheet := theme.style_sheet()) != self.styleSheet():
            self.setStyleSheet(sheet)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self._restyle()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if source_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if source := source_in(event.mimeData()):
            self.files.open(source)

    def close_now(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        may_close, self._may_close = self._may_close, False
        if self.session.tasks.is_writing:
            event.ignore()
            self.session.noticed.emit("Foldwise will close once the file is saved.")
            self.session.tasks.after_writing(self.close_now if may_close else self.close)
            return
        if self.session.is_unsaved and not may_close:
            event.ignore()
            self.files.unless_unsaved(self.close_now)
            return
        preferences.remember("geometry", self.saveGeometry())
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.session.close()
        self.files.recovery.close()
