"""The files behind the open project, and whether anything else has written them since."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine import workflows
from engine.common.files import Stamp, same_file, stamp_of
from engine.storage.project import Project
from engine.storage.sources import source_files

Stamps = Mapping[Path, Stamp | None]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    return {path: stamp_of(path) for path in paths}


@dataclass(frozen=True)
class Origin:
    source: workflows.Source | None = None  # The file or pasted text, for reading it again.
    # Each file as it was when it last held the project's cells, or when the user let it differ.
    settled: Stamps = field(default_factory=dict)
    project: Path | None = None
    project_stamp: Stamp | None = None

    @staticmethod
    def of_source(source: workflows.Source | None) -> "Origin":
        if isinstance(source, Path):
            return Origin(source.absolute(), stamps_of([source.resolve()]))
        return Origin(source)

    @staticmethod
    def of_project(path: Path, stamp: Stamp | None, project: Project) -> "Origin":
        source = Path(project.source) if project.source else None
        return Origin(source if source and source.exists() else None, {}, path.absolute(), stamp)

    def unsettled(self, project: Project) -> Stamps:
        """Return the project's files that may no longer hold what was read from them."""
        now = stamps_of(source_files(project))
        return {path: at for path, at in now.items() if at not in (None, self.settled.get(path))}

    def settling(self, stamps: Stamps) -> "Origin":
        return replace(self, settled={**self.settled, **stamps})

    def was_saved_elsewhere(self, path: Path) -> bool:
        if self.project is None or not same_file(path, self.project):
            return False
        return stamp_of(path) not in (None, self.project_stamp)

    def saved_as(self, path: Path, stamp: Stamp | None) -> "Origin":
        return replace(self, project=path.absolute(), project_stamp=stamp)
