"""The manifest of a project file. Its parts are in `schemas`."""

from msgspec import Struct

from engine.storage.archive import ArchiveFormat
from engine.storage.migrations.project_1 import migrated_project
from engine.storage.schemas.dataset import StoredDataset
from engine.storage.schemas.plan import StoredPlan
from engine.storage.schemas.predicting import StoredStakes, StoredTest
from engine.storage.schemas.publishing import StoredPublishing
from engine.storage.schemas.run import StoredRun, StoredStudy

PROJECT = ArchiveFormat("project", 2, {1: migrated_project})


class StoredTable(Struct, frozen=True):
    dataset: StoredDataset
    source: str | None


class ProjectManifest(Struct, frozen=True):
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
