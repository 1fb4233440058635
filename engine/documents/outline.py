"""The report's content, from which the PDF and the Word file are both made."""

from dataclasses import dataclass, replace
from datetime import date

from engine.analysis import diagnosis, overview, tables, thresholds
from engine.analysis.findings import findings_of
from engine.analysis.verdict import verdict
from engine.charts.catalogue import ONE_CLASS, all_charts
from engine.charts.export import Sheet, image_of
from engine.charts.focus import Focus
from engine.charts.shapes import Heatmap, Whiskers
from engine.common import words
from engine.common.table import Table
from engine.data.names import tidy
from engine.documents.methods import methods
from engine.metrics.catalogue import METRICS

_LONGEST_CELL = 160
_LONGEST_CAPTION = 800
_IN_REPORT = ("roc", "confusion", "intervals", "precision-recall", "calibration")
_SCORES = (
    "accuracy",
    "auc",
    "auc" + tables.INTERVAL,
    "sensitivity",
    "specificity",
    "f1",
    tables.RUNTIME,
)


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # 0 is the title.


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # Opening words, in bold.
    is_note: bool = False
    is_bullet: bool = False


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: float  # Millimetres.
    height: float
    caption: str


@dataclass(frozen=True)
class Grid:
    """A table as text, with the share of the page's width that each column takes."""

    rows: list[list[str]]
    is_number: list[bool]
    shares: list[float]


Block = Heading | Paragraph | Picture | Grid


def outline(focus: Focus) -> list[Block]:
    analysis, problem = focus.analysis, focus.analysis.run.problem
    said = verdict(analysis)
    blocks: list[Block] = [
        Heading(f"Predicting {focus.target}", 0),
        Paragraph(f"A Foldwise report on {problem.dataset.name}, {date.today()}", is_note=True),
    ]
    if focus.out_of_date:
        blocks.append(Paragraph("", words.OUT_OF_DATE))
    blocks += [
        Heading("Verdict"),
        Paragraph(said.after_headline, said.headline),
        Heading("Results"),
        *_table(tables.results_table(analysis, _SCORES)),
    ]
    if focus.chosen.threshold:
        said_in_counts = thresholds.consequences(analysis, focus.chosen, in_full=True)
        blocks.append(Paragraph(said_in_counts, f"{focus.name}. "))
    blocks += [
        Heading("Dataset and findings"),
        *_dataset(focus),
        Heading("Charts"),
        *_pictures(focus),
    ]
    per_class = tables.class_table(analysis, focus.chosen)
    blocks += [Heading(per_class.title), *_table(per_class)]
    if len(fit := diagnosis.diagnosis_table(analysis)):
        blocks += [Heading("Over- and under-fitting"), *_table(fit)]
    blocks += [Heading("Methods"), *map(Paragraph, methods(analysis))]
    shown = [METRICS[key] for key in (*_SCORES, "precision") if key in METRICS]
    meanings = (Paragraph(each.meaning, f"{each.name}. ", is_bullet=True) for each in shown)
    return [_printable(each) for each in (*blocks, Heading("What the scores mean"), *meanings)]


def _printable(block: Block) -> Block:
    """A user's text may hold anything, at any length. A cell or caption must fit on one page."""
    match block:
        case Heading():
            return replace(block, text=words.printable(words.clipped(block.text, _LONGEST_CELL)))
        case Paragraph():
            return replace(
                block, text=words.printable(block.text), lead=words.printable(block.lead)
            )
        case Picture():
            caption = words.clipped(block.caption, _LONGEST_CAPTION)
            return replace(block, caption=words.printable(caption))
        case Grid():
            return replace(block, rows=[list(map(words.printable, row)) for row in block.rows])


def _table(table: Table) -> list[Block]:
    rows = [[words.clipped(tidy(cell), _LONGEST_CELL) for cell in row] for row in table.texts()]
    widths = [
        2 + min(44, max(*(len(word) + 2 for word in head.split()), *map(len, cells), 5))
        for head, *cells in zip(*rows, strict=True)
    ]
    numeric = [field.is_numeric for field in table.fields]
    # Numbers never wrap, so only columns of words give way on a crowded page.
    fixed = sum(width for width, number in zip(widths, numeric, strict=True) if number)
    squeeze = min(1.0, max(96 - fixed, 16) / max(sum(widths) - fixed, 1))
    fitted = [w if number else w * squeeze for w, number in zip(widths, numeric, strict=True)]
    grid = Grid(rows, numeric, [width / sum(fitted) for width in fitted])
    return [grid, Paragraph(table.note, is_note=True)] if table.note else [grid]


def _dataset(focus: Focus) -> list[Block]:
    problem = focus.analysis.run.problem
    sources = [note.message for note in problem.dataset.notes if note.topic == "Source"]
    sentences = [
        f"{problem.dataset.name}: {overview.summary(problem).replace(' ·', ',')}.",
        f"The classes are {words.listed(overview.class_shares(problem), 30)}.",
        f"Not used: {words.named(map(focus.title, problem.unused), 20)}." * bool(problem.unused),
        *(f"Source: {source}" for source in sources),
    ]
    bullets = [
        Paragraph(finding.message, is_bullet=True) for finding in findings_of(focus.analysis)
    ]
    return [
        Paragraph(" ".join(filter(None, sentences))),
        *(bullets or [Paragraph("The checks found nothing to report.")]),
        *_steps(focus),
    ]


def _steps(focus: Focus) -> list[Block]:
    steps = overview.steps_in_words(focus.analysis.run.problem)
    return [Heading("Steps taken on the table"), *map(Paragraph, steps)] if steps else []


def _pictures(focus: Focus) -> list[Block]:
    pictures: list[Block] = []
    for _, exhibit, chart in all_charts(replace(focus, percentages=False)):
        one_of_many = exhibit.option is ONE_CLASS and focus.analysis.positive is None
        if not exhibit.study and (exhibit.key not in _IN_REPORT or one_of_many):
            continue
        sheet = Sheet(150, 100, 220)
        if isinstance(chart, Heatmap) and len(chart.classes) > 12:
            sheet = replace(sheet, height=150)
        elif isinstance(chart, Whiskers):
            sheet = replace(sheet, height=min(120, max(100, 40 + 5 * len(chart.dots))))
        caption = chart.reading or exhibit.how_to_read
        pictures.append(Picture(image_of(chart, sheet), sheet.width, sheet.height, caption))
    return pictures
