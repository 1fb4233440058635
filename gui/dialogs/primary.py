"""Asks which two results make the primary comparison."""

from PySide6.QtWidgets import QWidget

from engine.validation.plan import Plan
from engine.validation.run import choice_name
from gui.widgets import parts
from gui.widgets.dialog import Dialog


class PrimaryDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan) -> None:
        super().__init__(parent, "Primary comparison", "comparing", (520, 200))
        names = {each.key: choice_name(each, plan.classifiers) for each in plan.fitted_choices}
        names |= {plan.score_key(each.column): each.column for each in plan.selection.scores}
        self.first = parts.Picker("The new one", "", lambda _: self._enable(), 30)
        self.second = parts.Picker("The one to beat", "", lambda _: self._enable(), 30)
        first, second = plan.primary or (None, None)
        self.first.offer(
            {None: "No primary comparison", **names}, first if first in names else None
        )
        self.second.offer(names, second if second in names else next(reversed(names), None))
        about = (
            "The one comparison that the study is about is tested without the penalty for all the "
            "other pairs. That is fair only if you chose it before seeing the results."
        )
        self.arrange(
            parts.label(about, wrap=True),
            self.first,
            parts.label("against"),
            self.second,
            accept="OK",
        )
        self._enable()

    def _enable(self) -> None:
        self.second.setEnabled(self.first.value is not None)
        self.accept_button.setEnabled(self.first.value != self.second.value)

    @property
    def primary(self) -> tuple[str, str] | None:
        return None if self.first.value is None else (self.first.value, self.second.value)
