"""Overrides how a file is read, with a live preview."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.common.table import Table
from engine.data.dataset import Dataset, ImportOptions
from engine.data.limits import SEPARATORS
from engine.jobs.control import Control
from engine.profiling.overview import as_read_table
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.tables import TableView
from gui.worker import Task

_LANE = "import-preview"
_HOLDS = {"number": "numbers", "category": "categories", "date": "dates", "text": "text"}
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
    "cp949": "Korean",
}
_FIELDS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "sheet": ("Sheet or table", "A workbook's sheet, or a database's table or view.", {}),
    "header_row": (
        "Column names in",
        "The spreadsheet row that names the columns.",
        {0: "No row"} | {row: f"Row {row}" for row in range(1, 201)},
    ),
    "separator": (
        "Separator",
        "What stands between cells.",
        {k: v.capitalize() for k, v in SEPARATORS.items()},
    ),
    "decimal": (
        "Decimal mark",
        "What stands before a fraction.",
        {".": "Point (1.5)", ",": "Comma (1,5)"},
    ),
    "encoding": ("Encoding", "Change this if accented letters look wrong.", _ENCODINGS),
    "day_first": ("Dates", "What 01/02/2024 means.", {True: "Day first", False: "Month first"}),
}


class ImportDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, source: workflows.Source, options: ImportOptions
    ):
        super().__init__(parent, "Import options", "reference/files", (900, 580))
        self._session, self._source, self.options = session, source, options
        self._sheets: list[str] = []
        self.pickers: dict[str, parts.Picker] = {}
        grid = QGridLayout()
        for place, (field, (name, meaning, _)) in enumerate(_FIELDS.items()):
            self.pickers[field] = parts.Picker(name, meaning, partial(self._set, field), 18)
            grid.addWidget(parts.label(name), place // 3, 2 * (place % 3))
            grid.addWidget(self.pickers[field], place // 3, 2 * (place % 3) + 1)
            grid.setColumnStretch(2 * (place % 3) + 1, 1)
        keep_case = QCheckBox("Keep categories apart that differ only in letter case")
        keep_case.setChecked(options.keep_case)
        keep_case.toggled.connect(partial(self._set, "keep_case"))
        self.notice, self.table = parts.Notice("Outcome"), TableView("Preview", session.tasks)
        preview = parts.holder(parts.column(self.table, margin=5), "card")
        self.arrange(grid, keep_case, self.notice, preview, accept="Open")
        self.finished.connect(lambda _: session.tasks.drop(_LANE))
        self._offer(ImportOptions())
        self._read()

    def _set(self, field: str, value: Any) -> None:
        changes: dict[str, Any] = {field: value} | (
            {"header_row": None} if field == "sheet" else {}
        )
        self.options = replace(self.options, **changes)
        self._read()

    def _offer(self, used: ImportOptions) -> None:
        for field, picker in self.pickers.items():
            values = _FIELDS[field][2] or {name: name for name in self._sheets}
            found = getattr(used, field)
            known = found is not None and getattr(self.options, field) is None
            automatic = f"Automatic: {values.get(found, found)}" if known else "Automatic"
            picker.offer({None: automatic} | values, getattr(self.options, field))
            is_text_only = field in ("separator", "encoding")
            is_text = not self._sheets or used.separator is not None
            picker.setEnabled(is_text if is_text_only else bool(values))

    def _read(self) -> None:
        session, source, options = self._session, self._source, self.options

        def work(control: Control) -> Dataset:
            if isinstance(source, Path) and not self._sheets:
                control.report(workflows.sheet_names(source, session.io_pool, control))
            return workflows.read(source, options, session.io_pool, control)

        self.notice.say("Reading…")
        self.accept_button.setEnabled(False)
        session.tasks.start(_LANE, Task(work, self._show, self._sheets.extend, self._failed))

    def _show(self, dataset: Dataset) -> None:
        self._offer(dataset.used)
        self.table.show_table(as_read_table(dataset))
        kinds = [column.kind for column in dataset.columns]
        counts = words.listed(
            f"{kinds.count(kind):,} of {_HOLDS[kind]}" for kind in dict.fromkeys(kinds)
        )
        self.notice.say(
            f"{words.counted(len(dataset), 'row')} and "
            f"{words.counted(len(kinds), 'column')}: {counts}."
        )
        self.accept_button.setEnabled(True)

    def _failed(self, error: InputError) -> None:
        self._offer(ImportOptions())
        self.table.show_table(Table("", ()))
        self.notice.say(str(error), "caution")
