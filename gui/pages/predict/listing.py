"""The predicted rows, and what had to be matched to predict them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QScrollArea, QStackedWidget

from engine.common import words
from engine.common.table import Table
from gui.dialogs.saving import export_rows
from gui.pages.predict.saving import save_model
from gui.results.exporting import with_results
from gui.session.predicting import Answer, Predictor
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView
from gui.widgets.tabs import View

_MOST_MATCHES = 50


class ListTab(View):
    def __init__(self, session: Session, predictor: Predictor, start: parts.Item) -> None:
        """`start` is on show until there are predictions."""
        super().__init__()
        self._session = session
        self._predictor = predictor
        self._shown: Answer | None = None
        self.pickers: dict[str, parts.Picker] = {}
        self.table = TableView("Predictions", session.tasks)
        self._stack = QStackedWidget()
        middle = parts.row(parts.STRETCH, start, parts.STRETCH)
        self._stack.addWidget(parts.holder(parts.column(parts.STRETCH, middle, parts.STRETCH)))
        self._stack.addWidget(self.table)
        self._matches = QScrollArea(widgetResizable=True)
        self._matches.setFrameShape(QScrollArea.Shape.NoFrame)
        self.about = parts.label(look="muted", wrap=True)
        self.save = parts.button(
            "Save the model…", lambda: save_model(self, session), "To use it another day."
        )
        self.export_list = parts.button("Export the &list…", self.export)
        foot = parts.row(self.about, self.save, self.export_list)
        foot.setStretch(0, 1)
        layout = parts.column(self._matches, self._stack, foot, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        predictor = self._predictor
        answer = predictor.answer if predictor.is_answered else None
        applied = answer.applied if answer else None
        self.save.setVisible(predictor.saved is None and self._session.results.verdict is not None)
        self.export_list.setEnabled(applied is not None)
        self._stack.setCurrentIndex(1 if applied or predictor.is_busy else 0)
        self.about.setText(
            words.clipped(answer.model.summary, 240) if answer and answer.model else ""
        )
        if answer is self._shown and answer is not None:
            return
        self._shown = answer
        table = Table("", ())
        if applied:
            whole, added = applied.predictions.table(), 1 + len(applied.predictions.card.classes)
            table = Table(whole.title, [*whole.fields[-added:], *whole.fields[:-added]])
        self.table.show_table(table)
        self._offer_matches(answer or Answer())

    def _offer_matches(self, answer: Answer) -> None:
        form = QFormLayout()
        self.pickers = {}
        if answer.model and answer.dataset:
            columns = {column.name: column.name for column in answer.dataset.columns}
            renamed = answer.request.renamed
            for name in sorted([*renamed, *answer.missing])[:_MOST_MATCHES]:
                picker = self._add(form, name, "The model's {} is", self._predictor.match_column)
                picker.offer(columns, renamed.get(name))
            classes: dict[str | None, str] = {None: "(not scored)"}
            classes.update((name, name) for name in answer.model.card.classes)
            labels = answer.applied.labels if answer.applied else {}
            for label in list(labels)[:_MOST_MATCHES]:
                picker = self._add(form, label, "The label {} means", self._predictor.match_class)
                picker.offer(classes, labels[label])
        if old := self._matches.takeWidget():
            old.deleteLater()  # Later: one of its pickers may be what called this.
        self._matches.setWidget(holder := parts.holder(form))
        holder.setAutoFillBackground(False)
        self._matches.viewport().setAutoFillBackground(False)
        self._matches.setFixedHeight(min(130, form.sizeHint().height() + 2))
        self._matches.setVisible(bool(self.pickers))

    def _add(
        self, form: QFormLayout, name: str, wording: str, match: Callable[[str, str], object]
    ) -> parts.Picker:
        text = wording.format(words.quoted(words.clipped(name, 50)))
        picker = self.pickers[name] = parts.Picker(text, "", partial(match, name), 28)
        form.addRow(parts.label(text), parts.row(picker, parts.STRETCH))
        return picker

    def export(self) -> None:
        applied = self._shown.applied if self._shown else None
        if applied is None:
            return
        write = partial(export_rows, self, self._session, applied.predictions.table())
        if self._predictor.saved:
            write()
        else:
            with_results(self, self._session, lambda _: write())
