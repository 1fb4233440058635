"""The four figures that say what acting is worth, beside the chart that follows from them."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QStackedWidget, QWidget

from engine.prediction.ranking import RankedList
from gui.dialogs.export import export_numbers
from gui.pages.chart_frame import ChartFrame
from gui.session.ranking import RankingController
from gui.session.state import Session
from gui.widgets import parts

_FORM_WIDTH = 404
_HEIGHT = 250
_LARGEST = 1e9


class ProfitPanel(QWidget):
    budget_set = Signal()

    def __init__(self, session: Session, ranking: RankingController) -> None:
        super().__init__()
        self._session = session
        self._ranking = ranking
        self._drawn: object = None
        self._rows = 1
        self._make_fields()
        self.reading = parts.label(wrap=True)
        self.basis = parts.label(look="muted", wrap=True)
        numbers = parts.button("Numbers…", self._export_numbers, "Export them as a table.", "link")
        self.chart = ChartFrame("Expected gain", session.results, numbers)
        self.canvas = self.chart.canvas
        self.error = parts.label(look="muted", wrap=True)
        self.error.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.error)
        self._stack.addWidget(self.chart)
        head = parts.label("Acting on the list", "heading")
        side = parts.holder(
            parts.column(head, self._form(), self.reading, self.basis, parts.STRETCH, spacing=5)
        )
        side.setFixedWidth(_FORM_WIDTH)
        self.setLayout(parts.row(side, self._stack, spacing=14))
        self.setMinimumHeight(_HEIGHT - 40)

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), _HEIGHT)

    def hasHeightForWidth(self) -> bool:
        return False  # Or its wrapped text would set its height, and not its chart.

    def _make_fields(self) -> None:
        self.case_class = parts.Picker(
            "We look for", "The class that the list is ranked by.", self._ranking.rank_by
        )
        self.budget = parts.spin(
            "We can act on", "From the top of the list.", (1, _LARGEST), self._set_budget
        )
        self.unit = parts.Picker("Counted in", "", self._set_unit, 6)
        self.cost = self._amount("Each action costs", "Whether or not it works.", "action_cost")
        self.value = self._amount(
            "A success is worth", "What is saved or earned when acting works.", "case_value"
        )
        self.value_column = parts.Picker(
            "Worth taken from",
            "One amount for every case, or each row's own from a column, which then ranks the "
            "list by chance × value. A blank there counts as the column's median.",
            lambda name: self._change(value_column=name),
            width=6,
        )
        self.success = parts.spin(
            "Acting works",
            "Of those who are reached, how many does acting win over? Leave out any who would have "
            "done so anyway. It is your own estimate: the data cannot tell it.",
            (0, 100),
            lambda percent: self._change(success=percent / 100),
            decimals=1,
            suffix="%",
        )
        for box in (self.budget, self.cost, self.value, self.success):
            box.setFixedWidth(108)
            box.setGroupSeparatorShown(True)
            box.setKeyboardTracking(True)  # So that no export can miss a figure just typed.

    def _amount(self, name: str, meaning: str, field: str) -> QDoubleSpinBox:
        box = parts.spin(name, meaning, (0, _LARGEST), lambda v: self._change(**{field: v}), 2)
        box.setPrefix(self._session.project.cost_benefit.money.before)
        box.setSuffix(self._session.project.cost_benefit.money.after)
        return box

    def _form(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(5)
        self._class_label = parts.label("We look for")
        grid.addWidget(self._class_label, 0, 0)
        grid.addWidget(self.case_class, 0, 1, 1, 2)
        lines = (
            (self.budget, self.unit),
            (self.cost, None),
            (self.value, self.value_column),
            (self.success, parts.label("of the time")),
        )
        for row, (box, after) in enumerate(lines, 1):
            grid.addWidget(label := parts.label(box.accessibleName()), row, 0)
            label.setMinimumWidth(label.sizeHint().width())
            grid.addWidget(box, row, 1)
            if after:
                grid.addWidget(after, row, 2)
        grid.setColumnStretch(2, 1)
        return grid

    def _change(self, **changes: object) -> None:
        project = self._session.project
        amounts = replace(project.cost_benefit, **changes)  # type: ignore[arg-type]
        self._session.update(replace(project, cost_benefit=amounts))

    def _set_budget(self, value: int) -> None:
        if self.unit.value == "share":
            self._change(budget=None, share=value / 100)
        else:
            self._change(budget=value)
        self.budget_set.emit()

    def _set_unit(self, unit: str) -> None:
        acted = self._session.project.cost_benefit.acted(self._rows)
        if unit == "rows":
            self._change(budget=acted)
        else:
            self._change(budget=None, share=max(1, round(100 * acted / self._rows)) / 100)

    def refresh(self) -> None:
        ranked, profit = self._ranking.ranked, self._ranking.profit
        if ranked is None:
            return
        self._show_amounts(ranked.ranked_list)
        self.reading.setText(profit.reading if profit else "")
        self.basis.setText(profit.basis if profit else "")
        self.error.setText(ranked.error)
        self._stack.setCurrentWidget(self.chart if profit else self.error)
        if profit and self._drawn != profit:
            self._drawn = profit
            self.chart.show_chart(profit.chart())

    def _show_amounts(self, ranked_list: RankedList) -> None:
        cost_benefit = self._session.project.cost_benefit
        self._rows = max(1, len(ranked_list))
        classes: dict[str | None, str] = {None: "(rank by any class)"}
        wording = ranked_list.wording
        classes.update((name, wording.label(name)) for name in ranked_list.classes)
        self.case_class.offer(
            classes, None if ranked_list.code is None else ranked_list.classes[ranked_list.code]
        )
        for widget in (self._class_label, self.case_class):
            widget.setVisible(len(ranked_list.classes) > 2)
        # Until the user has a say, the usual share is shown in rows, which is how most will count.
        by_share = cost_benefit.budget is None and (
            self.unit.value == "share" or cost_benefit.has_own_share
        )
        units = {"rows": wording.rows, "share": "% of the list"}
        self.unit.offer(units, "share" if by_share else "rows")
        most = 100 if by_share else int(_LARGEST)
        if self.budget.maximum() != most:
            with QSignalBlocker(self.budget):
                self.budget.setMaximum(most)
        budget = cost_benefit.budget or cost_benefit.acted(self._rows)
        names = [
            each.name
            for each in (*ranked_list.dataset.columns, *ranked_list.inputs)
            if each.kind == "number"
        ]
        columns: dict[str | None, str] = {None: "for all"}
        columns.update((name, name) for name in (*names, cost_benefit.value_column) if name)
        self.value_column.offer(columns, cost_benefit.value_column)
        self.value.setEnabled(cost_benefit.value_column is None)
        for box, value in (
            (self.budget, round(100 * cost_benefit.share) if by_share else budget),
            (self.cost, cost_benefit.action_cost),
            (self.value, cost_benefit.case_value),
            (self.success, 100 * cost_benefit.success),
        ):
            # Setting it again would wipe what is being typed.
            if not math.isclose(box.value(), value):
                parts.show_value(box, value)

    def _export_numbers(self) -> None:
        if profit := self._ranking.profit:
            export_numbers(self, self._session.results, profit.table(every=True))
