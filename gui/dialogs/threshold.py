"""“Choose for me…”: a goal for the threshold, with what it would cost shown at once."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.reporting.results import thresholds
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import METRICS
from engine.stats.thresholds import Rule, Threshold
from engine.validation.plan import Plan
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.worker import Task, Tasks

_LANE = "threshold-preview"


class ThresholdDialog(Dialog):
    def __init__(self, parent: QWidget, selection: ResultSelection, tasks: Tasks) -> None:
        super().__init__(
            parent,
            f"Choose a threshold for {selection.name}",
            "results#choose-where-to-draw-the-line",
            (600, 440),
        )
        self._selection, self._tasks = selection, tasks
        now, prevalence = (
            selection.chosen.requested or Threshold("youden"),
            selection.analysis.run.plan.prevalence,
        )
        goals = {"sensitivity": 95.0, "specificity": 95.0, now.rule: 100 * now.value}
        self.sensitivity = self._spin("Least sensitivity", goals["sensitivity"], 100, "%")
        self.specificity = self._spin("Least specificity", goals["specificity"], 100, "%")
        self.miss = self._spin("Cost of a miss", now.miss_cost if now.rule == "cost" else 5, 1e9)
        self.alarm = self._spin("Cost of a false alarm", now.false_alarm_cost, 1e9)
        self.prevalence = self._spin(
            "Real-world prevalence", 100 * (prevalence or 0.01), 99.99, "%"
        )
        members = words.shortened(selection.members, 44)
        lines: dict[Rule, tuple[str, tuple[QWidget, ...]]] = {
            "youden": ("The best balance of misses and false alarms (Youden)", ()),
            "f1": ("The best F1", ()),
            "sensitivity": (
                "Find at least",
                (
                    self.sensitivity,
                    parts.label(f"of the {members} (sensitivity)"),
                ),
            ),
            "specificity": (
                "Clear at least",
                (self.specificity, parts.label("of the others (specificity)")),
            ),
            "cost": (
                "The lowest cost, if a miss costs",
                (self.miss, parts.label("and a false alarm"), self.alarm),
            ),
            "fixed": ("Back to the default", ()),
        }
        self.rules = {rule: QRadioButton(text) for rule, (text, _) in lines.items()}
        for button in self.rules.values():
            button.setMinimumHeight(self.miss.sizeHint().height())
        self.rules["youden"].setToolTip(
            "Youden's rule: the highest sum of sensitivity and specificity."
        )
        self.rules["f1"].setToolTip(parts.tip(METRICS["f1"].meaning))
        self._rule_of = {widget: rule for rule, (_, rest) in lines.items() for widget in rest}
        self.uses_prevalence = QCheckBox(f"In real use, the share of {parts.literal(members)} is")
        self.uses_prevalence.setChecked(prevalence is not None)
        self.uses_prevalence.setToolTip(
            "The prevalence. Chances, scores and saved models are corrected to it."
        )
        self.for_all = QCheckBox("Use this rule for &every classifier and score")
        self.for_all.setToolTip(
            "Each gets its own threshold for this goal, so they compare fairly."
        )
        if len(selection.analysis.ranked) < 2:
            self.for_all.hide()
        self.outcome = parts.label(look="good", wrap=True)
        self.outcome.setMinimumHeight(6 * self.fontMetrics().lineSpacing() + 16)
        rows = [
            parts.row(self.rules[rule], *rest, parts.STRETCH) for rule, (_, rest) in lines.items()
        ]
        self.arrange(
            *rows,
            parts.row(self.uses_prevalence, self.prevalence, parts.STRETCH),
            parts.label(
                "This prevalence also corrects the chances, in saved models too.",
                look="muted",
            ),
            self.for_all,
            self.outcome,
            accept="Use this threshold",
        )
        self.rules["youden" if now.rule == "fixed" else now.rule].setChecked(True)
        for widget in self._rule_of:
            widget.installEventFilter(self)
        for choice in (*self.rules.values(), self.uses_prevalence):
            choice.toggled.connect(self._preview)
        for rule, box in (
            ("sensitivity", self.sensitivity),
            ("specificity", self.specificity),
            ("cost", self.miss),
        ):
            self.rules[rule].released.connect(box.selectAll)  # type: ignore[index]
            self.rules[rule].released.connect(box.setFocus)  # type: ignore[index]
        self.prevalence.valueChanged.connect(lambda _: self.uses_prevalence.setChecked(True))
        self.finished.connect(lambda _: tasks.drop(_LANE))
        self._preview()

    def _spin(self, name: str, value: float, most: float, suffix: str = "") -> Any:
        box = parts.spin(name, name, (0.01, most), lambda _: self._preview(), 2, suffix)
        box.setKeyboardTracking(True)
        box.setFixedWidth(96)
        parts.show_value(box, float(value))
        return box

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Changing a goal's number chooses that goal."""
        clicked = (
            isinstance(event, QFocusEvent)
            and event.gotFocus()
            and event.reason() == Qt.FocusReason.MouseFocusReason
        )
        if clicked or (isinstance(event, QKeyEvent) and event.text().isdigit()):
            self.rules[self._rule_of[watched]].setChecked(True)  # type: ignore[index]
        return False

    @property
    def threshold(self) -> Threshold | None:
        rule: Rule = next(
            (rule for rule, button in self.rules.items() if button.isChecked()), "fixed"
        )
        if rule == "cost":
            return Threshold(rule, miss_cost=self.miss.value(), false_alarm_cost=self.alarm.value())
        if rule in ("sensitivity", "specificity"):
            return Threshold(rule, round(getattr(self, rule).value() / 100, 6))
        return None if rule == "fixed" else Threshold(rule)

    def applied_to(self, plan: Plan) -> Plan:
        prevalence = (
            round(self.prevalence.value() / 100, 6) if self.uses_prevalence.isChecked() else None
        )
        plan, selection = plan.with_prevalence(prevalence), self._selection
        for each in selection.analysis.ranked if self.for_all.isChecked() else [selection.chosen]:
            plan = plan.with_threshold(each.key, self.threshold)
        return plan

    def _preview(self) -> None:
        earlier, key = self._selection.analysis, self._selection.chosen.key
        plan = self.applied_to(earlier.run.plan)

        def work(_: object) -> str:
            analysis = Analysis(earlier.run, earlier, plan)
            return thresholds.consequences(analysis, analysis.evaluations[key], in_full=True)

        self._tasks.start(_LANE, Task(work, self.outcome.setText))
