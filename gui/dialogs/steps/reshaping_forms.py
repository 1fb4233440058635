"""The forms of the plainer reshapings, each of which only names columns."""

from engine.data.checks.log_shape import key_columns, log_shape
from engine.data.names import name_words
from engine.data.steps.base import Step
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.summarise import Summarise
from engine.data.steps.widen import Widen
from gui.dialogs.steps.form import FormContext, S, StepForm, Unfinished, labelled
from gui.widgets import parts

_NAME_WORDS = {"variable", "measure", "test", "analyte", "attribute", "question", "parameter"}
_VALUE_WORDS = {"value", "result", "answer", "reading"}
_COUNT_WORDS = {"count", "counts", "n", "freq", "frequency", "cases", "number"}


class ReshapingForm(StepForm[S]):
    dialog_size = (760, 500)
    help_page = "reference/logs"

    def arrange(self, meaning: str, fields: dict[str, str]) -> None:
        """`fields` has each question, and the column that it starts with."""
        self.pickers = []
        for question, name in fields.items():
            picker = parts.Picker(question, "", lambda _: self.changed.emit(), 22)
            column = self.context.stage.dataset.find(name)
            picker.offer({each: each for each in self.context.names()}, column and column.name)
            self.pickers.append(picker)
        rows = (parts.row(picker, parts.STRETCH) for picker in self.pickers)
        form = labelled(*zip(fields, rows, strict=True))
        self.setLayout(parts.column(form, parts.label(meaning, "muted", wrap=True)))

    def chosen(self) -> list[str]:
        names = [picker.value for picker in self.pickers]
        if None in names:
            raise Unfinished("Choose a column in each box.")
        return names


def _likely_key(context: FormContext) -> str:
    dataset = context.stage.dataset
    shape = log_shape(dataset)
    keys = [shape.key] if shape else [column.name for column in key_columns(dataset)]
    return next(iter([*context.selected, *keys]), "")


class SummariseForm(ReshapingForm[Summarise]):
    def __init__(self, context: FormContext, editing: Summarise | None = None) -> None:
        super().__init__(context, editing)
        self.arrange(
            "Its rows are counted. A number gives its total, average, lowest, highest and latest, "
            "and a category its latest and commonest value. All rows are used: to stop at a day, "
            "open the table of cases and add this file as a history.",
            {"One row for each": editing.column if editing else _likely_key(context)},
        )

    def steps(self) -> tuple[Step, ...]:
        return (Summarise(self.chosen()[0]),)


class WidenForm(ReshapingForm[Widen]):
    def __init__(self, context: FormContext, editing: Widen | None = None) -> None:
        super().__init__(context, editing)
        questions = ("One row for each", "A column for each", "Filled with")
        self.arrange(
            "Any other column stays if it never changes within a key.",
            dict(zip(questions, editing.reads if editing else _long_columns(context), strict=True)),
        )

    def steps(self) -> tuple[Step, ...]:
        key, names, values = self.chosen()
        return (Widen(key, names, values),)


def _long_columns(context: FormContext) -> tuple[str, str, str]:
    """Guess the key, the names and the values. The names usually come just before the values."""
    key = _likely_key(context) or context.names()[0]
    rest = [name for name in context.names() if name != key]
    numbers = [name for name in context.names("number") if name != key]
    values = _named(rest, _VALUE_WORDS) or next(reversed(numbers or rest), "")
    categories = [name for name in context.names("category") if name not in (key, values)]
    before = [name for name in categories if rest.index(name) < rest.index(values)]
    return key, _named(categories, _NAME_WORDS) or next(reversed(before or categories), ""), values


def _named(names: list[str], wanted: set[str]) -> str:
    return next((name for name in names if wanted.intersection(name_words(name)[-1:])), "")


class RepeatRowsForm(ReshapingForm[RepeatRows]):
    def __init__(self, context: FormContext, editing: RepeatRows | None = None) -> None:
        super().__init__(context, editing)
        numbers = context.names("number")
        selected = [name for name in context.selected if name in numbers]
        guess = _named(context.names(), _COUNT_WORDS) or next(reversed(selected or numbers), "")
        self.arrange(
            "Each row is repeated that often, and the repeats are not taken for duplicates.",
            {"The number of cases is in": editing.column if editing else guess},
        )

    def steps(self) -> tuple[Step, ...]:
        return (RepeatRows(self.chosen()[0]),)
