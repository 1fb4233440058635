"""Writing projects and exports. Each passes the one guard, and returns what to tell the user."""

from dataclasses import dataclass
from pathlib import Path

from engine.common.files import Guard
from engine.common.table import Table
from engine.plotting.figures import FigureSize, MultiPanel
from engine.plotting.shapes import Chart
from engine.reporting import exports
from engine.reporting.exports import charts_in
from engine.reporting.inputs import ReportInputs
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.sheets import require_table_name, write_table
from engine.storage.project import Project

__all__ = ["charts_in", "require_table_name"]
_REPORTS = ("report.pdf", "report.docx")
_SLIDES = "slides.pptx"
_WORKBOOK = "results.xlsx"


@dataclass(frozen=True)
class Picture:
    chart: Chart | MultiPanel
    sheet: FigureSize


def guard_of(work: Project) -> Guard:
    """Where a project does not say where its data file is now, the file's name must do."""
    files = [(work.source, work.dataset.name)]
    files += [(each.path, each.dataset.name) for each in work.attachments if each.dataset]
    found = {path for path, _ in files if path and Path(path).exists()}
    names = tuple(name for path, name in files if path not in found)
    return Guard(tuple(map(Path, sorted(found))), names)


def save(work: Project, path: Path, guard: Guard) -> None:
    from engine.storage.project_file import save_project

    guard.require_safe(path)
    save_project(work, path)


def export(
    subject: ReportInputs | ResultSelection | Table | Picture, path: Path, guard: Guard
) -> list[str]:
    """The name's ending chooses the format. A Dossier makes a report or slides."""
    guard.require_safe(path)
    if isinstance(subject, Table):
        return write_table(subject, path)
    if isinstance(subject, Picture):
        from engine.plotting.export import export_chart

        export_chart(subject.chart, subject.sheet, path)
        return []
    if isinstance(subject, ResultSelection):
        return exports.save_results(subject, path)
    if path.suffix.lower() == ".pptx":
        return exports.save_slides(subject, path)
    return exports.save_reports(subject, path)


def export_charts(
    focus: ResultSelection, folder: Path, guard: Guard, tidy: bool = False
) -> list[str]:
    """Every chart. With `tidy`, those of an earlier export are removed."""
    guard.require_safe(*charts_in(folder))
    return exports.save_charts(focus, folder, tidy)


def folder_outputs(folder: Path) -> list[Path]:
    """The files that `export_folder` may replace."""
    return [*(folder / name for name in (*_REPORTS, _SLIDES, _WORKBOOK)), *charts_in(folder)]


def export_folder(dossier: ReportInputs, folder: Path, guard: Guard) -> list[str]:
    """Every chart, both reports, the slides and the workbook."""
    guard.require_safe(*folder_outputs(folder))
    messages = [
        *exports.save_charts(dossier.focus, folder),
        *exports.save_reports(dossier, *(folder / name for name in _REPORTS)),
        *exports.save_slides(dossier, folder / _SLIDES),
        *exports.save_results(dossier.focus, folder / _WORKBOOK),
    ]
    return list(dict.fromkeys(messages))
