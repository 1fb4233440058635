"""Makes one HTML file with a form. It holds its model, script and style, and requests nothing."""

import base64
import hashlib
import html
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from string import Template

import numpy as np

from engine.common import words
from engine.common.class_words import outcome
from engine.common.files import RESOURCES
from engine.data.schema import ColumnSchema
from engine.deployment import trials
from engine.deployment.description import describe, hint
from engine.deployment.program.inputs import Program, day_text
from engine.deployment.program.nodes import in_order, look_up, node_of
from engine.deployment.shared_model import SharedModel
from engine.model.words import WordEncoder
from engine.reporting.charts.by_hand import HOW_TO_ADD, NOTHING_FOUND

_FOLDER = RESOURCES / "page"
_SCRIPTS = ("operations.js", "predictors.js", "model.js", "form.js")
Json = None | bool | float | str | list["Json"] | dict[str, "Json"]


def page(shared: SharedModel) -> bytes:
    about = describe(shared)
    script = "\n".join((_FOLDER / name).read_text("utf-8") for name in _SCRIPTS)
    data = json.dumps(_data(shared), separators=(",", ":"), allow_nan=False)
    facts = (
        f"<dt>{_escaped(key)}</dt><dd>{_escaped(text)}</dd>" for key, text in about.facts.items()
    )
    steps = "".join(f"<li>{_escaped(each)}</li>" for each in about.steps)
    filled = Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        title=_escaped(about.title),
        points=_card(shared),
        facts="\n".join(facts),
        steps=f"<dt>Steps</dt><dd><ol>{steps}</ol></dd>" if steps else "",
        style=(_FOLDER / "page.css").read_text("utf-8"),
        data=data.replace("<", "\\u003c"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return filled.encode()


def _card(shared: SharedModel) -> str:
    if (card := shared.points) is None:
        return ""
    lines = [(each.schema.name, each.text, str(each.points)) for each in card.conditions]
    risks = zip(map(str, card.totals), map(words.percent, card.risks), strict=True)
    parts = [f"<h2>The card</h2><p>{HOW_TO_ADD if lines else NOTHING_FOUND}</p>"]
    if lines:
        parts += [
            _table(("Column", "Condition", "Points"), lines),
            _table(("Total", "Risk"), risks),
        ]
    return f'<section id="points" class="card">{"".join(parts)}</section>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_escaped(each)}</{tag}>" for each in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', each) for each in rows)}</table>"


def _escaped(text: str) -> str:
    return html.escape(words.printable(text))


def _data(shared: SharedModel) -> Json:
    model, card = shared.model, shared.points
    program = Program(shared)
    trials.require_same_inputs(program, picks_dates=True)
    raw = [each.node for each in program.raw]
    for index, position in enumerate(model.encoding.preprocessor.categories):
        slots = {level: float(slot) for level, slot in program.slots(index).items()}
        raw[position] = look_up(raw[position], slots, 0)
    raw = [each if at in shared.used else node_of(None) for at, each in enumerate(raw)]
    remarks = program.remarks(raw)
    nodes = in_order([*raw, *(each.applies for each in remarks)])
    place = {node: at for at, node in enumerate(nodes)}
    schemas = program.fields(raw)
    case = trials.example(shared, schemas)
    return {
        "classes": list(model.classes),
        "outcomes": [outcome(shared.card.wording, name) for name in model.classes],
        "positive": model.positive,
        "threshold": model.threshold,
        "fields": [_field(shared, each, case) for each in schemas],
        "nodes": [
            [
                node.operation,
                [place[each] for each in node.arguments],
                node.value if node.table is None else [list(each) for each in node.table.items()],
            ]
            for node in nodes
        ],
        "raw": [place[each] for each in raw],
        "remarks": [[place[each.applies], each.text, each.withholds_answer] for each in remarks],
        "preparation": _part_to_json(model.encoding.preprocessor),
        "factors": [*(model.class_factors or [1.0] * len(model.classes))],
        "points": {"sign": card.sign, "offset": card.offset} if card else None,
        "calibration": None if model.calibration is None else model.calibration.tolist(),
        "members": _part_to_json(model.members),
        **_words(shared),
    }


def _field(shared: SharedModel, schema: ColumnSchema, case: trials.TrialCase) -> Json:
    example = case[schema.name]
    if isinstance(example, float):
        example = day_text(example) if schema.kind == "date" else words.number(example)
        example = example.replace(".", schema.notation.decimal or ".")
    return {
        "name": schema.name,
        "kind": schema.kind,
        "hint": hint(schema),
        "description": schema.description,
        "levels": list(shared.offered_levels(schema)),
        "choices": list(schema.notation.choices),
        "example": example,
        "hasTime": schema.kind == "date" and shared.reads_time_of(schema),
    }


def _words(shared: SharedModel) -> dict[str, Json]:
    """Return each encoder of free text with its inputs' places, and where casefold is not lower."""
    encoding = shared.model.encoding
    owners = encoding.owners.tolist()
    encoders: list[Json] = [
        [owners.index(owner), len(encoder.are_categories), _part_to_json(encoder)]
        for owner, encoder in enumerate(encoding.encoders)
        if isinstance(encoder, WordEncoder)
    ]
    letters = map(chr, range(sys.maxunicode + 1) if encoders else ())
    folded = [each for each in letters if each.casefold() != each.lower()]
    return {"texts": encoders, "folds": [[each, each.casefold()] for each in folded]}


def _part_to_json(part: object) -> Json:
    """Return a part of a model, field by field. An array is given as its bytes."""
    if isinstance(part, np.ndarray):
        kind = "<i4" if part.dtype.kind in "iub" else f"<f{part.itemsize}"
        content = base64.b64encode(np.ascontiguousarray(part, kind).tobytes()).decode()
        return {"array": kind, "shape": list(part.shape), "bytes": content}
    if isinstance(part, tuple):
        return list(map(_part_to_json, part))
    if is_dataclass(part):
        values = {each.name: _part_to_json(getattr(part, each.name)) for each in fields(part)}
        return {"type": type(part).__name__, **values}
    value = part.item() if isinstance(part, np.generic) else part
    assert value is None or isinstance(value, str | int | float)
    return value
