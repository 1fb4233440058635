"""From a case's cells, through the steps, to the model's input columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.dataset import Notation
from engine.data.names import name_key
from engine.data.schema import ColumnSchema
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import ExpressionStep, Formula
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.sequence import Kinds, kinds_by_step
from engine.deployment.program import cells, steps
from engine.deployment.program.formulas import translated
from engine.deployment.program.nodes import (
    Node,
    call,
    cell,
    holds,
    is_blank,
    look_up,
    named,
    otherwise,
)
from engine.deployment.program.values import TypedNode
from engine.deployment.subject import SharedModel, UnsupportedModel
from engine.model.recipe import FittedStep

_WIDE = 200


@dataclass(frozen=True, eq=False)
class Remark:
    """A doubt about a case, which is shown beside its answer."""

    applies: Node
    text: str


class CaseReader:
    """`is_spreadsheet` says that numbers and dates are typed as such, and need no parsing."""

    def __init__(self, subject: SharedModel, is_spreadsheet: bool = False) -> None:
        self._subject = subject
        self._is_spreadsheet = is_spreadsheet
        self._columns: dict[str, TypedNode] = {}
        self.fields: dict[str, ColumnSchema] = {}  # What a case is asked for, by name.
        self.remarks: list[Remark] = []
        self._run_steps()

    def _run_steps(self) -> None:
        subject = self._subject
        links = subject.recipe.links
        needed = set(subject.trace([each.name for each in subject.inputs]).positions)
        for position in subject.recipe.filters:
            trace = subject.trace(list(links[position].reads), position)
            if all(name in subject.known for name in trace.sources):
                needed |= {position, *trace.positions}
        kinds = kinds_by_step(subject.recipe.steps, subject.recipe.kinds)
        for position in sorted(needed):
            self._run(links[position], kinds[position])

    def _run(self, link: FittedStep, kinds: Kinds) -> None:
        """Translate one step. This is the one place where exports tell steps apart."""
        step = link.step
        options = self._subject.card.import_options
        match step:
            case Join():
                for each in link.brought:
                    whole = replace(each, notation=replace(each.notation, choice=None))
                    self._columns[each.name] = self._read(whole)
                return
            case Keep():
                is_kept = holds(self._formula(step, link, kinds).truth)
                text = f"The model learned only from rows where {step.condition_text}."
                self.remarks.append(Remark(1 - is_kept, text))
                return
            case Rename():
                value = self._column(link.reads[0])
            case Blank() | Recode():
                value = steps.recoded(self._column(link.reads[0]), step.replacements, options)
            case Cut():
                value = steps.cut(self._column(link.reads[0]), step)
            case Formula():
                value = self._formula(step, link, kinds)
                if value.type == "text":
                    value = replace(value, node=cells.read_text(value.node))
            case _:
                raise UnsupportedModel(f"it has the step {words.quoted(step.title)}")
        name = link.writes[0]
        value = value.as_kind(link.kind) if link.kind else value
        self._columns[name] = replace(value, node=named(f"{name}, after a step", value.node))

    def _formula(self, step: ExpressionStep, link: FittedStep, kinds: Kinds) -> TypedNode:
        chosen = {name_key(name): kind for name, kind in kinds}
        spelled = {name_key(name): name for name in link.reads}

        def column(name: str) -> TypedNode:
            key = name_key(name)
            value = self._column(name if name in link.reads else spelled[key])
            return value.as_kind(chosen[key]) if key in chosen else value

        return translated(step.tree, column)

    def _column(self, name: str) -> TypedNode:
        if name not in self._columns:
            self._columns[name] = self._read(self._subject.known[name])
        return self._columns[name]

    def _read(self, known: ColumnSchema) -> TypedNode:
        source = known.source
        notation = known.notation
        if notation.choice:
            self.fields[source] = ColumnSchema(
                source, "text", notation=Notation(choices=notation.choices)
            )
            ticked = cells.read_choice(cell("text", source), notation)
            return TypedNode("text", named(known.name, ticked))
        self.fields[source] = known
        if known.kind == "text":
            return TypedNode("text", named(source, cells.read_text(cell("text", source))))
        if known.kind == "category":
            levels = self._subject.offered_levels(known)
            level = cells.read_category(cell("text", source), known, levels)
            return TypedNode("text", named(source, level), notation)
        return self._measure(known)

    def _measure(self, known: ColumnSchema) -> TypedNode:
        number = cell("number", known.name)
        written = cell("words", known.name)
        key = cells.key_of(written)
        if known.kind == "date" and self._is_spreadsheet:
            value = otherwise(cells.spreadsheet_date(number), cells.read_date(written, Notation()))
        elif known.kind == "date":
            written = cell("text", known.name)
            key = cells.key_of(written)
            value = cells.read_date(written, known.notation)
        else:
            if self._is_spreadsheet or self._is_plain(known):
                read = call("read number", key)
            else:
                read = cells.read_number(written, known.notation)
            value = look_up(key, cells.number_words(known), otherwise(number, read))
        value = named(known.name, value)
        mended = dict.fromkeys(self._mended(known.name), 1.0)
        is_meant = look_up(key, cells.NO_NUMBER | mended, 0)
        text = f"{words.quoted(known.name)} is not read as a {known.kind}, and counts as blank."
        self.remarks.append(Remark(is_blank(value) * (1 - is_meant), text))
        if known.kind == "date":
            return TypedNode("date", value, known.notation, written)
        code = cells.code_of(cell("text", known.name), value, known.notation)
        return TypedNode("number", value, known.notation, written, code)

    def _is_plain(self, known: ColumnSchema) -> bool:
        """A wide table is a program's output, and allowing for thousands marks would be bulky."""
        is_bare = not known.notation.unit and known.notation.decimal != ","
        return is_bare and len(self._subject.known) > _WIDE

    def _mended(self, source: str) -> Iterator[str]:
        """The words in a column that a step gives a meaning."""
        recipe = self._subject.recipe
        for link in recipe.links:
            if link.reads and link.reads[0] in (source, *recipe.later_names(source)):
                yield from (cells.plain_key(old) for old, _ in link.step.replacements)

    def input(self, known: ColumnSchema) -> Node:
        """One of the model's columns: a number, days since 1970, a level, or a text."""
        node = self._column(known.name).as_kind(known.kind).node
        if known.kind == "category" and self._subject.recipe.plain_source(known.name) is None:
            level = cells.read_category(node, known, self._subject.learned_levels(known))
            return named(known.name, level)
        return node
