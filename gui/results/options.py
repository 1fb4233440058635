"""The one choice that some charts and tables need: a class, a setting, a column or a cell."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.charts.catalogue import Exhibit
from engine.charts.focus import Focus
from gui.widgets import parts


class ExhibitOptions(QWidget):
    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.chosen: dict[str, Any] = {}  # By the field of Focus that it sets.
        self._field, self._changed = "", changed
        self._name = parts.label()
        self.picker = parts.Picker("Option", "", self._picked, 26)
        self.setLayout(parts.row(self._name, self.picker))

    def _picked(self, value: Any) -> None:
        self.chosen[self._field] = value
        self._changed()

    def narrow(self, focus: Focus, exhibit: Exhibit) -> Focus:
        """Offer this exhibit's choice, and give the focus with what was picked."""
        option = exhibit.option
        values = option.values(focus) if option else {}
        self.setVisible(len(values) > 1)
        if option is None or not values:
            return focus
        self._field = option.field
        value = self.chosen.get(option.field)
        value = value if value in values else next(iter(values))
        self._name.setText(option.name)
        self.picker.setAccessibleName(option.name)
        self.picker.offer(values, value)
        return replace(focus, **{option.field: value})  # type: ignore[arg-type]
