"""Applies a saved model to new rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QScrollArea, QWidget

from engine import door
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.common.table import Table
from engine.data.checks.finding import Severity
from engine.data.dataset import Dataset, ImportOptions
from engine.jobs.control import Control
from gui.dialogs.saving import export_table
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import DATA_FILES, ask_open, file_filter
from gui.widgets.dialog import Dialog
from gui.widgets.tables import TableView
from gui.worker import Task

_LANE = "apply"


class ApplyDialog(Dialog):
    tested = Signal(object)  # The Run of the model on rows whose classes are known.
    stale = Signal(object, str)  # The model, and why it must be refitted.

    def __init__(self, parent: QWidget, session: Session, path: Path | None) -> None:
        super().__init__(parent, "Apply a model to new data", "sharing", (1000, 620))
        self._session = session
        self._model: door.SavedModel | None = None
        self._data: tuple[Dataset, Array | None] | None = None
        self._applied: door.Applied | None = None
        self._renamed: dict[str, str] = {}
        self._classes: dict[str, str | None] = {}
        self.pickers: dict[str, parts.Picker] = {}
        self.about_model, self.about_data = (
            parts.label("None yet.", wrap=True),
            parts.label("None yet.", wrap=True),
        )
        problem = session.review.problem if session.review else None
        self.own_rows = parts.button(
            "The "
            f"{words.counted(len(problem.unlabelled) if problem else 0, 'unlabelled row')} here",
            lambda: self.use_rows(door.raw_rows(problem), problem.unlabelled) if problem else None,
        )
        form = QFormLayout()
        form.addRow(
            "Model", self._line(self.about_model, parts.button("Choose a model…", self._ask_model))
        )
        form.addRow(
            "Data",
            self._line(
                self.about_data, self.own_rows, parts.button("Choose a file…", self._ask_data)
            ),
        )
        self.notice, self.table = parts.Notice("Outcome"), TableView("Predictions", session.tasks)
        self._matches = QScrollArea(widgetResizable=True)
        self._matches.setFrameShape(QScrollArea.Shape.NoFrame)
        self.export = parts.button("Export predictions…", self._export)
        self.results = parts.button(
            "Show how well it did…",
            lambda: self.tested.emit(self._applied.tested) if self._applied else None,
            "These rows have their real classes, so they are a separate test set.",
        )  # fmt: skip
        card = parts.holder(parts.column(self.table, margin=5), "card")
        self.arrange(form, self.notice, self._matches, card, extra=(self.export, self.results))
        self.layout().setStretch(3, 1)  # type: ignore[union-attr]
        self.own_rows.setVisible(bool(problem and len(problem.unlabelled)))
        self.finished.connect(lambda _: session.tasks.drop(_LANE, "apply-model"))
        self._say("Choose a model, and the rows to predict.")
        if path:
            self.use_model(path)

    def _line(self, *widgets: QWidget) -> QWidget:
        layout = parts.row(*widgets)
        layout.setStretch(0, 1)
        return parts.holder(layout)

    def _say(self, message: str, look: str = "good") -> None:
        """A message with no predictions under it."""
        self._applied = None
        self.notice.say(message, look)
        self.table.show_table(Table("", ()))
        self.export.setEnabled(False)
        self.results.hide()
        self._matches.hide()

    def _failed(self, error: InputError) -> None:
        self._say(str(error), "caution")
        if isinstance(error, door.NeedsRefit) and self._model:
            self.stale.emit(self._model, str(error))

    def _ask_model(self) -> None:
        if path := ask_open(self, "Choose a model", file_filter("Foldwise models", [MODEL_SUFFIX])):
            self.use_model(path)

    def use_model(self, path: Path) -> None:
        def done(saved: door.SavedModel) -> None:
            self._model, self._renamed, self._classes = saved, {}, {}
            self._session.applying["model"] = path
            self.about_model.setText(f"{path.name}: {saved.summary}")
            self._apply()

        self._session.tasks.start(
            "apply-model", Task(lambda _: door.open_model(path), done, failed=self._failed)
        )

    def _ask_data(self) -> None:
        if path := ask_open(self, "Choose the rows to predict", DATA_FILES):
            self.use_file(path)

    def use_file(self, path: Path) -> None:
        options = self._model.options if self._model else ImportOptions()
        self._session.applying["data"] = path
        self._say(f"Reading {words.quoted(path.name)}…")
        task = Task(
            partial(door.read, path, options, self._session.clerk),
            self.use_rows,
            failed=self._failed,
        )
        self._session.tasks.start(_LANE, task)

    def use_rows(self, dataset: Dataset, rows: Array | None = None) -> None:
        self._data, self._renamed, self._classes = (dataset, rows), {}, {}
        self.about_data.setText(
            f"{dataset.name}: {words.counted(len(dataset if rows is None else rows), 'row')}"
        )
        self._apply()

    def _apply(self) -> None:
        if not (self._model and self._data):
            self._say("Now choose the rows to predict." if self._model else "Now choose a model.")
            return
        saved, (dataset, rows) = self._model, self._data
        renamed, classes, pool = dict(self._renamed), dict(self._classes), self._session.clerk
        reviewed = self._session.review
        tables = door.joined_tables(reviewed.problem) if reviewed else {}
        if missing := saved.missing_columns(dataset, renamed, tables):
            self._say(
                f"The model needs {words.named(missing)}, which this data lacks. Say "
                "where to find it.",
                "caution",
            )
            self._offer_matches({})
            return

        def work(control: Control) -> door.Applied:
            return door.predict(saved, dataset, pool, control, rows, renamed, classes, tables)

        self._say("Predicting…")
        self._session.tasks.start(_LANE, Task(work, self._show, failed=self._failed))

    def _show(self, applied: door.Applied) -> None:
        self._applied = applied
        scored, run, findings = applied.predictions, applied.tested, applied.findings
        grave = any(each.severity == Severity.WARNING for each in findings)
        text = " ".join(each.seen for each in findings[:5]) + f" And {len(findings) - 5} more." * (
            len(findings) > 5
        )
        self.notice.say(f" {text}", "caution" if grave else "good", lead=scored.summary())
        self.notice.setToolTip(parts.tip(" ".join(each.message for each in findings)))
        table, added = scored.table(), 1 + len(scored.card.classes)
        self.table.show_table(Table(table.title, [*table.fields[-added:], *table.fields[:-added]]))
        self.export.setEnabled(True)
        self.results.setVisible(run is not None)
        self._offer_matches(applied.labels)

    def _offer_matches(self, guesses: dict[str, str | None]) -> None:
        assert self._model and self._data
        card, dataset, form = self._model.card, self._data[0], QFormLayout()
        self.pickers = {}

        def add(
            name: str,
            text: str,
            options: dict[str | None, str],
            now: str | None,
            pick: Callable[[str], object],
        ) -> None:
            self.pickers[name] = parts.Picker(text, "", pick, 28)
            self.pickers[name].currentIndexChanged.connect(self._apply)
            self.pickers[name].offer(options, now)
            form.addRow(parts.label(text), parts.row(self.pickers[name], parts.STRETCH))

        columns: dict[str | None, str] = {column.name: column.name for column in dataset.columns}
        for name in self._model.missing_columns(dataset, {})[:50]:
            add(
                name,
                f"The model's {words.quoted(name)} is",
                columns,
                self._renamed.get(name),
                partial(self._renamed.__setitem__, name),
            )
        classes: dict[str | None, str] = {None: "(not scored)"} | {
            name: name for name in card.classes
        }
        for label in list(guesses)[:50]:
            add(
                label,
                f"The label {words.quoted(label)} means",
                classes,
                guesses[label],
                partial(self._classes.__setitem__, label),
            )
        if old := self._matches.takeWidget():
            old.deleteLater()
        self._matches.setWidget(parts.holder(form))
        self._matches.setFixedHeight(min(130, form.sizeHint().height() + 2))
        self._matches.setVisible(bool(self.pickers))

    def _export(self) -> None:
        if self._applied:
            export_table(self, self._session, self._applied.predictions.table())
