"""From a case's cells, through the steps, to the model's input columns."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.dataset import Column, ImportOptions, Kind, Notation
from engine.data.names import name_key
from engine.data.schema import ColumnSchema
from engine.data.steps.base import ReplacingStep
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import ExpressionStep, Formula
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.replacing import read_typed
from engine.data.steps.sequence import Kinds, kinds_by_step
from engine.deployment.program import cells, written
from engine.deployment.program.formulas import banded, translated
from engine.deployment.program.nodes import (
    Node,
    Operand,
    Plain,
    call,
    cell,
    choose,
    holds,
    is_blank,
    look_up,
    named,
    node_of,
    otherwise,
)
from engine.deployment.program.rounding import lead
from engine.deployment.program.values import TypedNode
from engine.deployment.shared_model import SharedModel, UnsupportedModel
from engine.model.recipe import FittedStep

_WIDE = 200
_PADDED = re.compile(r"\d+[.,]\d*0")  # Such a level shows that 401.90 is not 401.9.
Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Remark:
    """A doubt about a case, which is shown beside its answer."""

    applies: Node
    text: str
    withholds_answer: bool = False  # Foldwise might answer otherwise, so none is given.


class CaseReader:
    """Builds the nodes of a model's inputs from those of a case's cells.

    `is_spreadsheet` says that a date may be given as a day number.
    """

    def __init__(self, shared: SharedModel, is_spreadsheet: bool = False) -> None:
        self._shared = shared
        self._is_spreadsheet = is_spreadsheet
        self._columns: dict[str, TypedNode] = {}
        self.fields: dict[str, ColumnSchema] = {}  # What a case is asked for, by name.
        self.remarks: list[Remark] = []
        self._run_steps()

    def _run_steps(self) -> None:
        shared = self._shared
        links = shared.recipe.links
        needed = set(shared.trace([each.name for each in shared.inputs]).positions)
        for position in shared.recipe.filters:
            trace = shared.trace(list(links[position].reads), position)
            if all(name in shared.schemas for name in trace.sources):
                needed |= {position, *trace.positions}
        kinds = kinds_by_step(shared.recipe.steps, shared.recipe.kinds)
        for position in sorted(needed):
            self._run(links[position], kinds[position])

    def _run(self, link: FittedStep, kinds: Kinds) -> None:
        """Translate one step. This is the one place where exports tell steps apart."""
        step = link.step
        options = self._shared.card.import_options
        if link.is_outdated:
            raise UnsupportedModel(
                f"its step {words.quoted(step.title)} may now give other values than it learned",
                "Run again, and save a new model.",
            )
        match step:
            case Join():
                for each in link.brought:
                    self._columns[each.name] = self._read(each.without_choice())
                return
            case Keep():
                is_kept = holds(self._formula(step, link, kinds).truth)
                text = f"The model learned only from rows where {step.condition_text}."
                self.remarks.append(Remark(1 - is_kept, text))
                return
            case Rename():
                value = self._column(link.reads[0])
            case Blank() | Recode():
                value = _replace_values(self._column(link.reads[0]), step, options)
            case Cut():
                value = banded(step, self._column(link.reads[0]))
            case Formula():
                value = self._formula(step, link, kinds)
                if value.type == "text":
                    value = replace(value, node=cells.read_text(value.node))
            case _:
                raise UnsupportedModel(
                    f"it has the step {words.quoted(step.title)}",
                    "No shared form can repeat that step. Save the model, and use it in Foldwise.",
                )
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
            self._columns[name] = self._read(self._shared.schemas[name])
        return self._columns[name]

    def _read(self, schema: ColumnSchema) -> TypedNode:
        source = schema.source
        notation = schema.notation
        if notation.choice:
            self.fields[source] = ColumnSchema(
                source, "text", notation=Notation(choices=notation.choices)
            )
            ticked = cells.read_choice(cell("text", source), notation)
            return TypedNode("text", named(schema.name, ticked))
        self.fields[source] = schema
        if schema.kind == "text":
            return TypedNode("text", named(source, cells.read_text(cell("text", source))))
        if schema.kind == "category":
            levels = self._shared.offered_levels(schema)
            level = cells.read_category(cell("text", source), schema, levels)
            return TypedNode("text", named(source, level), notation)
        return self._measure(schema)

    def _measure(self, schema: ColumnSchema) -> TypedNode:
        is_text = schema.kind == "date" and not self._is_spreadsheet
        text = cell("text" if is_text else "words", schema.name)
        key = cells.key_of(text)
        value = self._date(schema, text) if schema.kind == "date" else self._number(schema, key)
        value = named(schema.name, value)
        self._remark_on_unread(schema, value, key)
        if schema.kind == "date":
            return TypedNode("date", value, schema.notation, text)
        whole = cell("text", schema.name)
        code = cells.code_of(whole, value, schema.notation)
        return TypedNode("number", value, schema.notation, text, code, call("trim", whole))

    def _date(self, schema: ColumnSchema, text: Node) -> Node:
        days = written.read_day(text, schema)
        if not self._is_spreadsheet:
            return days
        number = cell("number", schema.name)
        typed = cells.spreadsheet_date(number)
        if any(map(str.isdigit, schema.specimens)):
            typed = otherwise(written.day_from_number(number), typed)
        return otherwise(typed, days)

    def _number(self, schema: ColumnSchema, key: Node) -> Node:
        unit = schema.notation.unit
        if self._is_plain(schema):
            read = call("read number", key)
        else:
            read = written.read_amount(key, schema)
            if (
                not unit
                and schema.places != 0
                and 0 <= (schema.least or 0) < (schema.most or 0) <= 2
            ):
                read = otherwise(read, written.read_percentage(key, schema))
        value = otherwise(cell("number", schema.name), read)
        if unit == "%":
            value, is_fraction = written.in_trained_scale(value, key, schema)
            text = f"{words.quoted(schema.name)} is taken as a fraction, as 0.85 is for 85%."
            self.remarks.append(Remark(is_fraction, text))
        return look_up(key, cells.number_words(schema), value)

    def _remark_on_unread(self, schema: ColumnSchema, value: Node, key: Node) -> None:
        """Words count as blank, as in Foldwise. Digits may be a value that only Foldwise reads."""
        replaced = dict.fromkeys(self._replaced_words(schema.name), 1.0)
        meant = cells.NO_NUMBER | replaced
        if schema.kind == "date":
            meant |= cells.NO_DATE
        is_unread = is_blank(value) * (1 - look_up(key, meant, 0))
        has_digit = holds(call("has digit", key))
        unread = f"{words.quoted(schema.name)} is not read as a {schema.kind}"
        example = "2024-01-31" if schema.kind == "date" else "a plain number"
        self.remarks += [
            Remark(is_unread * (1 - has_digit), f"{unread}, and counts as blank."),
            Remark(
                is_unread * has_digit,
                f"{unread}, so there is no answer. Write it as {example}.",
                True,
            ),
        ]

    def _is_plain(self, schema: ColumnSchema) -> bool:
        """Return whether to skip thousands marks, which are bulky and no wide table has."""
        is_bare = not schema.notation.unit and schema.notation.decimal != ","
        return is_bare and not schema.specimens and len(self._shared.schemas) > _WIDE

    def _replaced_words(self, source: str) -> Iterator[str]:
        """Yield the words in a column to which a step gives a meaning."""
        recipe = self._shared.recipe
        for link in recipe.links[recipe.start :]:
            if link.reads and link.reads[0] in (source, *recipe.later_names(source)):
                yield from (cells.plain_key(old) for old, _ in link.step.replacements)

    def input(self, schema: ColumnSchema) -> Node:
        """Return one of the model's columns: a number, days since 1970, a level, or a text."""
        value = self._column(schema.name)
        node = value.as_kind(schema.kind).node
        if schema.kind == "category" and self._shared.recipe.plain_source(schema.name) is None:
            if value.cell is not None and any(map(_PADDED.fullmatch, schema.levels)):
                node = value.as_kind("text").node
            level = cells.read_category(node, schema, self._shared.learned_levels(schema))
            return named(schema.name, level)
        return node


