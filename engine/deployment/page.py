"""One HTML file with a form. It holds its model, script and style, and may request nothing."""

import base64
import hashlib
import html
import json
import sys
from dataclasses import fields, is_dataclass
from string import Template

import numpy as np

from engine.common import words
from engine.common.files import RESOURCES
from engine.data.schema import ColumnSchema
from engine.deployment import trials
from engine.deployment.description import describe, hint
from engine.deployment.program.inputs import Program, day_text
from engine.deployment.program.nodes import in_order, look_up, node_of
from engine.deployment.subject import SharedModel
from engine.model.words import WordEncoder

_FOLDER = RESOURCES / "page"
_SCRIPTS = ("operations.js", "predictors.js", "model.js", "form.js")
Json = None | bool | float | str | list["Json"] | dict[str, "Json"]


def page(subject: SharedModel) -> bytes:
    about = describe(subject)
    script = "\n".join((_FOLDER / name).read_text("utf-8") for name in _SCRIPTS)
    data = json.dumps(_data(subject), separators=(",", ":"), allow_nan=False)
    facts = (f"<dt>{_text(key)}</dt><dd>{_text(text)}</dd>" for key, text in about.facts.items())
    steps = "".join(f"<li>{_text(each)}</li>" for each in about.steps)
    filled = Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        title=_text(about.title),
        facts="\n".join(facts),
        steps=f"<dt>Steps</dt><dd><ol>{steps}</ol></dd>" if steps else "",
        style=(_FOLDER / "page.css").read_text("utf-8"),
        data=data.replace("<", "\\u003c"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return filled.encode()


def _text(text: str) -> str:
    return html.escape(words.printable(text))


def _data(subject: SharedModel) -> Json:
    model = subject.model
    program = Program(subject)
    trials.require_same_inputs(program)
    raw = [each.node for each in program.raw]
    for index, position in enumerate(model.encoding.preprocessor.categories):
        slots = {level: float(slot) for level, slot in program.slots(index).items()}
        raw[position] = look_up(raw[position], slots, 0)
    raw = [each if at in subject.used else node_of(None) for at, each in enumerate(raw)]
    remarks = program.remarks(raw)
    nodes = in_order([*raw, *(each.applies for each in remarks)])
    place = {node: at for at, node in enumerate(nodes)}
    asked = program.fields(raw)
    case = trials.example(subject, asked)
    return {
        "classes": list(model.classes),
        "positive": model.positive,
        "threshold": model.threshold,
        "fields": [_field(subject, each, case) for each in asked],
        "nodes": [
            [
                node.operation,
                [place[each] for each in node.arguments],
                node.value if node.table is None else [list(each) for each in node.table.items()],
            ]
            for node in nodes
        ],
        "raw": [place[each] for each in raw],
        "remarks": [[place[each.applies], each.text] for each in remarks],
        "preparation": _plain(model.encoding.preprocessor),
        "members": _plain(model.members),
        **_words(subject),
    }


def _field(subject: SharedModel, known: ColumnSchema, case: trials.TrialCase) -> Json:
    example = case[known.name]
    if isinstance(example, float):
        example = day_text(example) if known.kind == "date" else words.number(example)
        example = example.replace(".", known.notation.decimal or ".")
    return {
        "name": known.name,
        "kind": known.kind,
        "hint": hint(known),
        "description": known.description,
        "levels": list(subject.offered_levels(known)),
        "choices": list(known.notation.choices),
        "example": example,
        "hasTime": known.kind == "date" and subject.reads_time_of(known),
    }


def _words(subject: SharedModel) -> dict[str, Json]:
    """Each encoder of free text with its inputs' places, and where casefold is not lower."""
    encoding = subject.model.encoding
    owners = encoding.owners.tolist()
    encoders: list[Json] = [
        [owners.index(owner), len(encoder.are_categories), _plain(encoder)]
        for owner, encoder in enumerate(encoding.encoders)
        if isinstance(encoder, WordEncoder)
    ]
    letters = map(chr, range(sys.maxunicode + 1) if encoders else ())
    folded = [each for each in letters if each.casefold() != each.lower()]
    return {"texts": encoders, "folds": [[each, each.casefold()] for each in folded]}


def _plain(part: object) -> Json:
    """A part of a model, field by field. An array is its bytes."""
    if isinstance(part, np.ndarray):
        kind = "<i4" if part.dtype.kind in "iub" else f"<f{part.itemsize}"
        content = base64.b64encode(np.ascontiguousarray(part, kind).tobytes()).decode()
        return {"array": kind, "shape": list(part.shape), "bytes": content}
    if isinstance(part, tuple):
        return list(map(_plain, part))
    if is_dataclass(part):
        values = {each.name: _plain(getattr(part, each.name)) for each in fields(part)}
        return {"type": type(part).__name__, **values}
    value = part.item() if isinstance(part, np.generic) else part
    assert value is None or isinstance(value, str | int | float)
    return value
