"""Everything that can be handed over about a run. The libraries load only when asked for."""

from collections.abc import Sequence
from pathlib import Path

from engine.charts.focus import Focus
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import replacing


def save_reports(focus: Focus, *paths: Path) -> list[str]:
    from engine.documents.outline import outline
    from engine.documents.pdf import pdf_of
    from engine.documents.word import word_of

    writers = {".pdf": pdf_of, ".docx": word_of}
    if wrong := [path.name for path in paths if path.suffix.lower() not in writers]:
        raise InputError(f"{words.named(wrong)} must end in .pdf or .docx.")
    blocks = outline(focus)
    for path in paths:
        with replacing(path) as draft:
            draft.write_bytes(writers[path.suffix.lower()](blocks))
    return []


def save_charts(
    focus: Focus, folder: Path, kinds: Sequence[str] = ("png", "svg", "pdf")
) -> list[str]:
    from engine.charts.catalogue import all_charts
    from engine.charts.export import Sheet, export_chart

    for name, _, chart in all_charts(focus):
        for kind in kinds:
            export_chart(chart, Sheet(), folder / f"{name}.{kind}")
    return []


def save_results(focus: Focus, path: Path) -> list[str]:
    from engine.documents.workbook import save_workbook

    return save_workbook(focus, path)
