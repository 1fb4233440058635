"""Where the user says which column, or which class, the model's own is."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QScrollArea

from engine.common import words
from gui.session.answering import PredictionState
from gui.session.predicting import PredictionController
from gui.widgets import parts

_MOST_MATCHES = 50
_TALLEST = 96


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
        tallest = _TALLEST if answer and answer.applied else 4 * _TALLEST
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
        labels = answer.applied.labels if answer.applied else {}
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
