"""Where the user chooses the rows and the model, and matches their columns and classes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFormLayout, QMenu, QScrollArea, QWidget

from engine.common import words
from engine.common.files import MODEL_SUFFIX
from engine.data.steps.attachments import Attachment
from engine.data.steps.history import History
from engine.data.steps.join import Join
from gui.session.predicting import (
    ChosenFile,
    OwnRows,
    PredictionController,
    PredictionRequest,
    PredictionState,
    RowSource,
    SelectedResult,
)
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import DATA_FILES, ask_folder, ask_open, file_filter, tell
from gui.widgets.band import Band, Links

_MOST_SHEETS = 30
_MOST_MATCHES = 50
_TALLEST = 96
_EVERYONE = "everyone in the log"


class Choices:
    def __init__(
        self,
        page: QWidget,
        session: Session,
        predictor: PredictionController,
        purpose: str = "to predict",
    ) -> None:
        self._page, self._purpose = page, purpose
        self._session = session
        self._predictor = predictor
        self.model = parts.Picker(
            "Model",
            "The classifier that makes the list and the report, or a saved model.",
            self._choose_model,
            20,
        )
        self.menu = QMenu(page)
        self.menu.aboutToShow.connect(self._list_rows)
        self.rows = parts.menu_button("", self.menu, "The rows to predict.")
        self._ask_model = parts.button("Open a saved model…", self.ask_model, look="primary")
        self._ask_rows = parts.button(f"Choose a file {purpose}…", self.ask_rows, look="primary")
        self._paste = parts.button("Or paste rows, with their headings", self.paste, look="link")
        self.start = parts.column(self._ask_model, self._ask_rows, self._paste)
        self.controls = parts.label("For"), self.rows, parts.label("by"), self.model
        self.has_chosen_rows = False  # Here, since its page last looked.

    def _use_rows(self, rows: RowSource) -> None:
        self._predictor.use_rows(rows)
        self.has_chosen_rows = True

    def say_obstacle(self, band: Band) -> bool:
        """Say what keeps the model from its answer, if anything does."""
        predictor, say = self._predictor, band.say
        answer, request = predictor.answer, predictor.request
        sheets: Links = (
            {"Choose another sheet": self.rows.showMenu} if self.has_other_sheets else {}
        )
        if request.model is None:
            text = "Run to compare classifiers, or open a model that was saved."
            say("A model is needed.", text)
        elif predictor.prediction or (request.rows is None and predictor.saved is None):
            return False
        elif predictor.is_busy:
            say("Fitting on all rows…" if predictor.is_fitting else "Predicting…")
        elif not predictor.is_answered:
            say("Stopped.", "", "caution", {"Try again": predictor.try_again})
        elif answer.error:
            say("That did not work.", answer.error, "caution", sheets)
        elif answer.unjoined:
            join = answer.unjoined[0]
            name, noun = words.quoted(join.table.name), table_noun(join)
            text = f"The model looks columns up in a table like {name}."
            if isinstance(join, History):
                text = f"The model sums up each row's history from a log like {name}."
            links: Links = {f"Choose that {noun}…": partial(self.ask_table, join)}
            say(f"A {noun} is needed too.", text, "caution", links, urges=True)
        elif answer.missing:
            names = words.named(words.clipped(name, 50) for name in answer.missing)
            text = f"The model needs {names}, which these rows lack. Say below where to find it."
            say("A column is missing.", text, "caution", sheets)
        else:
            return False
        return True

    def refresh(self) -> None:
        request = self._predictor.request
        options: dict[str | Path | None, str] = dict(self._session.results.names().items())
        last = Path(preferences.recall("model") or "")
        for path in (
            last,
            *([request.model.path] if isinstance(request.model, ChosenFile) else []),
        ):
            if path.is_file():
                options[path] = f"Saved: {path.stem}"
        options[None] = "Open a saved model…"
        current: str | Path = ""
        if model := request.model:
            current = model.path if isinstance(model, ChosenFile) else model.result.key
        self.model.setPlaceholderText("Choose a model")
        self.model.offer(options, current)
        self.rows.setText(parts.literal(words.clipped(_rows_name(request), 28)))
        self._ask_model.setVisible(request.model is None)
        for button in (self._ask_rows, self._paste):
            button.setVisible(request.model is not None)

    def _choose_model(self, choice: str | Path | None) -> None:
        if choice is None:
            self.ask_model()
        elif isinstance(choice, Path):
            self._predictor.use_model(choice)
        else:
            self._session.results.select(choice)
            self._predictor.use_model(None)

    def ask_model(self) -> None:
        models = file_filter("Foldwise models", [MODEL_SUFFIX])
        if path := ask_open(self._page, "Open a model", models):
            self._predictor.use_model(path)
        self.refresh()

    def ask_rows(self) -> None:
        if path := ask_open(self._page, f"Choose the rows {self._purpose}", DATA_FILES):
            self._use_rows(ChosenFile.at(path))

    def ask_folder(self) -> None:
        if path := ask_folder(self._page, "Choose a folder of rows to predict"):
            self._use_rows(ChosenFile.at(path))

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if "\n" in text.strip():
            self._use_rows(text)
        else:
            tell(self._page, "Copy the rows in your spreadsheet first, with their headings.")

    def ask_table(self, join: Join) -> None:
        title = f"Choose a {table_noun(join)} like {join.table.name}"
        if path := ask_open(self._page, title, DATA_FILES):
            self._predictor.use_table(join, path)

    @property
    def unlabelled(self) -> str:
        """The name of the open dataset's own rows to predict, if it has any."""
        checked = self._session.checked
        if checked and checked.problem.cut_offs:
            return _EVERYONE
        count = len(checked.problem.unlabelled) if checked else 0
        return f"the {words.counted(count, 'row')} with no outcome" if count else ""

    def use_unlabelled(self) -> None:
        self._predictor.use_rows(OwnRows())

    def _list_rows(self) -> None:
        menu, predictor = self.menu, self._predictor
        menu.clear()
        menu.addAction("A file…", self.ask_rows)
        menu.addAction("A folder of files…", self.ask_folder)
        menu.addAction("Rows on the clipboard", self.paste)
        if self.unlabelled:
            menu.addAction(self.unlabelled.capitalize(), self.use_unlabelled)
        if isinstance(predictor.request.model, SelectedResult) and not _has_log(predictor.request):
            menu.addAction("The rows that were learned from", lambda: predictor.use_rows(None))
        menu.addSeparator()
        for file in self._other_sheets()[:_MOST_SHEETS]:
            name = f"Sheet {words.quoted(file.sheet)} of {words.clipped(file.path.name, 40)}"
            menu.addAction(parts.literal(name), partial(self._use_rows, file))
        model = predictor.answer.model
        for join in model.joins if model else ():
            name = parts.literal(f"Another {table_noun(join)} for {words.quoted(join.table.name)}…")
            menu.addAction(name, partial(self.ask_table, join))

    def _other_sheets(self) -> list[ChosenFile]:
        """Return those of the workbook being predicted, or else of the one learned from."""
        answer, project = self._predictor.answer, self._session.project
        if isinstance(answer.request.rows, ChosenFile) and answer.sheets:
            path, sheets = answer.request.rows.path, answer.sheets
            used = answer.dataset.used.sheet if answer.dataset else None
        elif project.source and Path(project.source).exists():
            path, sheets, used = (
                Path(project.source),
                project.dataset.sheets,
                project.dataset.used.sheet,
            )
        else:
            return []
        return [ChosenFile.at(path, sheet) for sheet in sheets if sheet != used]

    @property
    def has_other_sheets(self) -> bool:
        return len(self._predictor.answer.sheets) > 1


