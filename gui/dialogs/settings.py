"""Each classifier's settings, in forms made from the catalogue."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QListWidget, QListWidgetItem, QWidget

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice, Setting, SettingValue
from engine.validation.plan import Plan
from engine.validation.run import choice_name
from gui.widgets import parts
from gui.widgets.asking import Dialog


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan, inputs: Sequence[str]) -> None:
        super().__init__(parent, "Settings", "reference/classifiers", (980, 500))
        self._plan = plan
        self._inputs = inputs
        self.editors: dict[str, QWidget] = {}
        self.list = QListWidget()
        self.list.setAccessibleName("Classifiers")
        self.list.setFixedWidth(250)
        self.list.currentRowChanged.connect(self._show)
        self.description, self._form = (
            parts.label("Tick a classifier first.", wrap=True),
            QFormLayout(),
        )
        self.twin = parts.button(
            "Add a copy to compare", self._add_twin, "Compare two settings side by side."
        )
        self.remove = parts.button("Remove this copy", self._remove)
        self.reset = parts.button(
            "Reset", lambda: self._replace(replace(self._choice, settings=()))
        )
        side = parts.column(
            self.description,
            self._form,
            parts.STRETCH,
            parts.row(self.twin, self.remove, parts.STRETCH, self.reset),
            spacing=12,
        )
        self.calibrate = QCheckBox(
            "Calibrate, so that a predicted 70% comes true about 70% of the time"
        )
        self.calibrate.setToolTip("Learned inside each fold. It takes longer.")
        self.calibrate.setChecked(plan.calibrate)
        self.seed = parts.spin(
            "Seed",
            "The same seed gives the same folds and results.",
            (0, 2**31 - 1),
            lambda _: None,
        )
        self.seed.setValue(plan.seed)
        self.arrange(
            parts.holder(parts.row(self.list, side, margin=10, spacing=16), "card"),
            parts.row(self.calibrate, parts.STRETCH, parts.label("Random seed"), self.seed),
            accept="OK",
        )
        self._relist(0)

    def applied_to(self, plan: Plan) -> Plan:
        calibrate, seed = self.calibrate.isChecked(), self.seed.value()
        return replace(plan, classifiers=self._plan.classifiers, calibrate=calibrate, seed=seed)

    @property
    def _choice(self) -> Choice:
        return self._plan.classifiers[self.list.currentRow()]

    def _names(self) -> list[str]:
        return [choice_name(each, self._plan.classifiers) for each in self._plan.classifiers]

    def _relist(self, row: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(self._names())
        self.list.setCurrentRow(min(row, self.list.count() - 1))
        for button in (self.twin, self.reset):
            button.setEnabled(bool(self.list.count()))
        self.remove.setVisible(bool(self.list.count()) and self._choice.copy > 1)

    def _show(self) -> None:
        entry = CLASSIFIERS[self._choice.classifier]
        self.description.setText(entry.description)
        self.remove.setVisible(self._choice.copy > 1)
        while self._form.rowCount():
            self._form.removeRow(0)
        values = entry.values(dict(self._choice.settings))
        self.editors = {each.key: self._editor(each, values[each.key]) for each in entry.settings}
        for setting in entry.settings:
            self.editors[setting.key].setFixedWidth(260 if setting.names_columns else 110)
            meaning = parts.label(setting.meaning, "muted", wrap=True)
            line = parts.row(self.editors[setting.key], meaning, spacing=10)
            self._form.addRow(parts.label(setting.name), line)

    def _editor(self, setting: Setting, value: SettingValue) -> QWidget:
        changed = partial(self._set, setting)
        if isinstance(value, bool):
            box = QCheckBox()
            box.setChecked(value)
            parts.describe(box, setting.name, setting.meaning)
            box.toggled.connect(changed)
            return box
        if setting.names_columns:
            return self._column_list(setting, str(value).split("\n") if value else [])
        if isinstance(value, str):
            picker = parts.Picker(setting.name, setting.meaning, changed)
            picker.offer({option: option for option in setting.options}, value)
            return picker
        meaning = setting.meaning
        if setting.zero:
            meaning += f" Type 0 for {setting.zero}."
        bounds = 0 if setting.zero else setting.least, setting.most
        spin = parts.spin(
            setting.name, meaning, bounds, changed, 4 * isinstance(setting.default, float)
        )
        spin.setSpecialValueText(setting.zero)
        spin.setStepType(spin.StepType.AdaptiveDecimalStepType)
        parts.show_value(spin, value)
        return spin

    def _column_list(self, setting: Setting, ticked: Sequence[str]) -> QListWidget:
        """A ticked column that is no longer an input is listed too, so that it can be unticked."""
        listed = QListWidget()
        parts.describe(listed, setting.name, setting.meaning)
        names = [*(name for name in ticked if name not in self._inputs), *self._inputs]
        items = [QListWidgetItem(name, listed) for name in names]
        for name, item in zip(names, items, strict=True):
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

        def take_ticks() -> None:
            are_ticked = (each.checkState() == Qt.CheckState.Checked for each in items)
            self._set(setting, "\n".join(compress(names, are_ticked)))

        listed.itemChanged.connect(take_ticks)
        return listed

    def _set(self, setting: Setting, value: SettingValue) -> None:
        if not setting.allows(value):  # Between 0, which has its own meaning, and the least.
            value = type(setting.default)(setting.least)
            parts.show_value(self.editors[setting.key], value)  # type: ignore[arg-type]
        self._plan = self._plan.with_setting(self._choice.key, setting.key, value)
        for row, name in enumerate(self._names()):
            self.list.item(row).setText(name)

    def _replace(self, *choices: Choice) -> None:
        row, every = self.list.currentRow(), self._plan.classifiers
        self._plan = replace(self._plan, classifiers=(*every[:row], *choices, *every[row + 1 :]))
        self._relist(max(0, row + len(choices) - 1))

    def _add_twin(self) -> None:
        own = self._choice
        last = max(
            each.copy for each in self._plan.classifiers if each.classifier == own.classifier
        )
        self._replace(own, replace(own, copy=last + 1))

    def _remove(self) -> None:
        self._replace()
