"""The forms that rename columns, mark values as blank, merge values, and cut into bands."""

from collections import Counter

from engine.common import words
from engine.data.names import match_label, natural_order, tidy
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.recode import Recode, merge_values, one_vs_rest
from engine.data.steps.rename import Rename
from engine.data.steps.spellings import suggested_merges
from engine.data.target import parse_cuts, suggested_cut
from gui.dialogs.steps.form import (
    MOST_LISTED,
    FormContext,
    StepForm,
    Unfinished,
    card,
    in_background,
    labelled,
)
from gui.dialogs.steps.lists import BLANK, NamingTable, TickList, counted_value
from gui.widgets import parts
from gui.worker import Task

_FEW_VALUES = 15
_MOST_VALUES = 1000


def _listed(context: FormContext) -> list[str]:
    """Return the columns to list. Of a very wide table, those are only the selected ones."""
    names = context.names()
    if len(names) <= MOST_LISTED:
        return names
    return list(context.selected or names)[:MOST_LISTED]


class RenameForm(StepForm[Rename]):
    dialog_size = (680, 620)
    stretch = 3

    def __init__(self, context: FormContext, editing: Rename | None = None) -> None:
        super().__init__(context, editing)
        typed = {}
        self._names = _listed(context)
        if editing:
            self._names = [context.column(editing.column).name]
            typed = {self._names[0]: editing.name}
        self.table = NamingTable("New names", ["Column", "First values", "New name"])
        self.table.fill([(name, self._sample(name), typed.get(name, "")) for name in self._names])
        self.table.itemChanged.connect(self.changed)
        self.setLayout(parts.column(card(self.table)))

    def _sample(self, name: str) -> str:
        column = self.context.stage.column(name)
        return ", ".join(column.text(row)[:40] for row in range(min(3, len(column.values))))

    def start(self) -> None:
        self.table.setFocus()
        self.table.go_to(self._names.index(self.context.first_of(self._names) or self._names[0]))

    def steps(self) -> tuple[Step, ...]:
        pairs = zip(self._names, self.table.typed(), strict=True)
        steps = tuple(Rename(old, new) for old, new in pairs if new and new != old)
        if not steps:
            raise Unfinished("Type a new name and press Enter, or paste a list of names.")
        return steps


class BlankForm(StepForm[Blank]):
    dialog_size = (680, 600)
    stretch = 3

    def __init__(self, context: FormContext, editing: Blank | None = None) -> None:
        super().__init__(context, editing)
        self._first = editing.values if editing else ()
        self._counts: dict[str, dict[str, int]] = {}
        self.columns = TickList("Columns")
        self.columns.offer({name: name for name in _listed(context)}, context.selected)
        self.columns.itemChanged.connect(self._count)
        self.values = TickList("Values that mean not known")
        self.values.itemChanged.connect(self.changed)
        self.others = self.line("Other values", hint="Or type them, such as  999; refused")
        left = parts.column(parts.label("In these columns"), card(self.columns))
        right = parts.column(
            parts.label("these values mean “not known”"), card(self.values), self.others
        )
        self.setLayout(parts.row(left, right, spacing=12))
        self._count()

    def _count(self) -> None:
        names = self.columns.ticked()

        def show(counts: list[dict[str, int]]) -> None:
            self._counts = dict(zip(names, counts, strict=True))
            self._show_values()

        columns = list(map(self.context.stage.column, names))
        task = Task(lambda _: list(map(self.context.counts, columns)), show)
        in_background(self, self.context, task)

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


class CutForm(StepForm[Cut]):
    dialog_size = (560, 400)

    def __init__(self, context: FormContext, editing: Cut | None = None, why: str = "") -> None:
        super().__init__(context, editing)
        self.picker = self.column_picker(context.names("number"), lambda _: self._suggest())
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
        column = self.picker.value and self.context.column(self.picker.value)
        if column and not column.blank.all():
            values = column.values[~column.blank]
            self._span.setText(f"from {words.brief(values.min())} to {words.brief(values.max())}")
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


