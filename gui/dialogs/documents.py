"""Asks for and writes the report, the slides, the workbook and the folder of charts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit, QMenu, QWidget

from engine import workflows
from engine.common import words
from engine.evaluation.subgroups import subgroup_columns
from engine.jobs.control import Control
from engine.reporting.contents import SECTIONS
from engine.reporting.exports import charts_in
from engine.reporting.inputs import usual_title
from engine.reporting.selection import ResultSelection
from engine.storage.outputs import Output, OutputKind
from gui.dialogs.saving import export_in_worker, recording, save_in_background
from gui.session.results import Results
from gui.widgets import parts, preferences
from gui.widgets.asking import Dialog, ask_folder, ask_save, tell

_FORMATS = {".docx": "Word document", ".pdf": "PDF"}
_ROWS = 9
_MOST_COLUMNS = 40


def with_results(
    window: QWidget, results: Results, act: Callable[[ResultSelection], object]
) -> None:
    """Act on the results on show, after a word of warning if they are out of date."""
    selection = results.in_use
    if selection and results.is_stale:
        message = f"These results are out of date. {results.why_stale} Use them as they are?"
        marked = replace(selection, out_of_date=True)
        tell(window, message, {"Use these results": lambda: act(marked)}, "Cancel")
    elif selection:
        act(selection)


class ExportActions:
    def __init__(self, window: QWidget, results: Results) -> None:
        self._window = window
        self._results = results
        self._session = results.session

    def report(self, suffix: str = "") -> None:
        """Ask for a report. Without a format, the dialog offers the last one used."""
        results = self._results

        def act(selection: ResultSelection) -> None:
            def write(path: Path) -> None:
                self._write_document(selection, results.project.report_settings.sections, path)

            ReportDialog(self._window, results, selection, write, suffix).open()

        with_results(self._window, results, act)

    def slides(self) -> None:
        def act(selection: ResultSelection) -> None:
            if path := self._ask_path(selection, "slides", {".pptx": "PowerPoint slides"}):
                self._write_document(selection, workflows.SLIDE_SECTIONS, path)

        with_results(self._window, self._results, act)

    def workbook(self) -> None:
        def act(selection: ResultSelection) -> None:
            if path := self._ask_path(selection, "results", {".xlsx": "Excel workbook"}):
                export, then = workflows.export_workbook, self._recording("workbook", path)
                export_in_worker(self._session, path, export, workflows.light(selection), then=then)

        with_results(self._window, self._results, act)

    def _recording(self, kind: OutputKind, path: Path) -> Callable[[], None]:
        """Only the project's own results are written again, and not those of a separate test."""
        if self._results is not self._session.results:
            return lambda: None
        return recording(self._session, Output(kind, str(path)))

    def _ask_path(
        self, selection: ResultSelection, noun: str, kinds: dict[str, str]
    ) -> Path | None:
        stem = f"{Path(selection.analysis.run.problem.dataset.name).stem} {noun}"
        return ask_save(self._window, f"Export {noun}", stem, kinds)

    def _write_document(
        self, selection: ResultSelection, sections: tuple[str, ...], path: Path
    ) -> None:
        session = self._session
        project, view, guard = self._results.project, self._results.view_state, session.guard()

        def write(control: Control) -> list[str]:
            guard.require_safe(path)  # Before any fitting.
            inputs = workflows.gather(
                project, selection, sections, session.compute_pool, control, view, session.models
            )
            light = replace(inputs, selection=workflows.light(inputs.selection))
            export = workflows.export_document
            return session.io_pool.call(export, light, path, guard, control=control)

        kind: OutputKind = "slides" if path.suffix.lower() == ".pptx" else "report"
        save_in_background(session, path, write, self._recording(kind, path))

    def all_charts(self) -> None:
        with_results(self._window, self._results, self._choose_folder)

    def _choose_folder(self, selection: ResultSelection) -> None:
        folder = ask_folder(self._window, "Choose a folder for the charts")
        if folder is None:
            return
        found = charts_in(folder)
        if not found:
            self._write_charts(selection, folder)
            return
        fresh = next(path for n in count(2) if not (path := folder / f"charts {n}").exists())
        tell(
            self._window,
            f"{words.quoted(folder.name)} already holds {words.counted(len(found), 'chart file')}: "
            f"{words.listed((path.name for path in found), 3)}. Replacing them also removes any "
            "that these results have no chart for.",
            {
                "Use a new folder inside it": lambda: self._write_charts(selection, fresh),
                "Replace them": lambda: self._write_charts(selection, folder),
            },
            "Cancel",
        )

    def _write_charts(self, selection: ResultSelection, folder: Path) -> None:
        export_in_worker(self._session, folder, workflows.export_charts, workflows.light(selection))


class ReportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        results: Results,
        selection: ResultSelection,
        write: Callable[[Path], object],
        suffix: str,
    ) -> None:
        super().__init__(parent, "Export report", "sharing#a-report")
        self._results = results
        self._write = write
        self._stem = f"{Path(selection.analysis.run.problem.dataset.name).stem} report"
        self.title = QLineEdit(results.project.report_settings.title)
        self.title.setPlaceholderText(words.clipped(usual_title(selection), 80))
        parts.describe(self.title, "Title", "The slides take it too.")
        self.format = parts.Picker("Format", "A Word document can be edited.", lambda _: None, 14)
        self.format.offer(_FORMATS, suffix or preferences.recall("report-format", ".docx"))
        form = QFormLayout()
        form.addRow("Title", self.title)
        form.addRow("Format", parts.row(self.format, parts.STRETCH))
        self.sections: dict[str, QCheckBox] = {}
        grid = self._section_grid()
        self._make_subgroup_menu(selection)
        name = words.clipped(selection.name, 60)
        note = f"{name} is described in detail. Some sections take a while to work out."
        self.arrange(
            form,
            parts.label("Sections", "heading"),
            grid,
            parts.label(note, "muted", wrap=True),
            accept="Save…",
            extra=(parts.button("Tick all", self._tick_all), self.by),
        )
        self._enable()
        self.title.setFocus()

    def _section_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(24)
        for place, (key, section) in enumerate(SECTIONS.items()):
            box = self.sections[key] = QCheckBox(section.name)
            box.setToolTip(parts.tip(section.holds))
            box.setChecked(key in self._results.project.report_settings.sections)
            box.toggled.connect(self._enable)
            grid.addWidget(box, place % _ROWS, place // _ROWS)
        project = self._results.project
        self.sections["test"].setEnabled(bool(project.current_test or project.test_rows))
        self.sections["changes"].setEnabled(project.rows_to_predict is not None)
        return grid

    def _make_subgroup_menu(self, selection: ResultSelection) -> None:
        menu = QMenu(self)
        self.columns = {}
        for name in subgroup_columns(selection.analysis.run.problem)[:_MOST_COLUMNS]:
            action = menu.addAction(parts.literal(words.clipped(selection.title(name), 50)))
            action.setCheckable(True)
            action.setChecked(name in self._results.project.report_settings.subgroups)
            self.columns[name] = action
        self.by = parts.menu_button("Subgroups by", menu, "With none ticked, the first three.")

    def _tick_all(self) -> None:
        for box in self.sections.values():
            box.setChecked(True)

    def _enable(self) -> None:
        boxes = self.sections.values()
        self.accept_button.setEnabled(any(box.isChecked() and box.isEnabled() for box in boxes))
        self.by.setEnabled(self.sections["subgroups"].isChecked())

    def accept(self) -> None:
        suffix = self.format.value
        if path := ask_save(self, "Export report", self._stem, {suffix: ""} | _FORMATS):
            preferences.remember("report-format", suffix)
            chosen = replace(
                self._results.project.report_settings,
                title=self.title.text().strip(),
                sections=tuple(key for key, box in self.sections.items() if box.isChecked()),
                subgroups=tuple(name for name, each in self.columns.items() if each.isChecked()),
            )
            self._results.update(replace(self._results.project, report_settings=chosen))
            self._write(path)
            super().accept()
