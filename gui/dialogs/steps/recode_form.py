"""The form that merges or labels a column's values."""

from engine.common import words
from engine.data.names import match_label
from engine.data.steps.base import Step
from engine.data.steps.recode import Recode, merge_values, one_vs_rest
from engine.data.steps.spellings import suggested_merges
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, in_background
from gui.dialogs.steps.lists import BLANK, NamingTable
from gui.widgets import parts
from gui.worker import Task


class RecodeForm(StepForm[Recode]):
    dialog_size = (680, 620)
    stretch = 3

    def __init__(self, subject: FormContext, editing: Recode | None = None) -> None:
        super().__init__(subject, editing)
        self._values: list[str] = []
        self._column = ""
        self._first = dict(editing.pairs) if editing else {}
        names = subject.names()
        self.picker = self.column_picker(names, lambda _: self._count())
        if not subject.selected:
            likely = next(iter(subject.names("category")), names[0])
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
        card = parts.holder(parts.column(self.table, margin=4), "card")
        self.setLayout(parts.column(top, self.suggestion, card))
        self._enable()
        self._count()

    def _count(self) -> None:
        column = self.subject.stage.column(self.picker.value)

        def work(_: object) -> tuple[dict[str, int], dict[str, str]]:
            counts = self.subject.counts(column)
            return counts, suggested_merges(counts) if column.is_coded else {}

        in_background(self, self.subject, Task(work, lambda found: self._show(column.name, *found)))

    def _show(self, name: str, counts: dict[str, int], merges: dict[str, str]) -> None:
        typed = {match_label(old, counts) or old: new or BLANK for old, new in self._first.items()}
        self._first = {}
        self._column = name
        self._values = list(dict.fromkeys([*counts, *typed]))
        self.table.fill(
            [
                (each or BLANK, f"{counts.get(each, 0):,}", typed.get(each, ""))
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
            said = words.clipped(words.listed(pairs, 4), 240)
            self.suggestion.say(f"These look like slips: {said}.", "caution", {"Merge them": take})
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
            (old, "" if new == BLANK else new) for old, new in typed if new and new != old
        )
        if not pairs:
            raise Unfinished(
                "Type what a value becomes, or select several with Ctrl or Shift and merge them."
            )
        return (Recode(self._column, pairs),)
