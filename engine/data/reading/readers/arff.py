"""Reads Weka's format, dense or sparse. SciPy's reader takes neither text columns nor accents."""

import datetime
import re
from dataclasses import dataclass

import pyarrow as pa

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Kind, Note
from engine.data.reading.readers.declared import DeclaredColumn
from engine.data.reading.readers.delimited import decode

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")
_SPECIAL = re.compile(r"""['"{%\s]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_DATE_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
# Java's letters for the parts of a date, as Python's. A whole run is looked up before its letter.
_DATE_PARTS = {"yy": "%y", "y": "%Y", "MMM": "%b", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j"}
_DATE_PARTS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "%": "%%"}
_DATE_PARTS |= {"EEEE": "%A", "E": "%a", "Z": "%z", "X": "%z", "z": "%Z"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    details: list[str]  # The values of a nominal one, or the format of a date.

    @property
    def unlisted(self) -> str:
        """Its value in a sparse row that leaves it out."""
        return self.details[0] if self.type == "{" and self.details else "0"


def read_arff(data: bytes, options: ImportOptions) -> tuple[list[DeclaredColumn], list[Note]]:
    text = decode(data, options.encoding)[0]
    lines = enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1)
    attributes = []
    for _, line in lines:
        if found := _ATTRIBUTE.match(line):
            attributes.append(_attribute(found[1], found[2]))
        elif line.lower().startswith("@data"):
            break
    rows = []
    weighted = 0
    for number, line in lines:
        if line and not line.startswith("%"):
            row, has_weight = _row(line, attributes, number)
            rows.append(row)
            weighted += has_weight
            limits.check_shape(len(rows), len(attributes))
    columns = list(zip(*rows, strict=True)) or [()] * len(attributes)
    message = f"The weights on {words.counted(weighted, 'row')} are not used: each row counts once."
    notes = [Note("Weights", message)] if weighted else []
    return list(map(_declared, attributes, columns)), notes


def _attribute(name: str, declaration: str) -> _Attribute:
    tokens = _tokens(declaration) or [""]
    if tokens[0].lower() == "relational":
        raise InputError(
            f"{words.quoted(_unquoted(name))} holds a table within each row, and Foldwise needs "
            "one value in each cell. Flatten it in Weka, and save it again."
        )
    details = [_unquoted(token) for token in tokens[1:] if token not in ",}"]
    return _Attribute(_unquoted(name), tokens[0].lower(), details)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _row(line: str, attributes: list[_Attribute], number: int) -> tuple[list[str], bool]:
    """Return a line's cells, and whether it has a weight."""
    if not _SPECIAL.search(line):
        row = line.split(",")
        return _first_that_fits([row], len(attributes), number), False
    tokens = _tokens(line)
    has_weight = len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}")
    if has_weight:
        tokens = tokens[:-3]
    values = [_unquoted(token) for token in tokens if token not in ("{", "}", ",")]
    if tokens[0] == "{":
        row = [attribute.unlisted for attribute in attributes]
        for position, value in zip(values[::2], values[1::2], strict=True):
            row[int(position)] = value
        return row, has_weight
    # Other programs leave cells empty, and spaces unquoted, where Weka would not.
    between_commas = [""]
    for token in tokens:
        if token == ",":
            between_commas.append("")
        else:
            between_commas[-1] = f"{between_commas[-1]} {_unquoted(token)}".strip()
    return _first_that_fits([values, between_commas], len(attributes), number), has_weight


def _first_that_fits(readings: list[list[str]], width: int, number: int) -> list[str]:
    for row in readings:
        if len(row) == width or row[width:] == [""]:
            return row[:width]
    raise InputError(
        f"Line {number} has {words.counted(len(readings[0]), 'value')}, but the file declares "
        f"{words.counted(width, 'column')}. Mend or remove that line."
    )


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])
    return text


def _declared(attribute: _Attribute, cells: tuple[str, ...]) -> DeclaredColumn:
    if attribute.type == "date" and attribute.details:
        return DeclaredColumn(attribute.name, _dates(attribute, cells))
    kind: Kind | None = "category" if attribute.type == "{" else None
    return DeclaredColumn(attribute.name, pa.array(cells, pa.string()), kind)


def _dates(attribute: _Attribute, cells: tuple[str, ...]) -> pa.Array:
    declared = " ".join(attribute.details)
    form = _DATE_PART.sub(_date_part, declared)
    moments: dict[str, datetime.datetime | None] = {"?": None, "": None}
    for text in cells:
        if text not in moments:
            try:
                moments[text] = datetime.datetime.strptime(text, form).replace(tzinfo=None)
            except (ValueError, re.error):
                raise InputError(
                    f"In {words.quoted(attribute.name)}, {words.quoted(text)} is not a date of "
                    f"the declared form, {words.quoted(declared)}. Mend the one or the other."
                ) from None
    return pa.array([moments[text] for text in cells], pa.timestamp("ms"))


def _date_part(found: re.Match[str]) -> str:
    run = found[0]
    if run.startswith("'"):
        return run.strip("'").replace("%", "%%") or "'"
    return _DATE_PARTS.get(run) or _DATE_PARTS.get(run[0], run)
