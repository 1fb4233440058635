"""The report's sections on the model at work: the list, the changes in its rows, and one case."""

from collections.abc import Iterator

from engine.common import words
from engine.reporting.inputs import ReportInputs
from engine.reporting.report.items import Illustration, SectionItem
from engine.reporting.statements import outlook_of, sureness_table
from engine.reporting.writers.outline import Paragraph

_MOST_DRAWN = 4


def acting(dossier: ReportInputs) -> Iterator[SectionItem]:
    if dossier.focus.chosen.is_baseline:
        return
    if dossier.analysis.positive is None:
        yield sureness_table(dossier.focus)
        return
    outlook = outlook_of(dossier)
    yield f"A case is {dossier.focus.class_name}. {outlook.headline}"
    yield outlook.table()
    yield Illustration({"gain": outlook.chart()})


def ranked_list(dossier: ReportInputs) -> Iterator[SectionItem]:
    if listed := dossier.listed:
        yield listed.summary
        yield from (Paragraph(each.seen, is_bullet=True) for each in listed.findings)
        yield listed.top


def changes(dossier: ReportInputs) -> Iterator[SectionItem]:
    listed = dossier.listed
    if listed is None or listed.changes is None:
        return
    found = listed.changes
    rows = f"{words.counted(found.rows, 'row')} of {words.quoted(listed.source)}"
    yield f"We compared {rows} with the training data. {found.sentences[0]}"
    yield found.table()
    shifted = [each for each in found.listed if each.has_shifted][:_MOST_DRAWN]
    for change in shifted or [found.chances]:
        yield Illustration({"Changes": found.chart(change)})


def one_case(dossier: ReportInputs) -> Iterator[SectionItem]:
    if told := dossier.case:
        yield told.chance
        yield told.values
        yield Illustration({"Reasons": told.reasons})
