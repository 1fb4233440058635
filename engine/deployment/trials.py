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
_SECOND = 1 / 86400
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
    usual = round(float(f"{usual:.4g}") if schema.places == 3 else usual, _places(schema))
    is_like_fraction = schema.notation.unit == "%" and 0 < abs(usual) <= schema.largest_fraction
    return f"{words.number(usual)}%" if is_like_fraction else usual


def _places(schema: ColumnSchema) -> int:
    if schema.kind == "date":
        return 0
    if schema.places is not None and schema.places < 3:
        return schema.places
    spread = (schema.most or 0) - (schema.least or 0)
    return max(0, 3 - math.floor(math.log10(spread or 1)))


def made_up_cases(shared: SharedModel, blank_share: float = _BLANK_SHARE) -> list[TrialCase]:
    random = np.random.default_rng(0)
    columns = {each.source: each for each in shared.schemas.values()}
    cells = {name: _cells(shared, schema, random) for name, schema in columns.items()}
    return [
        {name: None if random.random() < blank_share else cells[name][row] for name in cells}
        for row in range(_TRIALS)
    ]


def specimen_cases(shared: SharedModel, with_dates: bool = True) -> list[TrialCase]:
    """Return cases whose cells are written in each of the ways that the training file's were."""
    spelled = {
        each.source: each.specimens
        for each in shared.schemas.values()
        if each.specimens and not each.notation.choices and (with_dates or each.kind != "date")
    }
    if not spelled:
        return []
    usual = made_up_cases(shared, blank_share=0)
    return [
        usual[row % _TRIALS] | {name: texts[row % len(texts)] for name, texts in spelled.items()}
        for row in range(max(map(len, spelled.values())))
    ]


def _cells(shared: SharedModel, schema: ColumnSchema, random: np.random.Generator) -> list[Plain]:
    cells: list[Plain]
    if schema.kind in ("number", "date"):
        values = random.uniform(schema.least or 0, schema.most or 0, _TRIALS)
        values = values.round(_places(schema))
        if schema.notation.unit == "%":  # So small a number, given bare, is taken for a fraction.
            values[abs(values) <= schema.largest_fraction] = 0
        cells = values.tolist()
        if schema.kind == "date":
            cells = list(map(day_text, values))
    else:
        texts = schema.notation.choices or shared.offered_levels(schema) or ["Some 12 words"]
        cells = [texts[place % len(texts)] for place in random.permutation(_TRIALS)]
    return cells


def foldwise_inputs(shared: SharedModel, cases: Sequence[TrialCase]) -> tuple[Column, ...]:
    schemas = {each.source: each for each in shared.schemas.values()}
    columns = [
        _column(name, each, [case[name] for case in cases]) for name, each in schemas.items()
    ]
    dataset = dataset_of(columns, shared.card.import_options)
    return shared.model.read(dataset, {}, {}).inputs


def _column(name: str, schema: ColumnSchema, cells: list[Plain]) -> Column:
    if schema.kind != "number" or any(isinstance(each, str) for each in cells):
        return column_of(name, [str(each or "") for each in cells])
    values = np.array(cells, float)
    return Column(name, "number", values, notation=replace(schema.notation, choice=None))


def foldwise_answers(shared: SharedModel, cases: Sequence[TrialCase]) -> Array:
    return shared.model.predict_proba(foldwise_inputs(shared, cases), np.arange(len(cases)))


def require_same_inputs(program: Program, picks_dates: bool = False) -> None:
    """A step or a spelling that the program gets wrong must stop the export, and not skew answers.

    `picks_dates` says that a date is chosen from a calendar, and never written.
    """
    shared = program.shared
    if shared.recipe.links and (found := _first_difference(program, made_up_cases(shared))):
        raise _unrepeatable(found[0])
    if found := _first_difference(program, specimen_cases(shared, not picks_dates)):
        name, case = found
        sources = [shared.schemas[each] for each in shared.trace([name]).sources]
        spelled = [each for each in sources if each.specimens]
        if len(spelled) != 1 or spelled[0].is_coded:
            raise _unrepeatable(name)
        raise UnsupportedModel(
            f"it could not read {words.quoted(spelled[0].source)} as the data file writes it, such "
            f"as {words.quoted(str(case[spelled[0].source]))}",
            "Write plain numbers, or dates such as 2024-01-31, in that column, and run again.",
        )


def _unrepeatable(name: str) -> UnsupportedModel:
    return UnsupportedModel(
        f"the steps that make {words.quoted(name)} cannot be repeated outside Foldwise",
        "Make that column in the data file itself, or leave it out, and run again.",
    )


def _first_difference(program: Program, cases: Sequence[TrialCase]) -> tuple[str, TrialCase] | None:
    """Return an input that the program makes otherwise than Foldwise, and the case."""
    if not cases:
        return None
    shared = program.shared
    columns = foldwise_inputs(shared, cases)
    nodes = program.inputs
    ordered = in_order(list(nodes.values()))
    for row, case in enumerate(cases):
        results = evaluate(ordered, case)
        for owner, node in nodes.items():
            if not _agree(shared, shared.inputs[owner], columns[owner], row, results[node]):
                return shared.inputs[owner].name, case
    return None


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
    tolerance = _SECOND if schema.kind == "date" else 0.0
    return math.isclose(float(ours), column.values[row], rel_tol=1e-9, abs_tol=tolerance)
