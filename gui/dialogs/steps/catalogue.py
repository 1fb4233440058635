"""The form of each type of step."""

from typing import Any

from engine.data.steps.append import Append
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.transpose import Transpose
from gui.dialogs.steps.column_forms import BlankForm, CutForm, RecodeForm, RenameForm
from gui.dialogs.steps.file_forms import AppendForm, JoinForm, TransposeForm
from gui.dialogs.steps.filter_form import FilterForm
from gui.dialogs.steps.form import StepForm
from gui.dialogs.steps.formula_form import FormulaForm

FORMS: dict[type[Step], type[StepForm[Any]]] = {
    Rename: RenameForm,
    Blank: BlankForm,
    Recode: RecodeForm,
    Cut: CutForm,
    Formula: FormulaForm,
    Keep: FilterForm,
    Append: AppendForm,
    Join: JoinForm,
    Transpose: TransposeForm,
}
