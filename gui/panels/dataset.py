"""Panel 1: the dataset, its target, and the most severe Finding."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QSizePolicy

from engine.common import words
from engine.data.checks.finding import Severity
from engine.data.dataset import Dataset
from engine.profiling import overview
from engine.profiling.cases import class_names
from engine.validation.edits import with_target
from gui.dialogs.findings import FindingsDialog, in_brief, is_question, remedy_links
from gui.session.state import CHECK, Session
from gui.widgets import parts


class DatasetPanel(parts.Card):
    def __init__(self, session: Session, open_file: Callable[[], object]) -> None:
        super().__init__("1  Dataset", "data")
        self._session = session
        self.name = parts.label(look="heading")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary = parts.label(wrap=True)
        self.target = parts.Picker(
            "Column to predict",
            "The target: the column whose class the classifiers learn to tell.",
            lambda name: session.edit(with_target(session.plan, name)),
        )
        self.positive = parts.Picker(
            "Class to detect",
            "The positive class: the one that sensitivity, precision and the threshold are about.",
            lambda name: session.edit(session.plan.with_positive(name)),
        )
        self._form = QFormLayout()
        self._form.setVerticalSpacing(5)
        self._form.addRow("Column to &predict", self.target)
        self._form.addRow("Class to &detect", self.positive)
        self.finding = parts.Notice("Finding")
        top = parts.row(self.name, parts.button("&Open…", open_file))
        top.setStretch(0, 1)
        self.body.addLayout(top)
        self.body.addWidget(self.summary)
        self.body.addLayout(self._form)
        self.body.addWidget(self.finding)
        session.changed.connect(self._refresh)
        self._listed: Dataset | None = None
        self._names: dict[str, str] = {}
        self._refresh()

    def _list_columns(self, dataset: Dataset | None) -> None:
        if dataset is not self._listed:
            self._listed = dataset
            self._names = {each.name: each.name for each in dataset.columns} if dataset else {}

    def _refresh(self) -> None:
        session, dataset = self._session, self._session.dataset
        problem = session.checked.problem if session.checked else None
        name = dataset.name if dataset else "No file is open"
        self.name.setText(
            self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 220)
        )
        self.name.setToolTip(parts.tip(name))
        summary = (
            "Open a spreadsheet to begin." if dataset is None else "Choose a column with classes."
        )
        if session.no_target:
            summary = f"{words.counted(len(session.no_target.table), 'row')} · no outcome yet"
        elif session.tasks.busy(CHECK):
            summary = "Checking…"
        elif problem:
            summary = overview.summary(problem)
            if len(problem.classes) > 2:
                summary += f" · {len(problem.classes)} classes"
        self.summary.setText(summary)
        self._list_columns(session.table)
        self.target.offer(self._names, session.plan.selection.target)
        self.target.setEnabled(dataset is not None)
        two = problem is not None and len(problem.classes) == 2
        self._form.setRowVisible(self.positive, two)
        if problem and two:
            classes = zip(
                problem.classes, class_names(problem), problem.sample.class_shares, strict=True
            )
            shares = {key: f"{name} ({words.percent(share)})" for key, name, share in classes}
            self.positive.offer(shares, session.plan.positive)
        self._show_finding()

    def _show_finding(self) -> None:
        session = self._session
        findings = session.findings
        undo: dict[str, Callable[[], object]] = (
            {"Undo": session.undo} if session.last_remedy else {}
        )
        if session.no_target:  # The Data page makes the offer, beside the rows.
            self.finding.say("")
        elif undo and not (findings and findings[0].severity == Severity.WARNING):
            rest = {words.counted(len(findings), "finding"): self.show_findings} if findings else {}
            self.finding.say(f"Done: {session.last_remedy}.", "good", undo | rest)
        elif findings:
            first, more = findings[0], len(findings) - 1
            offers = remedy_links(self, session, first)
            if not is_question(first):
                offers = dict(list(offers.items())[:1])
            details = f"{more} more" if more else "Details"
            look = "caution" if first.severity and not first.leaves_out else "good"
            links = offers | {details: self.show_findings} | undo
            self.finding.say(in_brief(first), look, links, "Done. Next: " if undo else "")
            self.finding.setToolTip(parts.tip(first.why))
        else:
            self.finding.say("")

    def show_findings(self) -> None:
        FindingsDialog(self, self._session).open()
