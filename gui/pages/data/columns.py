"""The Columns tab: the list, the selected column's chart, and what can be done to it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLayout,
    QMenu,
    QSplitter,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.data.checks.finding import Severity
from engine.data.dataset import KINDS, Kind
from engine.data.problem import Problem
from engine.plotting.shapes import Profile
from engine.profiling.columns import ColumnFacts, columns_table
from engine.reporting.charts.columns import column_profile
from engine.validation.edits import with_columns_used, with_kind
from gui.dialogs.export import ExportDialog
from gui.dialogs.findings import remedy_links
from gui.dialogs.steps.asking import ask_step
from gui.pages.chart_frame import ChartFrame
from gui.session.state import Session
from gui.widgets import parts, theme
from gui.widgets.fitted import cut_after_word
from gui.widgets.tables import Index, Role, TableView, TickModel
from gui.widgets.tabs import View
from gui.worker import Task

_LANE = "column-chart"
_STEPS = {
    "rename": ("Rename…", "Give a column another name."),
    "recode": ("Merge values…", "Count several values as one, or give codes their labels."),
    "blank": ("Mark as blank…", "For a value such as 999 that means “not known”."),
    "where": ("Keep rows…", "Use only the rows with certain values."),
}


class _ColumnsModel(TickModel):
    listed: list[ColumnFacts]
    has_labels = False

    def facts_at(self, row: int) -> ColumnFacts:
        return self.listed[self.source_row(row)]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.isValid() and not self.facts_at(index.row()).can_be_input:
            return flags & ~Qt.ItemFlag.ItemIsUserCheckable
        return flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        facts = self.facts_at(index.row())
        if role == Role.CheckStateRole and not facts.can_be_input:
            return None
        if role == Role.ForegroundRole and not facts.is_used:
            return QColor(theme.colours().muted)
        if role == Role.AccessibleDescriptionRole:
            return facts.column.description
        if role == Role.ToolTipRole:
            return parts.tip(": ".join(filter(None, (facts.column.name, facts.column.description))))
        return super().data(index, role)


class _OnFirstLine(QStyledItemDelegate):
    """Keeps a cell, and so its tick, level with the name, where a label lies under that."""

    def _first_line(self, option: Any) -> QStyleOptionViewItem:
        line: Any = QStyleOptionViewItem(option)
        line.rect.setHeight(min(option.rect.height(), option.fontMetrics.height() + 7))
        return line

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.colours().selected))
        super().paint(painter, self._first_line(option), index)

    def editorEvent(self, event: Any, model: Any, option: Any, index: Index) -> bool:
        return super().editorEvent(event, model, self._first_line(option), index)


class _ColumnsTable(TableView):
    """Where columns have labels, each has its own on a second line, across the whole list."""

    rows: _ColumnsModel

    def measure(self) -> None:
        """Size the columns, so that the names take whatever the figures leave."""
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        lines = 2 if self.rows.has_labels else 1
        self.verticalHeader().setDefaultSectionSize(lines * metrics.height() + 7)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, widest in enumerate(("category", "<0.1%", "Signal ▼"), 1):
            self.setColumnWidth(column, metrics.horizontalAdvance(widest) + 20)

    def _share_width(self) -> None:
        pass

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.has_labels:
            return
        metrics, view = self.fontMetrics(), self.viewport()
        last = self.rowAt(view.height())
        with QPainter(view) as painter:
            painter.setPen(QColor(theme.colours().muted))
            for row in range(max(0, self.rowAt(0)), last + 1 or self.rows.rowCount()):
                label = " ".join(self.rows.facts_at(row).column.description.split())
                text = cut_after_word(
                    label, lambda part: metrics.horizontalAdvance(part) <= view.width() - 36
                )
                bottom = self.rowViewportPosition(row) + self.rowHeight(row)
                painter.drawText(30, bottom - 4 - metrics.descent(), text)


class ColumnList(QWidget):
    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._facts: list[ColumnFacts] = []
        self.search = parts.search_box("Find a column", self._list)
        self._model = _ColumnsModel(self._tick)
        self._model.listed = []
        self.table = _ColumnsTable("Columns", session.tasks, self._model, wraps=False)
        self.table.setItemDelegate(_OnFirstLine(self.table))
        self.table.selectionModel().selectionChanged.connect(self._note_selection)
        self.table.rearranged.connect(self._select_again)
        self.selected: list[ColumnFacts] = []  # The current one first.
        self.setLayout(parts.column(self.search, self.table))

    def show_facts(self, facts: list[ColumnFacts]) -> None:
        """List the columns. The selection stays with them, or moves to a new or renamed one."""
        old_names = {each.column.name for each in self._facts}
        names = {each.column.name for each in self.selected}
        added = [each for each in facts if each.column.name not in old_names]
        kept = [each for each in facts if each.column.name in names]
        usable = [each for each in facts if each.is_used and each.separation >= 0]
        best = sorted(usable, key=lambda each: -each.separation)[:1]
        self._facts = facts
        self._model.has_labels = any(each.column.description for each in facts)
        if old_names and len(added) == 1:
            self.selected = added
        else:
            self.selected = kept or best or facts[:1]
        self._list()

    def _list(self) -> None:
        model = self._model
        listed = [each for each in self._facts if each.matches(self.search.text())]
        shown = set(listed)
        self.selected = [each for each in self.selected if each in shown] or listed[:1]
        with QSignalBlocker(self.table.selectionModel()):
            model.listed = listed
            model.ticked = [each.is_used for each in listed]
            self.table.show_table(columns_table(listed), keep_sorting=True)
        self.picked.emit()

    def _select_again(self) -> None:
        model, wanted, selection = self._model, set(self.selected), QItemSelection()
        rows = [row for row in range(model.rowCount()) if model.facts_at(row) in wanted]
        for row in rows:
            selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
        selector, flag = self.table.selectionModel(), QItemSelectionModel.SelectionFlag
        with QSignalBlocker(selector):
            selector.select(selection, flag.ClearAndSelect)
            if rows and self.table.currentIndex().row() not in rows:
                selector.setCurrentIndex(model.index(rows[0], 0), flag.NoUpdate)
                self.table.scrollTo(model.index(rows[0], 0))

    def _note_selection(self) -> None:
        current = self.table.currentIndex().row()
        rows = sorted(self.table.selected_rows(), key=lambda row: row != current)
        self.selected = [self._model.facts_at(row) for row in rows]
        self.picked.emit()

    def _tick(self, row: int, used: bool) -> None:
        name = self._model.listed[row].column.name
        self._session.select(with_columns_used(self._session.plan.selection, [name], used))


class ColumnsTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.problem: Problem | None = None
        self.facts: list[ColumnFacts] = []
        self._drawn: object = None
        self.list = ColumnList(session)
        self.chart = ChartFrame(
            "The selected column", session.results, export=self.export, is_of_results=False
        )
        self.canvas = self.chart.canvas
        self.finding = parts.Notice("Finding about this column")
        self.one_class = parts.Picker("Class", "Whose rate is drawn.", lambda _: self.refresh())
        self._class_row = parts.holder(
            parts.row(parts.label("Rate of the class"), self.one_class, parts.STRETCH)
        )
        self._class_row.hide()
        side = parts.column(self.finding, self._class_row, self.chart, spacing=4)
        side.setStretch(2, 1)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(self.list)
        splitter.addWidget(parts.holder(side))
        splitter.setSizes([540, 460])
        layout = parts.column(splitter, self._buttons(), margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.list.picked.connect(self.refresh)

    def _buttons(self) -> QLayout:
        self.steps = {
            key: parts.button(text, partial(self._ask_step, key), meaning)
            for key, (text, meaning) in _STEPS.items()
        }
        self.use = parts.button("Leave out", self._toggle_use, "All the selected columns.")
        kinds = QMenu(self)
        self._kinds = {
            kind: kinds.addAction(kind.capitalize(), partial(self._set_kind, kind))
            for kind in KINDS
        }
        self.kind = parts.menu_button(
            "Kind", kinds, "Numbers have sizes, categories are names, and text is made of words."
        )
        buttons = (*self.steps.values(), self.kind, self.use)
        return parts.row(*buttons, parts.STRETCH, spacing=4)

    def clear(self) -> None:
        self.list.search.clear()
        self.show_facts(None, [])
        self.chart.show_chart(None)

    def show_facts(self, problem: Problem | None, facts: list[ColumnFacts]) -> None:
        self.problem = problem
        self.facts = facts
        self.list.show_facts(facts)

    @property
    def selected_names(self) -> list[str]:
        return [each.column.name for each in self.list.selected]

    @property
    def _inputs(self) -> list[ColumnFacts]:
        return [each for each in self.list.selected if each.can_be_input]

    def refresh(self) -> None:
        selected, inputs = self.list.selected, self._inputs
        for button in self.steps.values():
            button.setEnabled(bool(selected))
        self.kind.setEnabled(bool(inputs))
        self.use.setVisible(len(inputs) > 1)  # One column has its tick.
        self.use.setText("Use" if inputs and not any(f.is_used for f in inputs) else "Leave out")
        for kind, action in self._kinds.items():
            action.setCheckable(True)
            action.setChecked({each.column.kind for each in inputs} == {kind})
        self._show_finding(selected[0].column.name if selected else "")
        if selected:
            self._draw(selected[0])

    def _show_finding(self, name: str) -> None:
        standings = self._session.standings  # The Checks panel has the questions.
        findings = (*standings["mended"], *standings["information"])
        finding = next((each for each in findings if name in each.columns), None)
        if finding is None:
            self.finding.say("")
            return
        look = "caution" if finding.severity == Severity.WARNING else "good"
        self.finding.say(finding.seen, look, remedy_links(self, self._session, finding))
        self.finding.setToolTip(parts.tip(finding.message))

    def _draw(self, facts: ColumnFacts) -> None:
        reviewed = self._session.checked
        if reviewed is None or reviewed.problem is not self.problem:
            return
        classes, plan = reviewed.problem.classes, reviewed.plan
        chosen = plan.positive or self.one_class.value
        chosen = chosen if chosen in classes else classes[0]
        self.one_class.offer({name: name for name in classes}, chosen)
        self._class_row.setVisible(len(classes) > 2 and not facts.is_target)
        drawn = facts, chosen, plan.use_labels, plan.wording
        if drawn != self._drawn:
            self._drawn = drawn
            name, code = facts.column.name, classes.index(chosen)
            task = Task(lambda _: column_profile(reviewed, name, code), self._show_chart)
            self._session.tasks.start(_LANE, task)

    def _show_chart(self, chart: Profile) -> None:
        self.chart.show_chart(chart)
        self.canvas.setToolTip(parts.tip(chart.caption))

    def _ask_step(self, key: str) -> None:
        ask_step(self, self._session, key, self.selected_names)

    def _toggle_use(self) -> None:
        names = [each.column.name for each in self._inputs]
        used = not any(each.is_used for each in self._inputs)
        self._session.select(with_columns_used(self._session.plan.selection, names, used))

    def _set_kind(self, kind: Kind) -> None:
        names = [each.column.name for each in self._inputs]
        self._session.select(with_kind(self._session.plan.selection, names, kind))

    def export(self) -> None:
        if chart := self.canvas.chart:
            ExportDialog(self, self._session, {chart.title: chart}).open()
