"""The form that adds a column by a formula, and its box, which completes names."""

import re
from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QMenu, QPlainTextEdit, QPushButton, QTextEdit

from engine.common import words
from engine.data.names import tidy
from engine.data.steps.base import Step
from engine.data.steps.formula import Formula
from engine.data.steps.formulas.functions import FUNCTIONS, GROUPS
from engine.data.steps.formulas.tree import column_text
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, labelled
from gui.widgets import parts

# What is finished: text in quotation marks, and names in brackets.
_CLOSED = re.compile(r'"[^"]*"|\[(?:[^\]]|\]\])*\]')
_BEGUN = re.compile(r"\[[^\]]*$|(?<![\w.])[^\W\d]\w*$")
_MOST_OFFERED = 200
_MOST_IN_MENU = 40
_CHOOSING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


class FormulaForm(StepForm[Formula]):
    dialog_size = (680, 500)

    def __init__(self, context: FormContext, editing: Formula | None = None) -> None:
        super().__init__(context, editing)
        self.name = self.line("Name of the new column", hint=self._spare_name())
        self.formula = FormulaEdit(context.names(), "[weight] / ([height] / 100) ^ 2")
        if editing:
            self.name.setText(editing.name)
            self.formula.setPlainText(editing.expression)
        self.formula.textChanged.connect(self.changed)
        hint = parts.label("Type [ to choose a column.", "muted")
        helps = parts.row(hint, parts.STRETCH, *self.formula.menus())
        fields = labelled(("New column", self.name), ("Formula", parts.column(self.formula, helps)))
        self.setLayout(parts.column(fields))

    def _spare_name(self) -> str:
        number = 1
        while self.context.stage.dataset.find(f"Formula {number}"):
            number += 1
        return f"Formula {number}"

    def start(self) -> None:
        (self.formula if self.editing else self.name).setFocus()

    def point_at(self, position: int | None) -> None:
        self.formula.point_at(position)

    def rewrite(self, expression: str) -> None:
        self.formula.setPlainText(expression)

    def steps(self) -> tuple[Step, ...]:
        expression = self.formula.toPlainText()
        if not expression.strip():
            raise Unfinished("Write it as in Excel, with each column's name in [square brackets].")
        return (Formula(expression, name=tidy(self.name.text()) or self._spare_name()),)


class FormulaEdit(QPlainTextEdit):
    def __init__(self, names: list[str], hint: str) -> None:
        super().__init__()
        self._names = names
        self.setAccessibleName("Formula")
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
        self.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 14)
        self._offers = QStringListModel(self)
        self.completer = QCompleter(self._offers, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete)

    def _begun(self) -> str:
        """Return the unfinished name before the cursor."""
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        before = _CLOSED.sub(" ", cursor.selectedText())
        found = _BEGUN.search(before[-300:])
        in_text = '"' in (before[: -len(found[0])] if found else before)
        return found[0] if found and not in_text else ""

    def _matches(self, begun: str) -> list[str]:
        wanted = begun.removeprefix("[").casefold()
        names = [name for name in self._names if wanted in name.casefold()]
        names.sort(key=lambda name: not name.casefold().startswith(wanted))
        offers = [column_text(name) for name in names[:_MOST_OFFERED]]
        if not begun.startswith("["):
            offers += [f"{name}(" for name in FUNCTIONS if name.casefold().startswith(wanted)]
            offers.sort(key=lambda offer: not offer.lstrip("[").casefold().startswith(wanted))
        return offers

    def _offer(self) -> None:
        begun, popup = self._begun(), self.completer.popup()
        assert popup is not None
        offers = self._matches(begun) if begun else []
        if not offers:
            popup.hide()
            return
        self._offers.setStringList(offers)
        box = self.cursorRect()
        box.setWidth(min(420, popup.sizeHintForColumn(0) + 40))
        self.completer.complete(box)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, text: str) -> None:
        begun, cursor = self._begun(), self.textCursor()
        cursor.setPosition(cursor.position() - _units(begun), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        is_choosing = popup is not None and popup.isVisible()
        if event.key() in _CHOOSING or (is_choosing and event.key() == Qt.Key.Key_Escape):
            event.ignore()  # For the list of names if it is open, and else for the dialog.
            return
        super().keyPressEvent(event)
        if event.text() or is_choosing:
            self._offer()

    def point_at(self, position: int | None) -> None:
        marks = []
        text = self.toPlainText()
        if position is not None and (word := re.match(r"\[[^\]]*\]?|\w+|.", text[position:])):
            cursor = QTextCursor(self.document())
            cursor.setPosition(_units(text[:position]))
            cursor.setPosition(cursor.position() + _units(word[0]), QTextCursor.MoveMode.KeepAnchor)
            look = QTextCharFormat()
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(QColor("#d93025"))
            look.setBackground(QColor(217, 48, 37, 40))
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format = look
            marks.append(mark)
        self.setExtraSelections(marks)

    def _insert(self, text: str) -> None:
        self.insertPlainText(text)
        self.setFocus()

    def menus(self) -> tuple[QPushButton, QPushButton]:
        """Return buttons that list the columns and functions, for those who would rather click."""
        columns, functions = QMenu(self), QMenu(self)
        for name in self._names[:_MOST_IN_MENU]:
            label = parts.literal(words.clipped(name, 50))
            columns.addAction(label, partial(self._insert, column_text(name)))
        if len(self._names) > _MOST_IN_MENU:
            columns.addAction("Type [ for the others").setEnabled(False)
        for title, group in GROUPS.items():
            menu = functions.addMenu(title)
            for function in group:
                label = parts.literal(f"{function.usage}\t{function.meaning}")
                menu.addAction(label, partial(self._insert, f"{function.name}("))
        return parts.menu_button("Column", columns), parts.menu_button("Function", functions)


def _units(text: str) -> int:
    """Return the text's length in UTF-16, as Qt counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
