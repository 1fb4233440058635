"""Steps as they are stored. Another file's table is stored apart, and named here by its digest."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from msgspec import Struct

from engine.data.steps import kinds

Attachments = Mapping[str, kinds.Attachment]
NO_TABLES: Attachments = MappingProxyType({})


class _Stored(Struct, frozen=True, tag_field="step"):
    pass


class StoredRename(_Stored, frozen=True, tag="rename"):
    column: str
    name: str


class StoredBlank(_Stored, frozen=True, tag="blank"):
    column: str
    values: tuple[str, ...]


class StoredRecode(_Stored, frozen=True, tag="recode"):
    column: str
    pairs: tuple[tuple[str, str], ...]


class StoredCut(_Stored, frozen=True, tag="cut"):
    column: str
    edges: tuple[float, ...]
    name: str


class StoredFormula(_Stored, frozen=True, tag="formula"):
    name: str
    expression: str


class StoredKeep(_Stored, frozen=True, tag="where"):
    expression: str


class StoredAppend(_Stored, frozen=True, tag="append"):
    file: str
    digest: str


class StoredJoin(_Stored, frozen=True, tag="join"):
    column: str
    file: str
    digest: str
    key: str
    brought: tuple[tuple[str, str], ...]


class StoredTranspose(_Stored, frozen=True, tag="transpose"):
    pass


StoredStep = (
    StoredRename | StoredBlank | StoredRecode | StoredCut | StoredFormula | StoredKeep
    | StoredAppend | StoredJoin | StoredTranspose
)  # fmt: skip


def stored_step(step: kinds.Step) -> StoredStep:
    match step:
        case kinds.Rename():
            return StoredRename(step.column, step.name)
        case kinds.Blank():
            return StoredBlank(step.column, step.values)
        case kinds.Recode():
            return StoredRecode(step.column, step.pairs)
        case kinds.Cut():
            return StoredCut(step.column, step.edges, step.name)
        case kinds.Formula():
            return StoredFormula(step.name, step.expression)
        case kinds.Keep():
            return StoredKeep(step.expression)
        case kinds.Append():
            return StoredAppend(step.table.name, step.table.digest)
        case kinds.Join():
            table = step.table
            return StoredJoin(step.column, table.name, table.digest, step.key, step.brought)
        case kinds.Transpose():
            return StoredTranspose()
    raise TypeError(f"{type(step).__name__} has no stored form.")


def restored_step(stored: StoredStep, tables: Attachments = NO_TABLES) -> kinds.Step:
    match stored:
        case StoredRename():
            return kinds.Rename(column=stored.column, name=stored.name)
        case StoredBlank():
            return kinds.Blank(column=stored.column, values=stored.values)
        case StoredRecode():
            return kinds.Recode(column=stored.column, pairs=stored.pairs)
        case StoredCut():
            return kinds.Cut(column=stored.column, edges=stored.edges, name=stored.name)
        case StoredFormula():
            return kinds.Formula(expression=stored.expression, name=stored.name)
        case StoredKeep():
            return kinds.Keep(expression=stored.expression)
        case StoredAppend():
            return kinds.Append(_attachment(stored, tables))
        case StoredJoin():
            table = _attachment(stored, tables)
            return kinds.Join(stored.column, table, key=stored.key, brought=stored.brought)
        case StoredTranspose():
            return kinds.Transpose()


def _attachment(stored: StoredAppend | StoredJoin, tables: Attachments) -> kinds.Attachment:
    table = tables.get(stored.digest) or kinds.Attachment(stored.file, stored.digest)
    return replace(table, name=stored.file)
