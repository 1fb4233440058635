"""Panel 2: which classifiers and existing scores to compare."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common import words
from gui.session.state import Session
from gui.widgets import parts


class ClassifierPanel(parts.Card):
    def __init__(self, session: Session) -> None:
        super().__init__("2  Classifiers", "classifiers")
        self._session = session
        self._unticked: dict[str, list[Choice]] = {}  # Settings survive being unticked.
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        entries = [entry for entry in CLASSIFIERS.values() if entry.key != BASELINE]
        for place, entry in enumerate(sorted(entries, key=lambda entry: not entry.ticked)):
            box = self.boxes[entry.key] = QCheckBox(entry.name)
            box.setToolTip(parts.tip(entry.description))
            box.toggled.connect(partial(self._tick, entry.key))
            grid.addWidget(box, *divmod(place, 2))
        self.tune = QCheckBox("Automatic &tuning")
        self.tune.setToolTip(parts.tip(
            "Search for good settings inside each fold's training rows. The scores stay honest, "
            "and the run takes several times as long."
        ))  # fmt: skip
        self.tune.toggled.connect(lambda on: session.edit(replace(session.plan, tune=on)))
        grid.addWidget(self.tune, *divmod(len(entries), 2))
        self.sets = parts.button(
            "Col&umn sets…",
            self._choose_sets,
            "Does a column add anything to what is already known? Compare sets of columns.",
        )
        grid.addWidget(self.sets, *divmod(len(entries) + 1, 2))
        self.extras = parts.label(look="muted", wrap=True)
        self.scores = parts.button(
            "E&xisting scores…",
            self._choose_scores,
            "Evaluate a column that already scores each row, such as a lab value, with no fitting.",
        )
        settings = parts.button(
            "&Settings…", self._choose_settings, "Change a classifier, or try it twice."
        )
        self.body.addLayout(grid)
        self.body.addWidget(self.extras)
        self.body.addLayout(parts.row(settings, self.scores))
        session.changed.connect(self._refresh)
        session.opened.connect(self._unticked.clear)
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
        plan, checked = self._session.plan, self._session.checked
        for key, box in self.boxes.items():
            parts.show_value(box, any(choice.classifier == key for choice in plan.classifiers))
        parts.show_value(self.tune, plan.tune)
        self.scores.setEnabled(checked is not None and len(checked.problem.classes) == 2)
        self.sets.setEnabled(checked is not None)
        changed = {
            CLASSIFIERS[c.classifier].name: 0 for c in plan.classifiers if c.settings or c.copy > 1
        }
        scores = [score.column for score in plan.selection.scores]
        lines = []
        if changed:
            lines.append(f"Own settings: {words.listed(changed, 2)}.")
        if scores:
            lines.append(f"Existing scores: {words.listed(scores, 3)}.")
        if sets := plan.selection.column_sets:
            lines.append(f"Column sets: {words.named((each.name for each in sets), 3)}.")
        self.extras.setText(" ".join(lines))
        self.extras.setVisible(bool(lines))

    def _choose_settings(self) -> None:
        from gui.dialogs.settings import SettingsDialog

        checked = self._session.checked
        inputs = [each.name for each in checked.problem.inputs] if checked else []
        dialog = SettingsDialog(self, self._session.plan, inputs)
        dialog.ask(lambda: self._session.edit(dialog.applied_to(self._session.plan)))

    def _choose_sets(self) -> None:
        from gui.dialogs.comparisons import ColumnSetsDialog

        session = self._session
        if session.checked:
            dialog = ColumnSetsDialog(self, session.plan, session.checked.problem)
            dialog.ask(lambda: session.edit(dialog.applied_to(session.plan)))

    def _choose_scores(self) -> None:
        from gui.dialogs.scores import ScoresDialog

        if self._session.checked:
            dialog = ScoresDialog(self, self._session.checked.problem)
            dialog.ask(
                lambda: self._session.select(dialog.applied_to(self._session.plan.selection))
            )
