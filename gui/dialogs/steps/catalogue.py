"""The form of each kind of step."""

from engine.data.steps import kinds
from gui.dialogs.steps.column_forms import BlankForm, CutForm, RenameForm
from gui.dialogs.steps.file_forms import AppendForm, JoinForm, TransposeForm
from gui.dialogs.steps.filter_form import FilterForm
from gui.dialogs.steps.form import StepForm
from gui.dialogs.steps.formula_form import FormulaForm
from gui.dialogs.steps.recode_form import RecodeForm

FORMS: dict[type[kinds.Step], type[StepForm]] = {
    kinds.Rename: RenameForm,
    kinds.Blank: BlankForm,
    kinds.Recode: RecodeForm,
    kinds.Cut: CutForm,
    kinds.Formula: FormulaForm,
    kinds.Keep: FilterForm,
    kinds.Append: AppendForm,
    kinds.Join: JoinForm,
    kinds.Transpose: TransposeForm,
}