def _replace_values(value: TypedNode, step: ReplacingStep, options: ImportOptions) -> TypedNode:
    """Do to a node what engine/data/steps/replacing.py does to a column."""
    if value.type == "text":
        result = _with_texts(value, step.replacements, options.keep_case)
    else:
        result = _with_measures(value, step, options)
    if step.number_mark and result.type == "text":
        notation = replace(result.notation, decimal=step.number_mark)
        return TypedNode("number", cells.read_number(result.node, notation), notation)
    return result


def _with_measures(value: TypedNode, step: ReplacingStep, options: ImportOptions) -> TypedNode:
    pairs = step.replacements
    olds = _typed([old for old, _ in pairs], value, options)
    codes = {cells.plain_key(label): code for code, label in value.notation.labels}
    olds = [codes.get(cells.plain_key(old), n) for (old, _), n in zip(pairs, olds, strict=True)]
    texts = [new or None for _, new in pairs]
    numbers = _typed([new for _, new in pairs], value, options)

    def changed(news: Sequence[Plain], kept: Node) -> Node:
        return _changed(value, step, olds, news, kept)

    if any(text and number is None for text, number in zip(texts, numbers, strict=True)):
        kept = value.as_kind("text" if step.are_codes else "category").node
        return TypedNode("text", changed(texts, kept))
    spelled = value.written
    if spelled is not None:
        spelled = look_up(spelled, {old: new or None for old, new in pairs if old}, spelled)
    node = changed(numbers, value.node)
    code = value.code
    if code is not None:
        code = choose(call("=", node, value.node), code, None)
    cell_text = None if value.cell is None else changed(texts, value.cell)
    return replace(value, node=node, written=spelled, code=code, cell=cell_text)


