"""The manifest of a project file. Its parts are in `schemas`."""

from msgspec import Struct

from engine.documents.archive import Format
from engine.documents.schemas.dataset import StoredDataset
from engine.documents.schemas.format_1 import migrated_project
from engine.documents.schemas.plan import StoredPlan
from engine.documents.schemas.predicting import StoredStakes, StoredTest
from engine.documents.schemas.publishing import StoredPublishing
from engine.documents.schemas.run import StoredRun, StoredStudy

PROJECT = Format("project", 2, {1: migrated_project})


class StoredTable(Struct, frozen=True):
    dataset: StoredDataset
    source: str | None


class Manifest(Struct, frozen=True):
    dataset: StoredDataset
    plan: StoredPlan
    run: StoredRun | None
    studies: tuple[StoredStudy, ...]
    selected: str | None = None
    source: str | None = None
    tables: dict[str, StoredTable] = {}  # Those that steps append or join, by their digests.
    test: StoredTest | None = None
    stakes: StoredStakes | None = None
    publishing: StoredPublishing | None = None
    history: tuple[StoredRun, ...] = ()
