"""Made-up cases: an example to start from, and many on which an export must match Foldwise."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column
from engine.data.schema import ColumnSchema
from engine.deployment.program.cells import column_of, dataset_of
from engine.deployment.program.inputs import Program, day_text
from engine.deployment.program.nodes import Plain, evaluate, in_order
from engine.deployment.shared_model import SharedModel, UnsupportedModel

TrialCase = dict[str, Plain]  # A date is days since 1970.
_TRIALS = 24
_BLANK_SHARE = 0.1


def example(shared: SharedModel, fields: Sequence[ColumnSchema]) -> TrialCase:
    """Return a case with each column's mean or commonest level, where the model knows it."""
    encoding = shared.model.encoding
    preprocessor = encoding.preprocessor
    usual: dict[str | None, Plain] = {}
    for position, centre in zip(
        preprocessor.numbers[::-1], preprocessor.centres[::-1], strict=True
    ):
        usual[shared.inputs[encoding.owners[position]].name] = float(centre)
    for position, slots in zip(preprocessor.categories, preprocessor.slots, strict=True):
        schema = shared.inputs[encoding.owners[position]]
        if schema.levels and (slots[2:] == 1).any():
            usual[schema.name] = schema.levels[int(np.argmax(slots[2:] == 1))]
    by_source = {}
    for each in shared.inputs:
        sources = shared.trace([each.name]).sources
        if sources == (each.name,) or shared.recipe.plain_source(each.name):
            by_source[sources[0]] = usual.get(each.name)
    return {each.name: _usual(shared, each, by_source.get(each.name)) for each in fields}


def as_in_spreadsheet(case: TrialCase, fields: Sequence[ColumnSchema]) -> TrialCase:
    """Return the case with its dates as a spreadsheet's day numbers."""
    converted = dict(case)
    for field in fields:
        value = case[field.name]
        if field.kind == "date" and isinstance(value, float):
            converted[field.name] = value + SPREADSHEET_DAY_OF_1970
    return converted


def _usual(shared: SharedModel, schema: ColumnSchema, usual: Plain) -> Plain:
    if schema.kind == "category":
        levels = shared.offered_levels(schema)
        return usual if usual in levels else next(iter(levels), None)
    if schema.least is None or schema.most is None:
        return next(iter(schema.notation.choices), None)
    if not isinstance(usual, float):
        usual = (schema.least + schema.most) / 2
    return round(float(f"{usual:.4g}") if schema.places == 3 else usual, _places(schema))


def _places(schema: ColumnSchema) -> int:
    if schema.kind == "date":
        return 0
    if schema.places is not None and schema.places < 3:
        return schema.places
    spread = (schema.most or 0) - (schema.least or 0)
    return max(0, 3 - math.floor(math.log10(spread or 1)))


def made_up_cases(shared: SharedModel) -> list[TrialCase]:
    random = np.random.default_rng(0)
    columns = {each.source: each for each in shared.schemas.values()}
    cells = {name: _cells(shared, schema, random) for name, schema in columns.items()}
    return [{name: cells[name][row] for name in cells} for row in range(_TRIALS)]


def _cells(shared: SharedModel, schema: ColumnSchema, random: np.random.Generator) -> list[Plain]:
    cells: list[Plain]
    if schema.kind in ("number", "date"):
        values = random.uniform(schema.least or 0, schema.most or 0, _TRIALS)
        cells = values.round(_places(schema)).tolist()
        if schema.kind == "date":
            cells = list(map(day_text, values))
    else:
        texts = schema.notation.choices or shared.offered_levels(schema) or ["Some 12 words"]
        cells = [texts[place % len(texts)] for place in random.permutation(_TRIALS)]
    return [None if random.random() < _BLANK_SHARE else each for each in cells]


def foldwise_inputs(shared: SharedModel, cases: Sequence[TrialCase]) -> tuple[Column, ...]:
    schemas = {each.source: each for each in shared.schemas.values()}
    columns = [
        _column(name, each, [case[name] for case in cases]) for name, each in schemas.items()
    ]
    dataset = dataset_of(columns, shared.card.import_options)
    return shared.model.read(dataset, {}, {}).inputs


def _column(name: str, schema: ColumnSchema, cells: list[Plain]) -> Column:
    if schema.kind != "number":
        return column_of(name, [str(each or "") for each in cells])
    values = np.array(cells, float)
    return Column(name, "number", values, notation=replace(schema.notation, choice=None))


def foldwise_answers(shared: SharedModel, cases: Sequence[TrialCase]) -> Array:
    return shared.model.predict_proba(foldwise_inputs(shared, cases), np.arange(len(cases)))


def require_same_inputs(program: Program) -> None:
    """A step that other programs cannot repeat must stop the export, and not skew its answers."""
    shared = program.shared
    if not shared.recipe.links:
        return
    cases = made_up_cases(shared)
    columns = foldwise_inputs(shared, cases)
    owners = shared.model.encoding.owners.tolist()
    firsts = {owner: program.raw[owners.index(owner)] for owner in set(owners)}
    nodes = in_order([each.node for each in firsts.values()])
    for row, case in enumerate(cases):
        results = evaluate(nodes, case)
        for owner, raw in firsts.items():
            if raw.node.is_constant:
                continue
            if not _agree(shared, shared.inputs[owner], columns[owner], row, results[raw.node]):
                name = words.quoted(raw.name)
                raise UnsupportedModel(
                    f"the steps that make {name} cannot be repeated outside Foldwise",
                    "Make that column in the data file itself, or leave it out, and run again.",
                )


def _agree(
    shared: SharedModel, schema: ColumnSchema, column: Column, row: int, ours: Plain
) -> bool:
    if column.blank[row] or ours is None:
        return bool(column.blank[row]) and ours is None
    if schema.kind == "category":
        level = column.levels[column.values[row]]
        return ours == level or {ours, level}.isdisjoint(shared.learned_levels(schema))
    if schema.kind == "text":
        return str(ours).lower().split() == column.text(row).lower().split()
    tolerance = 1.0 if schema.kind == "date" else 0.0
    return math.isclose(float(ours), column.values[row], rel_tol=1e-9, abs_tol=tolerance)
