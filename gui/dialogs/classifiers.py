"""The full list of classifiers. Each tick changes the plan at once."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog


class ClassifiersDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, unticked: dict[str, list[Choice]]):
        """`unticked` keeps the settings of classifiers that are taken out."""
        super().__init__(parent, "All classifiers", "reference/classifiers")
        self._session, self._unticked = session, unticked
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(18)
        for place, entry in enumerate(CLASSIFIERS.values()):
            if entry.key != BASELINE:
                box = self.boxes[entry.key] = QCheckBox(entry.name)
                box.setAccessibleDescription(entry.description)
                box.toggled.connect(partial(self._tick, entry.key))
                about = parts.label(entry.description, "muted")
                about.setMinimumWidth(about.sizeHint().width())
                grid.addWidget(box, place, 0)
                grid.addWidget(about, place, 1)
        self.tune = QCheckBox("Automatic &tuning")
        self.tune.setToolTip(parts.tip(
            "Search for good settings inside each fold's training rows. The scores stay honest, "
            "and the run takes several times as long."
        ))  # fmt: skip
        self.tune.toggled.connect(lambda on: session.edit(replace(session.plan, tune=on)))
        settings = parts.button(
            "&Settings…", self._choose_settings, "Change a classifier, or try it twice."
        )
        lead = parts.label("Tick those to compare. The simplest come first.")
        self.arrange(lead, grid, extra=(settings, self.tune))
        session.changed.connect(self._refresh)
        self._refresh()

    def _tick(self, key: str, ticked: bool) -> None:
        plan = self._session.plan
        own = [choice for choice in plan.classifiers if choice.classifier == key]
        choices = [choice for choice in plan.classifiers if choice.classifier != key]
        if ticked:
            choices += self._unticked.pop(key, [Choice(key)])
        else:
            self._unticked[key] = own
        choices.sort(key=lambda choice: list(CLASSIFIERS).index(choice.classifier))
        self._session.edit(replace(plan, classifiers=tuple(choices)))

    def _refresh(self) -> None:
        plan = self._session.plan
        for key, box in self.boxes.items():
            parts.show_value(box, any(choice.classifier == key for choice in plan.classifiers))
        parts.show_value(self.tune, plan.tune)

    def _choose_settings(self) -> None:
        from gui.dialogs.settings import SettingsDialog

        checked = self._session.checked
        inputs = [each.name for each in checked.problem.inputs] if checked else []
        dialog = SettingsDialog(self, self._session.plan, inputs)
        dialog.ask(lambda: self._session.edit(dialog.applied_to(self._session.plan)))
