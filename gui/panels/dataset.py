"""Panel 1: the dataset, what is to be predicted, and the user's words for it."""

from collections.abc import Callable

from engine.common import words
from engine.common.class_words import labels
from engine.data.dataset import Dataset
from engine.validation.edits import with_target
from gui.panels.panel import Panel
from gui.session.state import CHECK, Session
from gui.widgets import parts
from gui.widgets.fitted import FittedText


class DatasetPanel(Panel):
    def __init__(
        self, session: Session, open_file: Callable[[], object], refresh: Callable[[], object]
    ) -> None:
        super().__init__("1  Dataset", "your-file")
        self._session = session
        self.name = FittedText(1)
        self.summary = FittedText(1, "muted")
        self.target = parts.Picker(
            "Column to predict",
            "The target: the column whose class the classifiers learn to tell.",
            lambda name: session.edit(with_target(session.plan, name)),
            6,
        )
        self.positive = parts.Picker(
            "Class to find",
            "The positive class: the one that chances, the list and the threshold are about.",
            lambda name: session.edit(session.plan.with_positive(name)),
            6,
        )
        self._form = parts.form(("&Predict", self.target), ("Fin&d", self.positive))
        self.refresh = parts.button(
            "Refresh", refresh, "Read the data again, and repeat everything for the new month."
        )
        self.wording = parts.button(
            "Name the rows and classes…",
            self.ask_wording,
            "Such as “customers who left”, for every sentence, chart and slide.",
            "link",
        )
        self.body.addLayout(parts.column(self.name, self.summary, spacing=0))
        self.body.addLayout(parts.row(parts.button("&Open…", open_file), self.refresh))
        self.body.addLayout(self._form)
        self.body.addWidget(self.wording)
        session.changed.connect(self._refresh)
        self._listed: Dataset | None = None
        self._names: dict[str, str] = {}
        self._refresh()

    def ask_wording(self) -> None:
        from gui.dialogs.wording import WordingDialog

        session = self._session
        if session.checked:
            dialog = WordingDialog(self, session.checked)
            dialog.ask(lambda: session.edit(dialog.applied_to(session.plan)))

    def _list_columns(self, dataset: Dataset | None) -> None:
        if dataset is not self._listed:
            self._listed = dataset
            self._names = {each.name: each.name for each in dataset.columns} if dataset else {}

    def _summary(self) -> str:
        session = self._session
        if session.no_target:
            return f"{words.counted(len(session.no_target.table), 'row')}, no outcome yet"
        if session.tasks.busy(CHECK):
            return "Checking…"
        if checked := session.checked:
            if checked.problem.cut_offs and checked.folds and checked.folds.groups is not None:
                return checked.wording.counted(int(checked.folds.groups.max()) + 1)
            count = checked.wording.counted(len(checked.problem))
            is_filtered = any(e.step.is_filter and e.changed for e in checked.problem.outcomes)
            return f"{count} (filtered)" if is_filtered else count
        return "" if session.dataset is None else "Choose a column to predict"

    def _refresh(self) -> None:
        session, dataset, checked = self._session, self._session.dataset, self._session.checked
        name = words.clipped(dataset.name, 28) if dataset else "No file is open"
        self.name.setText(name)
        self.name.setToolTip(parts.tip(dataset.name if dataset else ""))
        self.summary.setText(self._summary())
        self.summary.setVisible(dataset is not None)
        self.refresh.setVisible(bool(dataset and session.project.source))
        self.wording.setVisible(checked is not None)
        self._list_columns(session.table)
        target = session.plan.selection.target
        self.target.offer(self._names, target)
        self._form.setRowVisible(self.target, dataset is not None)
        self._form.setRowVisible(self.positive, bool(checked and len(checked.problem.classes) == 2))
        if checked and len(checked.problem.classes) == 2:
            classes = checked.problem.classes
            names = {  # The file's own value stays in sight, so that a wrong guess shows.
                name: label if label.casefold() == name.casefold() else f"{label} ({name})"
                for name, label in zip(classes, labels(checked.wording, classes), strict=True)
            }
            self.positive.offer(names, session.plan.positive)
        predicting = f"Predicting {words.clipped(target, 18)}" if target else ""
        self.line.setText("\n".join(filter(None, [name, self.summary.text(), predicting])))
