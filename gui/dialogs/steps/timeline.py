"""A picture of a log's days: for each cut-off its history and its window, and then today."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.profiling.cases import CaseCounts, CutOffCount, answer_name
from gui.widgets import parts, theme

_MOST_LINES = 6  # Of cut-offs. Today's comes below them.
_GAP = 10
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TimelinePicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: CaseCounts | None = None
        self._answer = "yes"
        self._line = self.fontMetrics().height() + 2
        self.setFixedHeight((_MOST_LINES + 3) * self._line)
        parts.describe(
            self,
            "Picture of the timeline",
            "Each line is one cut-off. The inputs come from the history up to it, and the "
            "outcome from the window after it. The last line is what you will predict.",
        )

    def show_counts(self, counts: CaseCounts | None, answer: str) -> None:
        self.counts, self._answer = counts, answer
        self.setAccessibleDescription(counts.sentence if counts else "")
        self.update()

    def _tally(self, counts: CaseCounts, each: CutOffCount) -> str:
        cases = words.counted(each.n_cases, "case")
        if not each.n_yes + each.n_no:
            return f"{cases}, outcome not known"
        found = each.n_yes if self._answer == "yes" else each.n_no
        name = words.clipped(answer_name(counts.step, self._answer), 22)
        return f"{cases}, {words.percent(found / each.n_cases)} {name}"

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.counts:
            with QPainter(self) as painter:
                self._paint(painter, self.counts)

    def _paint(self, painter: QPainter, counts: CaseCounts) -> None:
        colours, timeline, ahead = theme.colours(), counts.timeline, counts.step.ahead
        lines = [
            (each.day, timeline.name(each.day), self._tally(counts, each))
            for each in counts.cut_offs[-_MOST_LINES:]
        ]
        lines.append((timeline.last, "Today", "the list that you will get"))
        measure, height = self.fontMetrics().horizontalAdvance, self._line
        hidden = len(counts.cut_offs) - _MOST_LINES
        heading = f"Last {_MOST_LINES} cut-offs" if hidden > 0 else "Cut-off"
        left = max(map(measure, [heading, *(name for _, name, _ in lines)])) + _GAP
        right = self.width() - max(measure(tally) for _, _, tally in lines) - _GAP
        span = max(max(day for day, _, _ in lines) + ahead - timeline.first, 1)
        top = (self.height() - (len(lines) + 2) * height) / 2

        def x_of(day: float) -> float:
            return left + (right - left) * (day - timeline.first) / span

        def write(text: str, line: int, start: float, end: float, align: Qt.AlignmentFlag) -> None:
            painter.drawText(QRectF(start, top + line * height, end - start, height), align, text)

        def bar(line: int, start: float, end: float) -> QRectF:
            return QRectF(start, top + line * height + 3, max(end - start, 2), height - 6)

        pale, dark = QColor(colours.selected), QColor(colours.accent)
        for line, (day, name, tally) in enumerate(lines, 1):
            painter.fillRect(bar(line, left, x_of(day)), pale)
            window = bar(line, x_of(day), x_of(day + ahead))
            if day + ahead <= timeline.last:
                painter.fillRect(window, dark)
            else:
                painter.setPen(QPen(dark, 1, Qt.PenStyle.DashLine))
                painter.drawRect(window.adjusted(0, 0, -1, -1))
            painter.setPen(QColor(colours.ink))
            write(name, line, 0, left, _LEFT)
            write(tally, line, right + _GAP, self.width(), _LEFT)
        foot, today = len(lines) + 1, x_of(timeline.last)
        painter.setPen(QColor(colours.muted))
        painter.drawLine(QPointF(today, top + height), QPointF(today, top + (foot + 1) * height))
        write(heading, 0, 0, left, _LEFT)
        start: float = left
        for colour, name in ((pale, "history: the inputs"), (dark, "window: the outcome")):
            painter.fillRect(bar(0, start, start + height), colour)
            write(name, 0, start + height + 4, self.width(), _LEFT)
            start += height + measure(name) + 2 * _GAP
        ending = f"the log ends, {timeline.name(timeline.last)}"
        if left + measure(timeline.name(timeline.first) + ending) + 2 * _GAP < today:
            write(timeline.name(timeline.first), foot, left, today, _LEFT)
        write(ending, foot, 0, today - 4, _RIGHT)
