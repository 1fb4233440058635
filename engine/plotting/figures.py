"""What the user has chosen about exported figures, and a chart as those choices leave it."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from engine.plotting.shapes import Chart, Lines, Series, Whiskers

LETTERS = "ABCDEF"
MM_PER_INCH = 25.4
RING = "Ring at the threshold"  # It can be hidden as a curve can.
_QUOTED = "“[^”]*”"  # The user's own text, which is passed over.
_TEXTS = ("title", "x_label", "y_label", "legend_title")
_TALLEST = 240  # Millimetres: what a journal's page has room for.
_NARROWEST_PANEL = 78


@dataclass(frozen=True)
class FigureSize:
    width: float = 160  # Millimetres.
    height: float = 125
    dpi: int = 300
    greyscale: bool = False
    footer: bool = True

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / MM_PER_INCH * self.dpi), round(
            self.height / MM_PER_INCH * self.dpi
        )


_SLIDE = FigureSize(254, 143, 200)
PRESETS = {
    "Page": FigureSize(),
    "Journal column": FigureSize(85, 92),
    "Journal, 1½ columns": FigureSize(130, 110),
    "Journal, two columns": FigureSize(175, 125),
    "Slide": _SLIDE,
}


def grid_of(panels: int, width: float) -> tuple[int, int]:
    """Return rows and columns. No panel is made much narrower than a journal's column."""
    most = max(1, int(width // _NARROWEST_PANEL))
    columns = min(most, 2 if panels == 4 else 3, panels)
    return math.ceil(panels / columns), columns


def preset_for(name: str, panels: int) -> FigureSize:
    """Return the preset's width, with a height that suits this many panels."""
    figure_size = PRESETS[name]
    if panels == 1 or figure_size is _SLIDE:
        return figure_size
    rows, columns = grid_of(panels, figure_size.width)
    return replace(
        figure_size, height=min(_TALLEST, round(rows * min(figure_size.width / columns, 90)) + 14)
    )


@dataclass(frozen=True)
class Layout:
    panels: tuple[str, ...]  # The key of each chart.
    figure_size: FigureSize


@dataclass(frozen=True)
class FigureSettings:
    """The user's changes to exported charts.

    A new wording goes with the text that it replaces. So it holds in every chart, and a title
    that was written for one positive class is never put on the chart of another.
    """

    wording: tuple[tuple[str, str], ...] = ()
    hidden: tuple[tuple[str, str], ...] = ()  # A chart's key, and the label of one of its curves.
    intervals: bool = False  # In legends.
    layouts: tuple[Layout, ...] = ()  # The latest first.

    def worded(self, own: str) -> str:
        return dict(self.wording).get(own, own)

    def rewording(self, own: str, text: str) -> Self:
        kept = tuple(pair for pair in self.wording if pair[0] != own)
        return replace(self, wording=kept if text == own else (*kept, (own, text)))

    def showing(self, key: str, label: str, is_shown: bool) -> Self:
        kept = tuple(pair for pair in self.hidden if pair != (key, label))
        return replace(self, hidden=kept if is_shown else (*kept, (key, label)))

    def hiding(self, key: str, labels: Iterable[str]) -> Self:
        added = ((key, label) for label in labels)
        return replace(self, hidden=tuple(dict.fromkeys([*self.hidden, *added])))

    def keeping(self, layout: Layout) -> Self:
        others = (each for each in self.layouts if each.panels[0] != layout.panels[0])
        return replace(self, layouts=(layout, *others))

    def layout_of(self, key: str) -> Layout | None:
        return next((each for each in self.layouts if each.panels[0] == key), None)

    def edited(self, key: str, chart: Chart) -> Chart:
        hidden = {label for own, label in self.hidden if own == key}
        if hidden >= set(curves_of(chart)) - {RING}:  # Those of another run were left showing.
            hidden = set()
        texts = {name: self.worded(text) for name, text in texts_of(chart).items()}
        chart = replace(chart, **texts)  # type: ignore[arg-type]
        if isinstance(chart, Lines):
            return self._edited_lines(chart, hidden)
        if isinstance(chart, Whiskers):
            dots = [dot for dot in chart.dots if dot.label not in hidden]
            return replace(chart, dots=[replace(d, label=self.worded(d.label)) for d in dots])
        return chart

    def _edited_lines(self, chart: Lines, hidden: set[str]) -> Lines:
        shown = []
        owner = ""  # A curve that the legend does not list goes with the last one that it does.
        for each in chart.series:
            owner = each.label if each.in_legend else owner
            if owner not in hidden:
                shown.append(each)
        chosen = next((each.label for each in chart.series if each.role == "chosen"), "")
        ring = chart.marker_caption.replace(chosen, self.worded(chosen), 1)
        if hidden & {RING, chosen}:
            chart = replace(chart, marker=None)
            ring = ""
        if chart.marker_caption:
            caption = chart.caption.replace(chart.marker_caption, ring)
            chart = replace(chart, caption=" ".join(caption.split()))
        if names := "|".join(map(re.escape, chart.in_caption)):
            caption = re.sub(f"{_QUOTED}|{names}", lambda m: self.worded(m[0]), chart.caption)
            chart = replace(chart, caption=caption)
        if self.intervals and chart.legend_title and any(each.interval for each in shown):
            chart = replace(chart, legend_title=f"{chart.legend_title} (95% interval)")
        return replace(chart, series=[self._edited_series(each) for each in shown])

    def _edited_series(self, series: Series) -> Series:
        note = series.note
        if self.intervals and series.interval:
            note = f"{note} ({series.interval})"
        return replace(series, label=self.worded(series.label), note=note)


def texts_of(chart: Chart) -> dict[str, str]:
    """Return the texts of this chart that can be reworded, by their fields."""
    return {name: getattr(chart, name) for name in _TEXTS if getattr(chart, name, "")}


def curves_of(chart: Chart) -> list[str]:
    """Return the labels of whatever can be hidden or renamed."""
    if isinstance(chart, Lines):
        labels = [each.label for each in chart.series if each.in_legend]
        ring = [RING] if chart.marker else []
        return [*dict.fromkeys(labels), *ring]
    if isinstance(chart, Whiskers):
        return list(dict.fromkeys(dot.label for dot in chart.dots))
    return []


def has_intervals(chart: Chart) -> bool:
    return isinstance(chart, Lines) and any(each.interval for each in chart.series)


@dataclass(frozen=True, eq=False)
class MultiPanel:
    """One figure. Several charts are its lettered panels."""

    charts: tuple[Chart, ...]
    warning: str = ""  # Unlike the footer, this cannot be dropped.

    @property
    def caption(self) -> str:
        """What all the panels' captions begin with is said once."""
        if len(self.charts) == 1:
            return self.charts[0].caption
        parts = [[s for s in f"{chart.caption} ".split(". ") if s.strip()] for chart in self.charts]
        shared = 0
        while all(len(own) > shared and own[shared] == parts[0][shared] for own in parts):
            shared += 1
        sentences = parts[0][:shared]
        for letter, own in zip(LETTERS, parts, strict=False):
            if own[shared:]:
                sentences.append(f"({letter}) {'. '.join(own[shared:])}")
        return " ".join(f"{each.strip()}." for each in sentences)
