"""The form that makes a target of follow-up. It reads as a sentence."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QLineEdit

from engine.common.wording import tidied
from engine.data.checks.follow_up import follow_up_pair
from engine.data.durations import DAYS_IN
from engine.data.steps.base import Step
from engine.data.steps.event_guess import likely_limit, likely_statuses, likely_unit
from engine.data.steps.event_within import EventWithin, free_name
from engine.data.steps.statuses import MOST_STATUSES, Statuses
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, labelled
from gui.widgets import parts

_BOXES_IN_A_ROW = 4
_LONGEST_NAME = 40


class EventForm(StepForm[EventWithin]):
    dialog_size = (820, 600)
    help_page = "reference/weights#follow-up"
    adding = "Continue"

    def __init__(self, context: FormContext, editing: EventWithin | None = None) -> None:
        super().__init__(context, editing)
        self._first = first = editing or _first_guess(context)
        units = {unit: unit for unit in DAYS_IN}
        times = {name: name for name in context.names("number", "date")}
        dates = {name: name for name in context.names("date")}
        columns = {name: name for name in context.names("number", "category")}
        self.ending = self._picker("The event", {}, None)
        self.limit = QDoubleSpinBox(decimals=2, minimum=0.01, maximum=1e9)
        self.limit.setAccessibleName("Limit")
        self.limit.setFixedWidth(110)
        self.limit_unit = self._picker("Unit of the limit", units, None)
        self.time = self._picker("How long each row was followed, or until when", times, first.time)
        self.time_unit = self._picker("Unit of the time", units, None)
        self.start_date = self._picker("When follow-up began", dates, first.start)
        self.status = self._picker("How follow-up ended", columns, first.status)
        self.called = QLineEdit(placeholderText="such as relapse", maxLength=_LONGEST_NAME)
        self.called.setAccessibleName("Name of the event")
        self.called.setFixedWidth(200)
        self._is_new = editing is None  # Later, other things may go by its name.
        self.censored: dict[str, QCheckBox] = {}
        self._boxes = QGridLayout()
        self._joint = parts.label()
        self._arrange()
        self._show_time(editing)
        self._show_statuses(editing)
        self.called.textChanged.connect(self.changed)
        self.limit.valueChanged.connect(self.changed)
        self.time.currentIndexChanged.connect(lambda _: self._show_time())
        self.status.currentIndexChanged.connect(lambda _: self._show_statuses())
        self.ending.currentIndexChanged.connect(lambda _: self._hide_event_box())

    def _picker(self, meaning: str, options: dict[str, str], current: str | None) -> parts.Picker:
        made = parts.Picker(meaning, meaning, lambda _: self.changed.emit(), 12)
        column = self.context.stage.dataset.find(current or "")
        made.offer(options, column.name if column else next(iter(options), None))
        return made

    def _arrange(self) -> None:
        sentence = parts.row(
            parts.label("Predict", "heading"),
            self.ending,
            parts.label("within", "heading"),
            self.limit,
            self.limit_unit,
            parts.STRETCH,
        )
        time = parts.row(self.time, self._joint, self.time_unit, self.start_date, parts.STRETCH)
        details = labelled(
            ("Followed for, or until", time),
            ("How it ended", parts.row(self.status, parts.STRETCH)),
            ("Censored (no event when last seen)", self._boxes),
            *[("Call the event", parts.row(self.called, parts.STRETCH))] * self._is_new,
        )
        text = (
            "An ending that is not ticked, such as death from another cause, rules the event out."
        )
        note = parts.label(text, "muted")
        self.setLayout(parts.column(sentence, details, note))

    @property
    def _has_dates(self) -> bool:
        if self.time.value == self._first.time and self._first.start:
            return True
        return self.time.value is not None and self.context.column(self.time.value).kind == "date"

    def _show_time(self, given: EventWithin | None = None) -> None:
        self._joint.setText("since" if self._has_dates else "in")
        self.time_unit.setHidden(self._has_dates)
        self.start_date.setHidden(not self._has_dates)
        if self.time.value is None:
            return
        times = self.context.column(self.time.value).values
        if self._has_dates and self.start_date.value:
            times = times - self.context.column(self.start_date.value).values
        unit = "days" if self._has_dates else likely_unit(self.time.value, times)
        limit, limit_unit = likely_limit(times, unit)
        if given:
            unit = given.time_unit or unit
            limit, limit_unit = given.limit, given.limit_unit or unit
        self.time_unit.setCurrentText(unit)
        self.limit_unit.setCurrentText(limit_unit)
        self.limit.setValue(limit)

    def _show_statuses(self, given: EventWithin | None = None) -> None:
        for box in self.censored.values():
            box.hide()
            box.deleteLater()
        self.censored = {}
        self.ending.offer({}, None)
        column = self.status.value and self.context.stage.column(self.status.value)
        if not column or len(np.unique(column.values)) > MOST_STATUSES:
            return
        statuses = Statuses.of(column, self.context.stage.dataset)
        names = statuses.names
        asked = (given.events, given.censored) if given else likely_statuses(statuses)
        events, censored = ([names[code] for code in statuses.among(each)] for each in asked)
        options: dict[tuple[str, ...], str] = {
            (n,): n if n[:1].isalpha() else f"{column.name} = {n}" for n in names
        }
        if len(events) > 1:
            options[tuple(events)] = " or ".join(events)
        self.ending.offer(options, tuple(events))
        for place, name in enumerate(names):
            box = self.censored[name] = QCheckBox(options[name,].replace("&", "&&"))
            box.setChecked(name in censored)
            box.toggled.connect(self.changed)
            self._boxes.addWidget(box, *divmod(place, _BOXES_IN_A_ROW))
        self._hide_event_box()

    def _hide_event_box(self) -> None:
        for name, box in self.censored.items():
            box.setHidden(name in (self.ending.value or ()))

    def steps(self) -> tuple[Step, ...]:
        events = self.ending.value
        if self.time.value is None or not events:
            raise Unfinished("Choose the column of times, and the one that says how each ended.")
        start = self.start_date.value or self._first.start
        ticked = (name for name, box in self.censored.items() if box.isChecked())
        step = replace(
            self._first,
            name=tidied(self.called.text()) or self._first.name,
            time=self.time.value,
            status=self.status.value,
            limit=self.limit.value(),
            events=events,
            censored=tuple(name for name in ticked if name not in events),
            start=start if self._has_dates else "",
            time_unit="days" if self._has_dates else self.time_unit.value,
            limit_unit=self.limit_unit.value,
        )
        return (step,)


def _first_guess(context: FormContext) -> EventWithin:
    target = context.session.plan.selection.target
    step = follow_up_pair(context.stage.dataset, target) or EventWithin("", target, 0)
    return replace(step, name=free_name(context.stage))
