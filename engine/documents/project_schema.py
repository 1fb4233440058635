"""The manifest of a project file.

These fields, and those of the values inside them, are the stored format. Adding one with a default
is safe; any other change needs a new version and a migration.
"""

from dataclasses import dataclass
from typing import Literal

from engine.classifiers.entry import Choice, Value
from engine.data.checks.finding import Finding
from engine.data.dataset import ImportOptions, Kind, Notation, Note
from engine.data.selection import ScoreColumn
from engine.documents.archive import Format
from engine.studies.study import Study
from engine.validation.plan import Plan, Scheme
from engine.validation.run import FoldFacts

PROJECT = Format("project", 1)


@dataclass(frozen=True)
class StoredColumn:
    name: str
    kind: Kind
    levels: tuple[str, ...]
    notation: Notation


@dataclass(frozen=True)
class StoredDataset:
    name: str
    columns: tuple[StoredColumn, ...]
    notes: tuple[Note, ...]
    asked: ImportOptions
    used: ImportOptions
    sheets: tuple[str, ...]


@dataclass(frozen=True)
class StoredResult:
    key: str
    source: Literal["baseline", "fitted", "score", "model"]
    choice: Choice | None
    score: ScoreColumn | None
    facts: tuple[FoldFacts, ...]
    settings: tuple[tuple[str, Value], ...]
    error: str | None


@dataclass(frozen=True)
class StoredRun:
    plan: Plan
    scheme: Scheme
    classes: tuple[str, ...]
    set_aside: tuple[tuple[str, int], ...]
    findings: tuple[Finding, ...]
    results: tuple[StoredResult, ...]
    versions: dict[str, str]


@dataclass(frozen=True)
class Manifest:
    dataset: StoredDataset
    plan: Plan
    run: StoredRun | None
    studies: tuple[Study, ...]
