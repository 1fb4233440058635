"""The form of each kind of step."""

from engine.data.steps import kinds
from gui.steps.column_forms import BlankForm, CutForm, RenameForm
from gui.steps.file_forms import AppendForm, JoinForm, TransposeForm
from gui.steps.filter_form import FilterForm
from gui.steps.form import Form
from gui.steps.formula_form import FormulaForm
from gui.steps.recode_form import RecodeForm

FORMS: dict[type[kinds.Step], type[Form]] = {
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
