"""The names, types and defaults that projects and models store match `format.txt`.

To write that file again: python -m tests.engine.storage.test_format
"""

import difflib
import pkgutil
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import inspect

import engine
from engine.data.checks.finding import Finding
from engine.storage.codec import OPTIONAL_FIELDS
from engine.storage.model_file import MODEL
from engine.storage.project_file import PROJECT
from engine.storage.schemas.model import ModelManifest
from engine.storage.schemas.model_parts import PARTS
from engine.storage.schemas.project import ProjectManifest
from engine.storage.schemas.steps import STORED_STEPS

SNAPSHOT = Path(__file__).with_name("format.txt")
ADVICE = """\
The stored format has changed, so files that users have saved may no longer open.

- If a field was renamed, removed or given another type or default, keep it as it was: users' files
  hold it. Or else raise the version and add a migration, as
  resources/docs/development/formats.md says.
- If you added a finding, a step, a part or an optional field, or have raised the version, write
  the snapshot again: python -m tests.engine.storage.test_format
"""


class Description:
    """Describes each record once, under the path where it is first met and not its class's name."""

    def __init__(self):
        self.paths = {}
        self.records = {}

    def add_record(self, kind, path):
        self.paths[kind.cls] = path
        lines = self.records[path] = []
        for field in kind.fields:
            text = self.type_text(field.type, f"{path}.{field.name}")
            lines.append(f"  {field.encode_name}: {text}{default_text(kind, field)}")

    def type_text(self, kind, path):
        match kind:
            case inspect.StructType() | inspect.DataclassType():
                if kind.cls not in self.paths:
                    self.add_record(kind, path)
                return self.paths[kind.cls]
            case inspect.UnionType():
                return " | ".join(self.type_text(each, path) for each in kind.types)
            case inspect.VarTupleType() | inspect.ListType():
                return f"[{self.type_text(kind.item_type, path)}]"
            case inspect.TupleType():
                return f"({', '.join(self.type_text(each, path) for each in kind.item_types)})"
            case inspect.DictType():
                key = self.type_text(kind.key_type, path)
                return f"{{{key}: {self.type_text(kind.value_type, path)}}}"
            case inspect.LiteralType():
                return " | ".join(sorted(map(repr, kind.values)))
            case inspect.CustomType():
                return kind.cls.__name__.lower()
        return type(kind).__name__.removesuffix("Type").lower()

    def fields_text(self, kind, path, without=()):
        own = [field for field in inspect.type_info(kind).fields if field.name not in without]
        return ", ".join(f"{each.name}: {self.type_text(each.type, path)}" for each in own)


def default_text(kind, field):
    may_be_absent = field.name in OPTIONAL_FIELDS.get(kind.cls, ())
    if field.required or not (isinstance(kind, inspect.StructType) or may_be_absent):
        return ""
    default = (
        field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    )
    return f" = {msgspec.json.encode(default).decode()}"


def finding_kinds():
    for module in pkgutil.walk_packages(engine.__path__, "engine."):
        import_module(module.name)
    return sorted(each for each in Finding.kinds.items() if each[1].__module__.startswith("engine"))


def current_format():
    description = Description()
    description.add_record(inspect.type_info(ProjectManifest), "project")
    description.add_record(inspect.type_info(ModelManifest), "model")
    lines = [f"{each.name}, version {each.version}" for each in (PROJECT, MODEL)]
    for tag, kind in sorted(STORED_STEPS.items()):
        lines.append(f"step {tag}({description.fields_text(kind, tag)})")
    for name, (_, keys) in sorted(PARTS.items()):
        lines.append(f"part {name}({', '.join(keys.split())})")
    shared = {field.name for field in fields(Finding)}
    for (code, variant), kind in finding_kinds():
        name = f"{code}/{variant}" if variant else code
        lines.append(f"finding {name}({description.fields_text(kind, name, shared)})")
    for path, record in description.records.items():
        lines += [path, *record]
    return lines


def test_the_stored_format_is_as_in_its_snapshot():
    saved = SNAPSHOT.read_text("utf-8").splitlines()
    changes = difflib.unified_diff(saved, current_format(), "format.txt", "now", lineterm="")
    difference = "\n".join(changes)
    assert not difference, f"{ADVICE}\n{difference}"


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(current_format()) + "\n", "utf-8")
