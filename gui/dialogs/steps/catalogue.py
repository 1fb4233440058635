"""The form of each type of step."""

from typing import Any

from engine.data.steps.append import Append
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cases import Cases
from engine.data.steps.cut import Cut
from engine.data.steps.event_within import EventWithin
from engine.data.steps.formula import Formula
from engine.data.steps.history import History
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.summarise import Summarise
from engine.data.steps.transpose import Transpose
from engine.data.steps.widen import Widen
from gui.dialogs.steps.cases_form import CasesForm
from gui.dialogs.steps.column_forms import BlankForm, CutForm, RecodeForm, RenameForm
from gui.dialogs.steps.event_form import EventForm
from gui.dialogs.steps.file_forms import AppendForm, JoinForm, TransposeForm
from gui.dialogs.steps.filter_form import FilterForm
from gui.dialogs.steps.form import StepForm
from gui.dialogs.steps.formula_form import FormulaForm
from gui.dialogs.steps.history_form import HistoryForm
from gui.dialogs.steps.reshaping_forms import RepeatRowsForm, SummariseForm, WidenForm

FORMS: dict[type[Step], type[StepForm[Any]]] = {
    Rename: RenameForm,
    Blank: BlankForm,
    Recode: RecodeForm,
    Cut: CutForm,
    Formula: FormulaForm,
    Keep: FilterForm,
    Append: AppendForm,
    Join: JoinForm,
    EventWithin: EventForm,
    Cases: CasesForm,
    History: HistoryForm,
    Summarise: SummariseForm,
    Widen: WidenForm,
    RepeatRows: RepeatRowsForm,
    Transpose: TransposeForm,
}