def table_noun(join: Join) -> str:
    return "log" if isinstance(join, History) else "table"


def _has_log(request: PredictionRequest) -> bool:
    return bool(request.problem and request.problem.cut_offs)


def _rows_name(request: PredictionRequest) -> str:
    rows = request.rows
    if isinstance(rows, ChosenFile):
        return f"{rows.path.name}: {rows.sheet}" if rows.sheet else rows.path.name
    if isinstance(rows, Attachment):
        return rows.name
    if isinstance(rows, OwnRows):
        return _EVERYONE.capitalize() if _has_log(request) else "Rows with no outcome"
    if rows is not None:
        return "Pasted rows"
    return (
        "The rows learned from" if isinstance(request.model, SelectedResult) else "Rows to predict"
    )


class Matches(QScrollArea):
    def __init__(self, predictor: PredictionController) -> None:
        super().__init__(widgetResizable=True)
        self._predictor = predictor
        self._shown: PredictionState | None = None
        self.pickers: dict[str, parts.Picker] = {}
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.hide()

    def offer(self, answer: PredictionState | None) -> None:
        if answer is self._shown:
            return
        self._shown = answer
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        self.pickers = {}
        if answer:
            self._fill(form, answer)
        if old := self.takeWidget():
            old.deleteLater()  # Later: one of its pickers may be what called this.
        self.setWidget(holder := parts.holder(form))
        holder.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        tallest = _TALLEST if answer and answer.prediction else 4 * _TALLEST
        self.setFixedHeight(min(tallest, form.sizeHint().height() + 2))
        self.setVisible(bool(self.pickers))

    def _fill(self, form: QFormLayout, answer: PredictionState) -> None:
        if answer.model is None or answer.dataset is None:
            return
        columns = {column.name: column.name for column in answer.dataset.columns}
        renamed = answer.request.renamed
        for name in sorted({*renamed, *answer.missing})[:_MOST_MATCHES]:
            picker = self._add(form, name, "The model's {} is", self._predictor.match_column)
            picker.offer(columns, renamed.get(name))
        classes: dict[str | None, str] = {None: "(not scored)"}
        classes.update((name, name) for name in answer.model.card.classes)
        labels = answer.prediction.labels if answer.prediction else {}
        for label in list(labels)[:_MOST_MATCHES]:
            picker = self._add(form, label, "The label {} means", self._predictor.match_class)
            picker.offer(classes, labels[label])

    def _add(
        self, form: QFormLayout, name: str, wording: str, match: Callable[[str, str], object]
    ) -> parts.Picker:
        text = wording.format(words.quoted(words.clipped(name, 50)))
        picker = self.pickers[name] = parts.Picker(text, "", partial(match, name), 28)
        form.addRow(parts.label(text), parts.row(picker, parts.STRETCH))
        return picker