def _typed(texts: list[str], like: TypedNode, options: ImportOptions) -> list[float | None]:
    kind: Kind = "date" if like.type == "date" else "number"
    column: Column = replace(cells.column_of("", texts), kind=kind, notation=like.notation)
    values = read_typed(column, texts, cells.dataset_of([column], options))
    return [None if math.isnan(value) else float(value) for value in values]


def _changed(
    value: TypedNode,
    step: ReplacingStep,
    olds: Sequence[float | None],
    news: Sequence[Plain],
    kept: Node,
) -> Node:
    """Match a cell by its own spelling first, then by its value, and last as a blank."""
    result: Operand = kept
    changes = list(zip((old for old, _ in step.replacements), olds, news, strict=True))[::-1]
    by_text = {text: new for text, _, new in changes}
    if "" in by_text:
        result = choose(value.blank, by_text.pop(""), result)
    for text, old, new in changes:
        if text in step.exact_values and value.cell is not None:
            result = choose(holds(call("same", value.cell, text)), new, result)
        elif old is not None:
            gap = value.node - old if old == int(old) else lead(value.node, node_of(old))
            result = choose(holds(call("=", gap, 0)), new, result)
    if value.written is None:
        return node_of(result)
    return look_up(value.written, by_text, result)


def _with_texts(value: TypedNode, pairs: Pairs, keep_case: bool) -> TypedNode:
    changes = [(old, new or None) for old, new in pairs]
    labels = {words.number(code): label for code, label in value.notation.labels}
    changes += [(labels[old], new) for old, new in changes if old in labels]
    if keep_case:
        node = look_up(otherwise(value.node, ""), dict(reversed(changes)), value.node)
    else:
        node = look_up(value.key, cells.by_spelling(changes), value.node)
    return TypedNode("text", node, value.notation)
