"""Saves everything that can be handed over about a run. The libraries load only when asked for."""

import re
from contextlib import suppress
from pathlib import Path

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import replacing
from engine.reporting.inputs import ReportInputs
from engine.reporting.selection import ResultSelection

_CHART_SUFFIXES = (".png", ".svg", ".pdf")


def save_reports(inputs: ReportInputs, *paths: Path) -> list[str]:
    from engine.reporting.report.assembly import report_blocks
    from engine.reporting.writers.outline import FigureImage
    from engine.reporting.writers.pdf import pdf_of, unprintable
    from engine.reporting.writers.word import word_of

    writers = {".pdf": pdf_of, ".docx": word_of}
    if wrong := [path.name for path in paths if path.suffix.lower() not in writers]:
        raise InputError(f"{words.named(wrong)} must end in .pdf or .docx.")
    blocks = report_blocks(inputs)
    for path in paths:
        with replacing(path) as draft:
            draft.write_bytes(writers[path.suffix.lower()](blocks))
    undrawn = "".join(each.undrawn for each in blocks if isinstance(each, FigureImage))
    messages = [*inputs.gaps, *_font_warnings(undrawn, "the report's figures")]
    if any(path.suffix.lower() == ".pdf" for path in paths):
        messages += _font_warnings(unprintable(blocks), "the PDF's text")
    return messages


def save_slides(inputs: ReportInputs, path: Path) -> list[str]:
    from engine.reporting.slides import slides_of
    from engine.reporting.writers.powerpoint import powerpoint_of

    warning = words.OUT_OF_DATE if inputs.selection.out_of_date else ""
    content, undrawn = powerpoint_of(slides_of(inputs), warning)
    with replacing(path) as draft:
        draft.write_bytes(content)
    return [*inputs.gaps, *_font_warnings(undrawn, "the slides' pictures")]


def _font_warnings(characters: str, place: str) -> list[str]:
    if not characters:
        return []
    listed = words.listed(dict.fromkeys(characters), 12)
    return [
        f"No usable font on this computer has {listed}, so {place} may show a gap or a box "
        "instead. Install a font for that script, and export again."
    ]


def save_charts(selection: ResultSelection, folder: Path, tidy: bool = False) -> list[str]:
    """Return a message about any charts of an earlier export, unless `tidy` removes them."""
    from engine.plotting.export import export_chart
    from engine.plotting.figures import FigureSize
    from engine.reporting.charts.catalogue import all_charts

    written = []
    for name, _, chart in all_charts(selection):
        for suffix in _CHART_SUFFIXES:
            written.append(folder / f"{name}{suffix}")
            export_chart(chart, FigureSize(), written[-1])
    older = [path for path in charts_in(folder) if path not in written]
    if tidy:
        for path in older:
            with suppress(OSError):
                path.unlink()
    if left := [path.name for path in older if path.exists()]:
        return [f"These charts in the folder are from an earlier export: {words.named(left)}."]
    return []


def charts_in(folder: Path) -> list[Path]:
    """Return the files there that have a name which `save_charts` gives, for any run."""
    from engine.reporting.charts.catalogue import CHART_SPECS

    settings = {key for entry in CLASSIFIERS.values() for key in entry.ladders}
    of_study = rf"-({'|'.join(CLASSIFIERS)})(-\d+)?(-({'|'.join(settings)}))?"
    names = "|".join(
        each.key + of_study if each.study else each.key
        for each in CHART_SPECS.values()
        if not each.is_table
    )
    return sorted(
        path
        for path in folder.glob("*")
        if path.suffix in _CHART_SUFFIXES and re.fullmatch(names, path.stem)
    )


def save_results(selection: ResultSelection, path: Path) -> list[str]:
    from engine.reporting.workbook import save_workbook

    return save_workbook(selection, path)
