"""Asks what to compare: sets of columns, and the two results of the primary comparison."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QWidget,
)

from engine.common import words
from engine.common.errors import InputError
from engine.data.problem import Problem
from engine.data.selection import ColumnSet
from engine.validation.edits import (
    MOST_SETS,
    last_against_first,
    simplest_choice,
    suggested_names,
    with_column_sets,
)
from engine.validation.plan import Plan
from engine.validation.run import choice_name
from gui.widgets import parts
from gui.widgets.asking import Dialog

_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class SetCard(QFrame):
    """One set: its name, and a tick for each column."""

    def __init__(
        self,
        names: list[str],
        usual: set[str],
        own: ColumnSet,
        remove: Callable[["SetCard"], object],
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumWidth(200)
        self.name = QLineEdit(own.name, maxLength=60)
        self.name.setAccessibleName("Name of the set")
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Columns of the set")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items = {name: QListWidgetItem(name, self.list) for name in names}
        self._tick_only(set(own.columns))
        links = parts.row(
            parts.button(
                "All", lambda: self._tick_only(usual), "Every column that is in use.", "link"
            ),
            parts.button("None", lambda: self._tick_only(set()), look="link"),
            parts.STRETCH,
            parts.button("Remove", lambda: remove(self), look="link"),
        )
        self.setLayout(parts.column(self.name, self.list, links, margin=6))

    def _tick_only(self, names: set[str]) -> None:
        for name, item in self.items.items():
            item.setCheckState(_TICKS[name in names])

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name, item in self.items.items() if item.checkState() == _TICKS[True])


class ColumnSetsDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan, problem: Problem) -> None:
        super().__init__(parent, "Column sets", "reference/scores#added-value", (700, 540))
        self._plan = plan
        self._names = [column.name for column in problem.columns if not column.is_list]
        self._usual = {column.name for column in problem.inputs}
        self.cards: list[SetCard] = []
        self._row = parts.row(spacing=8)
        self._soon = QTimer(self, singleShot=True)  # One answer to many ticks at once.
        self._soon.timeout.connect(self._refresh)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(parts.holder(self._row, "ground"))
        self.search = parts.search_box("Find a column", self._filter)
        self._add_button = parts.button("&Add a set", self._add_another)
        self.primary = QCheckBox()
        self.primary.setToolTip(
            parts.tip("It is tested without the penalty for all the other pairs.")
        )
        self.primary.setChecked(plan.primary in (None, last_against_first(plan)))
        self.trouble = parts.label(look="muted", wrap=True)
        about = (
            "Every classifier runs on each set, on the same folds, and the verdict says what the "
            "extra columns add. Tick what is already known in the first set; the later sets "
            "follow it. Then tick what is new."
        )
        self.arrange(
            parts.label(about, wrap=True),
            parts.row(self.search, self._add_button),
            scroller,
            self.primary,
            self.trouble,
            accept="OK",
        )
        for each in plan.selection.column_sets or [ColumnSet("", ())] * 2:
            self._add(each)
        self._refresh()

    def _add(self, own: ColumnSet) -> None:
        card = SetCard(self._names, self._usual, own, self._remove)
        card.list.itemChanged.connect(lambda item: self._ticked(card, item))
        card.name.textChanged.connect(lambda _: self._soon.start(0))
        self.cards.append(card)
        self._row.addWidget(card)

    def _add_another(self) -> None:
        self._add(ColumnSet("", self.cards[0].columns if self.cards else ()))
        self._filter()
        self._refresh()

    def _remove(self, card: SetCard) -> None:
        self.cards.remove(card)
        card.deleteLater()
        self._refresh()

    def _ticked(self, card: SetCard, item: QListWidgetItem) -> None:
        if card is self.cards[0] and item.checkState() == _TICKS[True]:
            for later in self.cards[1:]:
                later.items[item.text()].setCheckState(_TICKS[True])
        self._soon.start(0)

    def _filter(self) -> None:
        wanted = self.search.text().casefold()
        for card in self.cards:
            for name, item in card.items.items():
                item.setHidden(wanted not in name.casefold())

    def _suggested_names(self) -> list[str]:
        return suggested_names([card.columns for card in self.cards])

    def applied_to(self, plan: Plan) -> Plan:
        """Raises InputError while the sets are not yet sound."""
        sets = [
            ColumnSet(card.name.text().strip() or name, card.columns)
            for card, name in zip(self.cards, self._suggested_names(), strict=True)
        ]
        made = with_column_sets(plan, sets)
        usual = last_against_first(made)
        if usual and self.primary.isChecked():
            return replace(made, primary=usual)
        return replace(made, primary=None) if made.primary == usual else made

    def _refresh(self) -> None:
        for card, name in zip(self.cards, self._suggested_names(), strict=True):
            card.name.setPlaceholderText(name)
        trouble = ""
        try:
            self.applied_to(self._plan)
        except InputError as error:
            trouble = str(error)
        self.accept_button.setEnabled(not trouble)
        self.trouble.setText(
            trouble if self.cards else "With no sets, all columns in use are learned from."
        )
        self._add_button.setEnabled(len(self.cards) < MOST_SETS)
        self.primary.setVisible(len(self.cards) > 1 and bool(self._plan.fitted_choices))
        if self._plan.fitted_choices:
            simplest = replace(simplest_choice(self._plan), column_set="")
            name = words.mid_sentence(choice_name(simplest, self._plan.classifiers))
            self.primary.setText(
                parts.literal(f"Primary comparison: the last set against the first, by {name}")
            )


class PrimaryDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan) -> None:
        super().__init__(parent, "Primary comparison", "reference/scores#added-value", (520, 200))
        names = {each.key: choice_name(each, plan.classifiers) for each in plan.fitted_choices}
        names |= {plan.score_key(each.column): each.column for each in plan.selection.scores}
        self.first = parts.Picker("The new one", "", lambda _: self._enable(), 30)
        self.second = parts.Picker("The one to beat", "", lambda _: self._enable(), 30)
        first, second = plan.primary or (None, None)
        self.first.offer(
            {None: "No primary comparison", **names}, first if first in names else None
        )
        self.second.offer(names, second if second in names else next(reversed(names), None))
        about = (
            "The one comparison that the study is about is tested without the penalty for all the "
            "other pairs. That is fair only if you chose it before seeing the results."
        )
        self.arrange(
            parts.label(about, wrap=True),
            self.first,
            parts.label("against"),
            self.second,
            accept="OK",
        )
        self._enable()

    def _enable(self) -> None:
        self.second.setEnabled(self.first.value is not None)
        self.accept_button.setEnabled(self.first.value != self.second.value)

    @property
    def primary(self) -> tuple[str, str] | None:
        return None if self.first.value is None else (self.first.value, self.second.value)
