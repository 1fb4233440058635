"""The forms that rename columns, mark values as blank, and cut a number into bands."""

from collections import Counter

from engine.common import words
from engine.data.names import natural_order, tidy
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.rename import Rename
from engine.data.target import parse_cuts, suggested_cut
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, in_background, labelled
from gui.dialogs.steps.lists import NamingTable, TickList, counted_value
from gui.widgets import parts
from gui.worker import Task

_MOST_LISTED = 2000  # Of a wider table's columns, only those that are selected.
_FEW_VALUES = 15
_MOST_VALUES = 1000


def _listed(subject: FormContext) -> list[str]:
    names = subject.names()
    if len(names) <= _MOST_LISTED:
        return names
    return list(subject.selected or names)[:_MOST_LISTED]


class RenameForm(StepForm[Rename]):
    dialog_size = (680, 620)
    stretch = 3

    def __init__(self, subject: FormContext, editing: Rename | None = None) -> None:
        super().__init__(subject, editing)
        typed = {}
        self._names = _listed(subject)
        if editing:
            self._names = [subject.column(editing.column).name]
            typed = {self._names[0]: editing.name}
        self.table = NamingTable("New names", ["Column", "First values", "New name"])
        self.table.fill([(name, self._sample(name), typed.get(name, "")) for name in self._names])
        self.table.itemChanged.connect(self.changed)
        self.setLayout(parts.column(parts.holder(parts.column(self.table, margin=4), "card")))

    def _sample(self, name: str) -> str:
        column = self.subject.stage.column(name)
        return ", ".join(column.text(row)[:40] for row in range(min(3, len(column.values))))

    def start(self) -> None:
        self.table.setFocus()
        self.table.go_to(self._names.index(self.subject.first_of(self._names) or self._names[0]))

    def steps(self) -> tuple[Step, ...]:
        pairs = zip(self._names, self.table.typed(), strict=True)
        steps = tuple(Rename(old, new) for old, new in pairs if new and new != old)
        if not steps:
            raise Unfinished("Type a new name and press Enter, or paste a list of names.")
        return steps


class BlankForm(StepForm[Blank]):
    dialog_size = (680, 600)
    stretch = 3

    def __init__(self, subject: FormContext, editing: Blank | None = None) -> None:
        super().__init__(subject, editing)
        self._first = editing.values if editing else ()
        self._counts: dict[str, dict[str, int]] = {}
        self.columns = TickList("Columns")
        self.columns.offer({name: name for name in _listed(subject)}, subject.selected)
        self.columns.itemChanged.connect(self._count)
        self.values = TickList("Values that mean not known")
        self.values.itemChanged.connect(self.changed)
        self.others = self.line("Other values", hint="Or type them, such as  999; refused")
        left = parts.column(parts.label("In these columns"), _card(self.columns))
        right = parts.column(
            parts.label("these values mean “not known”"), _card(self.values), self.others
        )
        self.setLayout(parts.row(left, right, spacing=12))
        self._count()

    def _count(self) -> None:
        names = self.columns.ticked()

        def show(counts: list[dict[str, int]]) -> None:
            self._counts = dict(zip(names, counts, strict=True))
            self._show_values()

        columns = list(map(self.subject.stage.column, names))
        task = Task(lambda _: list(map(self.subject.counts, columns)), show)
        in_background(self, self.subject, task)

    def _show_values(self) -> None:
        ticked = [*self._first, *self.values.ticked()]
        self._first = ()
        total: Counter[str] = Counter()
        for counts in self._counts.values():
            total.update(counts)
        values = sorted({*filter(None, total), *ticked}, key=natural_order)
        if len(values) > _FEW_VALUES:  # A code for "not known" is extreme, or else common.
            commonest = (value for value, _ in total.most_common(_MOST_VALUES) if value)
            values = list(dict.fromkeys([values[0], values[-1], *ticked, *commonest]))
        self.values.offer({value: counted_value(value, total[value]) for value in values}, ticked)
        self.changed.emit()

    def steps(self) -> tuple[Step, ...]:
        typed = filter(None, map(tidy, self.others.text().split(";")))
        values = tuple(dict.fromkeys([*self.values.ticked(), *typed]))
        if not (values and self.columns.ticked()):
            raise Unfinished("Tick the columns, then each value that stands for a missing one.")
        return tuple(Blank(name, values) for name in self.columns.ticked())


def _card(ticks: TickList) -> parts.Item:
    return parts.holder(parts.column(ticks, margin=4), "card")


class CutForm(StepForm[Cut]):
    dialog_size = (560, 400)

    def __init__(self, subject: FormContext, editing: Cut | None = None, why: str = "") -> None:
        super().__init__(subject, editing)
        self.picker = self.column_picker(subject.names("number"), lambda _: self._suggest())
        self.picker.setEnabled(not why)
        self.values = self.line("Cut at", hint="such as  40; 65")
        self.name = self.line("Name", hint="Leave empty to replace the numbers")
        self._span = parts.label(look="muted")
        fields = labelled(
            ("Column", parts.row(self.picker, self._span, parts.STRETCH)),
            ("Cut at", self.values),
            ("New column", self.name),
        )
        fields.setRowVisible(self.name, not why)
        reason = [parts.label(why, wrap=True)] if why else []
        self.setLayout(parts.column(*reason, fields))
        self._suggest()
        if editing:
            self.values.setText("; ".join(map(words.number, editing.edges)))
            self.name.setText(editing.name)

    def _suggest(self) -> None:
        column = self.picker.value and self.subject.column(self.picker.value)
        if column and not column.blank.all():
            known = column.values[~column.blank]
            self._span.setText(f"from {words.brief(known.min())} to {words.brief(known.max())}")
            self.values.setText(words.number(suggested_cut(column)))
        self.changed.emit()

    def start(self) -> None:
        self.values.setFocus()
        self.values.selectAll()

    def steps(self) -> tuple[Step, ...]:
        if self.picker.value is None:
            raise Unfinished("Only numbers can be cut, and this table has no column of them.")
        if not self.values.text().strip():
            raise Unfinished("One value makes two bands. Put a semicolon between several.")
        return (Cut(self.picker.value, parse_cuts(self.values.text()), tidy(self.name.text())),)
