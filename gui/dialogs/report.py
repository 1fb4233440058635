"""Asks for the report's title, sections and format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit, QMenu, QWidget

from engine.common import words
from engine.reporting.contents import SECTIONS
from engine.reporting.results.subgroups import subgroup_columns
from engine.reporting.selection import ResultSelection
from gui.session.results import Results
from gui.widgets import parts, preferences
from gui.widgets.asking import ask_save
from gui.widgets.dialog import Dialog

_FORMATS = {".docx": "Word document", ".pdf": "PDF"}
_ROWS = 8
_MOST_COLUMNS = 40


class ReportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        results: Results,
        selection: ResultSelection,
        write: Callable[[Path], object],
        suffix: str,
    ) -> None:
        super().__init__(parent, "Export report", "publishing")
        self._results = results
        self._write = write
        self._stem = f"{Path(selection.analysis.run.problem.dataset.name).stem} report"
        self.title = QLineEdit(results.project.publishing.title)
        self.title.setPlaceholderText(words.clipped(f"Predicting {selection.target}", 80))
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
        note = f"{name} is described in detail. What is missing is worked out first."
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
            box.setChecked(key in self._results.project.publishing.sections)
            box.toggled.connect(self._enable)
            grid.addWidget(box, place % _ROWS, place // _ROWS)
        self.sections["test"].setEnabled(self._results.project.current_test is not None)
        self.sections["changes"].setEnabled(self._results.view_state.rows is not None)
        return grid

    def _make_subgroup_menu(self, selection: ResultSelection) -> None:
        menu = QMenu(self)
        self.columns = {}
        for name in subgroup_columns(selection.analysis.run.problem)[:_MOST_COLUMNS]:
            action = menu.addAction(parts.literal(words.clipped(selection.title(name), 50)))
            action.setCheckable(True)
            action.setChecked(name in self._results.project.publishing.subgroups)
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
                self._results.project.publishing,
                title=self.title.text().strip(),
                sections=tuple(key for key, box in self.sections.items() if box.isChecked()),
                subgroups=tuple(name for name, each in self.columns.items() if each.isChecked()),
            )
            self._results.update(replace(self._results.project, publishing=chosen))
            self._write(path)
            super().accept()
