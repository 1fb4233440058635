"""Panel 3: how the rows are divided, in fields, a picture and a sentence."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.common.arrays import Array
from engine.profiling.cases import describe_tests
from engine.validation import schemes
from engine.validation.folds import MOST_FOLDS, MOST_REPEATS, Folds
from engine.validation.plan import Scheme, SchemeKey
from gui.panels.panel import Panel
from gui.session.state import CHECK, Session
from gui.widgets import parts, theme

_MOST_STRIPS = 10


class SchemePicture(QWidget):
    """A strip for each of the first folds: rows that it learns from, tests on, or leaves."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(30)
        parts.describe(
            self,
            "Picture of the folds",
            "Each strip is one round. Its test rows are dark blue, and its training rows pale.",
        )
        self.strips: list[Array] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            height = min(self.height() / max(len(self.strips), 1), 14)
            for line, (start, end, learned) in enumerate(self.strips):
                for left, right, colour in (
                    (0, learned, colours.selected),
                    (start, end, colours.accent),
                ):
                    width = max((right - left) * self.width(), 2)
                    painter.fillRect(
                        QRectF(left * self.width(), line * height, width, height - 1),
                        QColor(colour),
                    )


def _strips_by_cut_off(folds: Folds) -> list[Array]:
    """Leave a gap for the cases whose outcomes were not yet known at a test's cut-off."""
    ends = folds.count - len(folds.rows) + folds.starts
    return list(np.c_[ends[:-1], ends[1:], folds.train_sizes][-_MOST_STRIPS:] / folds.count)


def _in_a_line(asked: Scheme, used: Scheme | None, folds: Folds | None) -> str:
    name = schemes.SCHEMES[asked.key].name
    if used is None or folds is None or used.key == "all":
        return name
    if folds.in_time_order:
        how = "in time order"
    else:
        how = words.counted(len(folds) // folds.repeats, "fold")
    if folds.repeats > 1:
        how += f", {folds.repeats} times"
    if used.key == "grouped":
        how += f", {words.clipped(used.by or 'copies', 20)} kept together"
    return f"{name}: {how}"


class SchemePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("3  Cross-validation", "reference/validation", is_open=False)
        self._session = session
        self.method = parts.Picker(
            "Method", "How rows are divided for learning and testing.", self._choose
        )
        self.by = parts.Picker(
            "By column",
            "The column that names each row's group, or gives its date.",
            lambda name: self._change(by=name),
        )
        self.folds = parts.spin(
            "Folds", "Into how many parts the rows are divided.", (2, MOST_FOLDS),
            lambda value: self._change(folds=value),
        )  # fmt: skip
        self.repeats = parts.spin(
            "Repeats", "How often it is all done with a new shuffle. More gives steadier scores.",
            (1, MOST_REPEATS), lambda value: self._change(repeats=value),
        )  # fmt: skip
        self.share = parts.spin(
            "Test rows", "The share of the rows that is kept for testing.", (1, 90),
            lambda value: self._change(test_share=value / 100), suffix="%",
        )  # fmt: skip
        self._form = parts.form(
            ("&By", self.by),
            ("Folds", self.folds),
            ("Test rows", self.share),
            ("Repeats", self.repeats),
        )
        self.body.addWidget(self.method)
        self.picture, self.sentence = SchemePicture(), parts.label(look="muted", wrap=True)
        self.body.addLayout(self._form)
        self.body.addWidget(self.picture)
        self.body.addWidget(self.sentence)
        session.changed.connect(self._refresh)
        self._refresh()

    def _choose(self, key: SchemeKey) -> None:
        checked = self._session.checked
        by = schemes.likely_column(key, checked.problem, checked.findings) if checked else None
        if checked and (design := checked.problem.cut_offs):
            by = {"time-ordered": design.as_of, "grouped": design.key}.get(key)
        self._session.edit(replace(self._session.plan, scheme=schemes.scheme_of(key, by)))

    def _change(self, **changes: Any) -> None:
        plan = self._session.plan
        self._session.edit(replace(plan, scheme=replace(plan.scheme, **changes)))

    def _refresh(self) -> None:
        scheme, checked = self._session.plan.scheme, self._session.checked
        kind = schemes.SCHEMES[scheme.key]
        self.method.offer({key: each.name for key, each in schemes.SCHEMES.items()}, scheme.key)
        self._form.setRowVisible(self.by, "by" in kind.fields)
        if "by" in kind.fields:
            self.by.offer(
                schemes.columns_for(scheme.key, checked.problem) if checked else {}, scheme.by
            )
        used = checked.scheme if checked else Scheme()
        folds = checked.folds if checked else None
        is_by_cut_off = bool(folds and folds.horizon)
        name = "Cut-offs tested" if is_by_cut_off else "Folds"
        self._form.labelForField(self.folds).setProperty("text", name)
        with QSignalBlocker(self.folds):
            self.folds.setMinimum(1 if is_by_cut_off else 2)
        is_in_time = scheme.key == "auto" and used.key == "time-ordered"
        fields = ("folds",) if is_in_time else kind.fields
        is_settled = is_by_cut_off and not self._session.tasks.busy(CHECK)
        n_folds = used.folds if is_settled else scheme.folds or used.folds  # A log may have fewer.
        for box, field, value in (
            (self.folds, "folds", n_folds),
            (self.repeats, "repeats", scheme.repeats or used.repeats),
            (self.share, "test_share", round(100 * scheme.test_share)),
        ):
            self._form.setRowVisible(box, field in fields)
            parts.show_value(box, value)
        if self._session.tasks.busy(CHECK):
            return
        error = checked.error if checked else ""
        meaning = schemes.explain(used if checked else scheme, folds)
        why = schemes.why(checked.plan, used, checked.findings) if checked else ""
        strips = schemes.strips(folds) if folds else []
        if checked and folds and is_by_cut_off:
            why, meaning = "", describe_tests(checked.problem, folds.rows)
            strips = _strips_by_cut_off(folds)
        self.sentence.setText(error or parts.readable(why) or meaning)
        self.sentence.setToolTip(f"{meaning} To choose yourself, name a method." if why else "")
        parts.set_look(self.sentence, "caution" if error else "muted")
        self.line.setText(_in_a_line(scheme, used if checked else None, folds))
        if error:
            self.unfold()
        self.picture.strips = strips
        self.picture.setVisible(bool(self.picture.strips))
        self.picture.update()
