"""Every command of the window, once: its menu, its shortcut, and when it can be used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from engine.data.examples import EXAMPLES
from gui.dialogs.documents import ExportActions
from gui.dialogs.files import FileActions
from gui.dialogs.findings import ChecksDialog, ReceiptDialog
from gui.dialogs.refresh import RefreshActions
from gui.dialogs.reuse import ReuseActions
from gui.pages.stack import QUESTIONS, PageStack
from gui.panels.side import Side
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts, preferences, theme

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        runner: Runner,
        files: FileActions,
        stage: PageStack,
        refresh: RefreshActions,
        reuse: ReuseActions,
        side: Side,
    ):
        super().__init__(window)
        self._window, self._session, self._runner = window, session, runner
        self._files, self._stage = files, stage
        self._refresh, self._reuse, self._side = refresh, reuse, side
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self.exports = ExportActions(window, session.results)
        files.model_chosen.connect(self._use_model)
        stage.turned.connect(self._enable)
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._view_menu(bar.addMenu("&View"))
        self._help_menu(bar.addMenu("&Help"))
        session.changed.connect(self._enable)
        session.tasks.changed.connect(self._enable)
        self._enable()

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: Key | str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        if isinstance(keys, Key):
            action.setShortcuts(keys)
        else:
            action.setShortcut(QKeySequence(keys))
        if when:
            self._conditions.append((action, when))
        return action

    def _enable(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))

    def _has_data(self) -> bool:
        return self._session.dataset is not None

    def _has_results(self) -> bool:
        return self._session.results.verdict is not None

    def _file_menu(self, menu: QMenu) -> None:
        files, exports, add = self._files, self.exports, partial(self._add, menu)
        add("&Open…", files.ask_open, Key.Open)
        add("Open a &folder…", files.ask_open_folder)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        examples = menu.addMenu("Open e&xample")
        examples.setToolTipsVisible(True)
        for example in EXAMPLES:
            name = f"{example.name} – download from OpenML" if example.openml_id else example.name
            self._add(examples, name, partial(files.open_example, example)).setToolTip(
                example.credit
            )
        add("&Import options…", files.import_options, "Ctrl+I", lambda: self._session.origin.source)
        menu.addSeparator()
        add("Refres&h", self._refresh.start, "F5", lambda: self._refresh.is_possible)
        add("&Use this set-up on another file…", self._reuse.ask, when=self._has_data)
        menu.addSeparator()
        add("&Save project", files.projects.save, Key.Save, self._has_data)
        add(
            "Save project &as…",
            partial(files.projects.save, anew=True),
            "Ctrl+Shift+S",
            self._has_data,
        )
        menu.addSeparator()
        first_export = len(menu.actions())
        add("Export re&port…", exports.report, "Ctrl+P", self._has_results)
        add("Export sli&des…", exports.slides, when=self._has_results)
        add("Export &Excel workbook…", exports.workbook, when=self._has_results)
        add("Export a&ll charts…", exports.all_charts, when=self._has_results)
        add("Export this &chart or table…", self._export_view, "Ctrl+E", lambda: self._stage.page)
        of_test = (
            add("Export a report of the &test alone…", lambda: self._test_exports().report()),
            add("Export a &workbook of the test…", lambda: self._test_exports().workbook()),
        )
        self._stage.exports.addActions(menu.actions()[first_export:])
        for own in (menu, self._stage.exports):
            own.aboutToShow.connect(partial(self._offer_of_test, of_test))
        menu.addSeparator()
        add("&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _test_exports(self) -> ExportActions:
        return ExportActions(self._window, self._stage.tested)

    def _offer_of_test(self, actions: tuple[QAction, ...]) -> None:
        for action in actions:
            action.setVisible(self._stage.key == "test" and self._stage.tested.verdict is not None)

    def _export_view(self) -> None:
        if page := self._stage.page:
            page.export()

    def _use_model(self, path: Path) -> None:
        self._stage.predictor.use_model(path)
        self._stage.turn_to("predict")

    def _copy_results(self) -> None:
        self._stage.compare.table.refresh()
        self._stage.compare.table.copy()

    def _next_tab(self) -> None:
        if page := self._stage.page:
            page.tabs.turn_on()

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in preferences.recent_files():
            self._add(menu, parts.literal(path.name), partial(self._files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        session, runner, add = self._session, self._runner, partial(self._add, menu)
        add("&Undo", session.undo, Key.Undo, lambda: session.can_undo)
        add("Re&do", session.redo, Key.Redo, lambda: session.can_redo)
        menu.addSeparator()
        add(
            "&Copy the results table",
            self._copy_results,
            "Ctrl+Shift+C",
            self._has_results,
        )
        add("&Paste cells as a dataset", self._files.paste, Key.Paste)
        menu.addSeparator()
        add("&Run", runner.run, "Ctrl+R", lambda: self._has_data() and not runner.is_busy)
        add("C&ancel", self._cancel, "Esc", lambda: runner.is_busy or session.tasks.labelled())

    def _cancel(self) -> None:
        self._runner.cancel()
        self._session.tasks.stop_labelled(writes_too=False)

    def _view_menu(self, menu: QMenu) -> None:
        window, session, add = self._window, self._session, partial(self._add, menu)
        for number, key in enumerate(QUESTIONS, 1):
            add(f"&{key.capitalize()}", partial(self._stage.go_to, key), f"Ctrl+{number}")
        add("&Next tab", self._next_tab, Key.NextChild)
        menu.addSeparator()
        add("Chec&ks…", lambda: ChecksDialog(window, session).open(), "Ctrl+K", self._has_data)
        add("Import &receipt…", lambda: ReceiptDialog(window, session).open(), when=self._has_data)
        menu.addSeparator()
        add("&Hide or show the panels", lambda: self._side.fold(not self._side.is_folded), "Ctrl+B")
        enlarge = add(
            "En&large the confusion matrix", lambda: None, "Ctrl+L", lambda: session.results.run
        )
        enlarge.setCheckable(True)
        enlarge.toggled.connect(lambda on: self._stage.compare.first.enlarge(on))
        session.opened.connect(lambda: enlarge.setChecked(False))
        themes, group = menu.addMenu("The&me"), QActionGroup(self)
        for name, text in theme.THEMES.items():
            action = self._add(themes, text, partial(theme.choose, name))
            action.setCheckable(True)
            action.setChecked(name == preferences.recall("theme", "system"))
            group.addAction(action)

    def _help_menu(self, menu: QMenu) -> None:
        from gui.dialogs.about import AboutDialog
        from gui.widgets.manual import show_manual

        window, add = self._window, partial(self._add, menu)
        add("&Manual", partial(show_manual, window), "F1")
        add("&Tutorial", partial(show_manual, window, "tutorial"))
        add("&Glossary", partial(show_manual, window, "glossary"))
        add("&Over- and under-fitting", self._demonstrate)
        menu.addSeparator()
        add("&About Foldwise", lambda: AboutDialog(window).open()).setMenuRole(
            QAction.MenuRole.AboutRole
        )

    def _demonstrate(self) -> None:
        from gui.dialogs.demonstration import DemonstrationDialog

        DemonstrationDialog(self._window).open()
