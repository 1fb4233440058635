"""The files behind the open project, and whether anything else has written them since."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine import workflows
from engine.common.files import Stamp, same_file, stamp_of
from engine.storage.project import Project


@dataclass(frozen=True)
class Origin:
    source: workflows.Source | None = None  # The file or pasted text, for reading it again.
    source_stamp: Stamp | None = None
    project: Path | None = None
    project_stamp: Stamp | None = None

    @staticmethod
    def of_source(source: workflows.Source | None) -> "Origin":
        if isinstance(source, Path):
            return Origin(source.absolute(), stamp_of(source))
        return Origin(source)

    @staticmethod
    def of_project(path: Path, stamp: Stamp | None, project: Project) -> "Origin":
        """A data file that is newer than the project has changed since it was read."""
        now = stamp_of(Path(project.source)) if project.source else None
        if project.source is None or now is None or stamp is None:
            return Origin(None, None, path.absolute(), stamp)
        read = now if now.modified <= stamp.modified else None
        return Origin(Path(project.source), read, path.absolute(), stamp)

    @property
    def source_has_changed(self) -> bool:
        now = stamp_of(self.source) if isinstance(self.source, Path) else None
        return now is not None and now != self.source_stamp

    def ignoring_change(self) -> "Origin":
        return replace(self, source_stamp=Origin.of_source(self.source).source_stamp)

    def was_saved_elsewhere(self, path: Path) -> bool:
        if self.project is None or not same_file(path, self.project):
            return False
        return stamp_of(path) not in (None, self.project_stamp)

    def saved_as(self, path: Path, stamp: Stamp | None) -> "Origin":
        return replace(self, project=path.absolute(), project_stamp=stamp)
