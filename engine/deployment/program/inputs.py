"""Makes a model's raw inputs from its columns, as the encoders do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.data.schema import ColumnSchema
from engine.deployment.program.nodes import (
    Node,
    call,
    columns_read,
    floor,
    holds,
    look_up,
    named,
    node_of,
)
from engine.deployment.program.reading import CaseReader, Remark
from engine.deployment.shared_model import SharedModel
from engine.model.encoding import DateEncoder
from engine.model.parts import Encoder

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True, eq=False)
class RawInput:
    name: str
    node: Node  # A number or, of a category, the level. Of free text, all of it.
    levels: tuple[str, ...] = ()
    is_day: bool = False


class Program:
    """All that comes before the model's own arithmetic."""

    def __init__(self, shared: SharedModel, is_spreadsheet: bool = False) -> None:
        self.shared = shared
        self._reading = CaseReader(shared, is_spreadsheet)
        self._doubts: list[Remark] = []
        self.raw: list[RawInput] = []
        self.inputs: dict[int, Node] = {}  # The columns that the model goes by, by their places.
        pairs = zip(shared.inputs, shared.model.encoding.encoders, strict=True)
        for place, (schema, encoder) in enumerate(pairs):
            width = len(encoder.are_categories)
            if shared.used.isdisjoint(range(len(self.raw), len(self.raw) + width)):
                self.raw += [RawInput(schema.name, node_of(None))] * width
            else:
                self.inputs[place] = self._reading.input(schema)
                self.raw += self._encoded(schema, encoder, self.inputs[place])

    def _encoded(self, schema: ColumnSchema, encoder: Encoder, node: Node) -> list[RawInput]:
        name = words.quoted(schema.name)
        if schema.kind == "category":
            learned = dict.fromkeys(("", *self.shared.learned_levels(schema)), 0.0)
            text = f"{name} has a value that the model did not learn from."
            self._doubts.append(Remark(look_up(node, learned, 1), text))
        elif schema.least is not None and schema.most is not None:
            low, high = schema.bounds
            text = f"{name} is far outside the range that the model learned from."
            self._doubts.append(Remark(holds(call("max", node < low, node > high)), text))
        if isinstance(encoder, DateEncoder):
            return _date_inputs(schema.name, node, encoder.whole_days)
        return [RawInput(schema.name, node, schema.levels)] * len(encoder.are_categories)

    def slots(self, category: int) -> dict[str, int]:
        """Return the slot of each level, and of "" for a blank. Any other value has slot 0."""
        preprocessor = self.shared.model.encoding.preprocessor
        levels = self.raw[preprocessor.categories[category]].levels
        pairs = zip(("", *levels), preprocessor.slots[category][1:].tolist(), strict=False)
        return {level: slot for level, slot in pairs if slot}

    def fields(self, roots: Sequence[Node]) -> list[ColumnSchema]:
        """Return the columns that a case must give for these nodes, in the model's order."""
        read = columns_read(roots)
        order = {name: place for place, name in enumerate(self._source_order())}
        fields = [schema for name, schema in self._reading.fields.items() if name in read]
        fields.sort(key=lambda schema: order.get(schema.name, len(order)))
        inputs = {each.name: each for each in self.shared.inputs}
        return [_with_range(schema, inputs.get(schema.name, schema)) for schema in fields]

    def _source_order(self) -> list[str]:
        shared = self.shared
        traces = (shared.trace([each.name]) for each in shared.inputs)
        names = (shared.schemas[name].source for trace in traces for name in trace.sources)
        return list(dict.fromkeys(names))

    def remarks(self, roots: Sequence[Node]) -> list[Remark]:
        """Return the remarks that need no more of a case than these nodes do."""
        read = columns_read(roots)
        every = (*self._reading.remarks, *self._doubts)
        return [each for each in every if columns_read([each.applies]) <= read]


def _with_range(schema: ColumnSchema, mended: ColumnSchema) -> ColumnSchema:
    """Take the range without such codes as -99, which a step has since blanked."""
    if mended.kind != schema.kind:
        return schema
    return replace(schema, least=mended.least, most=mended.most)


def _date_inputs(name: str, moment: Node, whole_days: bool) -> list[RawInput]:
    day = floor(moment)
    days = day if whole_days else moment
    hour = (moment - day) * 24
    if whole_days:
        hour = floor(hour * 1e6 + 0.5) / 1e6
    turn = (days / 365.2425) % 1
    weekdays = {str(code): weekday for code, weekday in enumerate(_WEEKDAYS)}
    weekday = look_up(call("spell", (day + 3) % 7), weekdays, None)
    parts = {
        "season, as a sine": call("sine", turn),
        "season, as a cosine": call("cosine", turn),
        "hour": hour,
    }
    labelled = ((f"{name} ({part})", node) for part, node in parts.items())
    return [
        RawInput(name, days, is_day=True),
        *(RawInput(label, named(label, node)) for label, node in labelled),
        RawInput(f"{name} (weekday)", named(f"{name} (weekday)", weekday), _WEEKDAYS),
    ]


def day_text(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))
