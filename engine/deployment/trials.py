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
from engine.deployment.program.nodes import evaluate, in_order
from engine.deployment.program.operations import Plain
from engine.deployment.subject import SharedModel, UnsupportedModel

TrialCase = dict[str, Plain]  # A date is days since 1970.
_TRIALS = 24
_BLANK_SHARE = 0.1


def example(subject: SharedModel, fields: Sequence[ColumnSchema]) -> TrialCase:
    """With the mean or the commonest level, where the model knows it."""
    encoding = subject.model.encoding
    preprocessor = encoding.preprocessor
    usual: dict[str | None, Plain] = {}
    for position, centre in zip(
        preprocessor.numbers[::-1], preprocessor.centres[::-1], strict=True
    ):
        usual[subject.inputs[encoding.owners[position]].name] = float(centre)
    for position, slots in zip(preprocessor.categories, preprocessor.slots, strict=True):
        known = subject.inputs[encoding.owners[position]]
        if known.levels and (slots[2:] == 1).any():
            usual[known.name] = known.levels[int(np.argmax(slots[2:] == 1))]
    by_source = {}
    for each in subject.inputs:
        sources = subject.trace([each.name]).sources
        if sources == (each.name,) or subject.recipe.plain_source(each.name):
            by_source[sources[0]] = usual.get(each.name)
    return {each.name: _usual(subject, each, by_source.get(each.name)) for each in fields}


def as_in_spreadsheet(case: TrialCase, fields: Sequence[ColumnSchema]) -> TrialCase:
    dates = (each.name for each in fields if each.kind == "date")
    days = {name: value for name in dates if isinstance(value := case[name], float)}
    return case | {name: value + SPREADSHEET_DAY_OF_1970 for name, value in days.items()}


def _usual(subject: SharedModel, known: ColumnSchema, usual: Plain) -> Plain:
    if known.kind == "category":
        levels = subject.offered_levels(known)
        return usual if usual in levels else next(iter(levels), None)
    if known.least is None or known.most is None:
        return next(iter(known.notation.choices), None)
    if not isinstance(usual, float):
        usual = (known.least + known.most) / 2
    return round(float(f"{usual:.4g}") if known.places == 3 else usual, _places(known))


def _places(known: ColumnSchema) -> int:
    if known.kind == "date":
        return 0
    if known.places is not None and known.places < 3:
        return known.places
    spread = (known.most or 0) - (known.least or 0)
    return max(0, 3 - math.floor(math.log10(spread or 1)))


def made_up(subject: SharedModel) -> list[TrialCase]:
    random = np.random.default_rng(0)
    columns = {each.source: each for each in subject.known.values()}
    cells = {name: _cells(subject, known, random) for name, known in columns.items()}
    return [{name: cells[name][row] for name in cells} for row in range(_TRIALS)]


def _cells(subject: SharedModel, known: ColumnSchema, random: np.random.Generator) -> list[Plain]:
    cells: list[Plain]
    if known.kind in ("number", "date"):
        values = random.uniform(known.least or 0, known.most or 0, _TRIALS)
        cells = values.round(_places(known)).tolist()
        if known.kind == "date":
            cells = list(map(day_text, values))
    else:
        texts = known.notation.choices or subject.offered_levels(known) or ["Some 12 words"]
        cells = [texts[place % len(texts)] for place in random.permutation(_TRIALS)]
    return [None if random.random() < _BLANK_SHARE else each for each in cells]


def foldwise_inputs(subject: SharedModel, cases: Sequence[TrialCase]) -> tuple[Column, ...]:
    known = {each.source: each for each in subject.known.values()}
    columns = [_column(name, each, [case[name] for case in cases]) for name, each in known.items()]
    dataset = dataset_of(columns, subject.card.import_options)
    return subject.model.read(dataset, {}, {}).inputs


def _column(name: str, known: ColumnSchema, cells: list[Plain]) -> Column:
    if known.kind != "number":
        return column_of(name, [str(each or "") for each in cells])
    values = np.array(cells, float)
    return Column(name, "number", values, notation=replace(known.notation, choice=None))


def foldwise_answers(subject: SharedModel, cases: Sequence[TrialCase]) -> Array:
    return subject.model.predict_proba(foldwise_inputs(subject, cases), np.arange(len(cases)))


def require_same_inputs(program: Program) -> None:
    """A step that other programs cannot repeat must stop the export, and not skew its answers."""
    subject = program.subject
    if not subject.recipe.links:
        return
    cases = made_up(subject)
    columns = foldwise_inputs(subject, cases)
    owners = subject.model.encoding.owners.tolist()
    firsts = {owner: program.raw[owners.index(owner)] for owner in set(owners)}
    nodes = in_order([each.node for each in firsts.values()])
    for row, case in enumerate(cases):
        results = evaluate(nodes, case)
        for owner, raw in firsts.items():
            if not raw.node.is_constant and not _agree(
                subject, subject.inputs[owner], columns[owner], row, results[raw.node]
            ):
                name = words.quoted(raw.name)
                raise UnsupportedModel(
                    f"the steps that make {name} cannot be repeated outside Foldwise",
                    "Make that column in the data file itself, or leave it out, and run again.",
                )


def _agree(
    subject: SharedModel, known: ColumnSchema, column: Column, row: int, ours: Plain
) -> bool:
    if column.blank[row] or ours is None:
        return bool(column.blank[row]) and ours is None
    if known.kind == "category":
        level = column.levels[column.values[row]]
        return ours == level or {ours, level}.isdisjoint(subject.learned_levels(known))
    if known.kind == "text":
        return str(ours).lower().split() == column.text(row).lower().split()
    tolerance = 1.0 if known.kind == "date" else 0.0
    return math.isclose(float(ours), column.values[row], rel_tol=1e-9, abs_tol=tolerance)
