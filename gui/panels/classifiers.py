"""Panel 2: which classifiers and existing scores to compare."""

from PySide6.QtCore import QTimer

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common import words
from engine.validation.line_ups import LINE_UPS, LineUp, line_up_of, with_line_up
from gui.panels.panel import Panel
from gui.session.state import Session
from gui.widgets import parts

_OWN = "My own choice"


class ClassifierPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("2  Classifiers", "reference/classifiers")
        self._session = session
        self._unticked: dict[str, list[Choice]] = {}  # Settings survive being unticked.
        self.line_up = parts.Picker("Classifiers", "The methods to compare.", self._choose)
        self.about = parts.label(look="muted", wrap=True)
        everything = parts.button("All classifiers…", self.show_all, "With their settings.", "link")
        self.scores = parts.button(
            "E&xisting scores…",
            self._choose_scores,
            "Evaluate a column that already scores each row, such as a lab value, with no fitting.",
            "link",
        )
        self.sets = parts.button(
            "What a col&umn adds…",
            self._choose_sets,
            "Does a column add anything to what is already known? Compare sets of columns.",
            "link",
        )
        self.body.addWidget(self.line_up)
        self.body.addWidget(self.about)
        self.body.addLayout(parts.column(everything, self.scores, self.sets, spacing=0))
        session.changed.connect(self._refresh)
        session.opened.connect(self._unticked.clear)
        self._refresh()

    def _choose(self, line_up: LineUp | None) -> None:
        session = self._session
        if line_up is None:
            QTimer.singleShot(0, self, self._refresh)
            self.show_all()
        else:
            n_classes = len(session.checked.problem.classes) if session.checked else 2
            session.edit(with_line_up(session.plan, line_up, n_classes))

    def _refresh(self) -> None:
        plan, checked = self._session.plan, self._session.checked
        line_up = line_up_of(plan)
        self.line_up.offer({**{each: each.name for each in LINE_UPS}, None: _OWN}, line_up)
        self.scores.setVisible(checked is not None and len(checked.problem.classes) == 2)
        self.sets.setVisible(checked is not None)
        names = dict.fromkeys(CLASSIFIERS[choice.classifier].name for choice in plan.classifiers)
        own = words.opening(words.listed(map(words.mid_sentence, names), 3)) or "None"
        lines = [line_up.about if line_up else f"{own}."]
        if plan.tune:
            lines.append("With automatic tuning.")
        if scores := plan.selection.scores:
            lines.append(f"Existing scores: {words.listed((each.column for each in scores), 3)}.")
        if sets := plan.selection.column_sets:
            lines.append(f"Column sets: {words.named((each.name for each in sets), 3)}.")
        self.about.setText(" ".join(lines))
        self.about.setToolTip(parts.tip(", ".join(names)))
        self.line.setText(line_up.name if line_up else own)

    def show_all(self) -> None:
        from gui.dialogs.classifiers import ClassifiersDialog

        ClassifiersDialog(self, self._session, self._unticked).open()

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