class RecodeForm(StepForm[Recode]):
    dialog_size = (680, 620)
    stretch = 3

    def __init__(self, context: FormContext, editing: Recode | None = None) -> None:
        super().__init__(context, editing)
        self._values: list[str] = []
        self._column = ""
        self._blank = BLANK  # The word for a blank, which is none of the column's values.
        self._first = dict(editing.pairs) if editing else {}
        names = context.names()
        self.picker = self.column_picker(names, lambda _: self._count())
        if not context.selected:
            likely = next(iter(context.names("category")), names[0])
            self.picker.offer({name: name for name in names}, likely)
        self.suggestion = parts.Notice("Suggested merges")
        self.suggestion.say("")
        self.table = NamingTable("Values", ["Value", "Rows", "Becomes"])
        self.table.itemChanged.connect(self.changed)
        self.table.itemSelectionChanged.connect(self._enable)
        self.merge = parts.button("Merge selected", self._merge, "Count these as one value.")
        self.against = parts.button(
            "Merge all the others", self._against_rest, "Two values: the selected, and the rest."
        )
        top = parts.row(parts.label("Column"), self.picker, parts.STRETCH, self.merge, self.against)
        self._hint = parts.label(look="muted")
        self.setLayout(parts.column(top, self.suggestion, card(self.table), self._hint))
        self._enable()
        self._count()

    def _count(self) -> None:
        column = self.context.stage.column(self.picker.value)

        def work(_: object) -> tuple[dict[str, int], dict[str, str]]:
            counts = self.context.counts(column)
            return counts, suggested_merges(counts) if column.is_coded else {}

        in_background(self, self.context, Task(work, lambda found: self._show(column.name, *found)))

    def _show(self, name: str, counts: dict[str, int], merges: dict[str, str]) -> None:
        self._blank = BLANK
        while match_label(self._blank, [*counts, *self._first.values()]):
            self._blank = self._blank.replace("(", "(really ", 1)
        self._hint.setText(f"Type {self._blank} to make a value blank.")
        typed = {
            match_label(old, counts) or old: new or self._blank for old, new in self._first.items()
        }
        self._first = {}
        self._column = name
        self._values = list(dict.fromkeys([*counts, *typed]))
        self.table.fill(
            [
                (each or self._blank, f"{counts.get(each, 0):,}", typed.get(each, ""))
                for each in self._values
            ]
        )
        self._suggest({old: new for old, new in merges.items() if old not in typed})
        self._enable()
        self.changed.emit()

    def _suggest(self, merges: dict[str, str]) -> None:
        def take() -> None:
            self._type_in(tuple(merges.items()))
            self.suggestion.say("")

        pairs = (f"{words.quoted(old)} for {words.quoted(new)}" for old, new in merges.items())
        if merges:
            text = words.clipped(words.listed(pairs, 4), 240)
            self.suggestion.say(f"These look like slips: {text}.", "caution", {"Merge them": take})
        else:
            self.suggestion.say("")

    def _selected(self) -> list[str]:
        return list(filter(None, (self._values[row] for row in self.table.selected_rows())))

    def _enable(self) -> None:
        count, total = len(self._selected()), sum(map(bool, self._values))
        self.merge.setEnabled(count > 1)
        self.against.setEnabled(0 < count < total - 1)

    def _type_in(self, pairs: tuple[tuple[str, str], ...]) -> None:
        rows = {value: row for row, value in enumerate(self._values)}
        for old, new in pairs:
            self.table.type_in(rows[old], new)

    def _merge(self) -> None:
        self._type_in(merge_values(self._column, self._selected()).pairs)

    def _against_rest(self) -> None:
        named = list(filter(None, self._values))
        self._type_in(one_vs_rest(self._column, self._selected(), named).pairs)

    def steps(self) -> tuple[Step, ...]:
        typed = zip(self._values, self.table.typed(), strict=True)
        pairs = tuple(
            (old, "" if new == self._blank else new) for old, new in typed if new and new != old
        )
        if not pairs:
            raise Unfinished(
                "Type what a value becomes, or select several with Ctrl or Shift and merge them."
            )
        return (Recode(self._column, pairs),)
