"""The interface of a step.

The rest of the program asks a step these questions, and never tests its type. The window and the
command line load every step as they start, so a step imports Arrow and pandas only as it applies.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from engine.common import words
from engine.data.dataset import Dataset
from engine.data.names import name_key
from engine.data.steps.attachments import Attachment

if TYPE_CHECKING:
    from engine.data.checks.finding import Finding
    from engine.data.steps.stage import Stage, StepContext, StepOutcome


class RowEffect(Enum):
    """What a step does to the rows. The last two make it a reshaping step."""

    KEEPS = auto()
    FILTERS = auto()  # It only marks rows, so that a model can still predict them.
    ADDS = auto()
    REPLACES = auto()  # The rows and the columns are all new ones.


class OnNewData(IntEnum):
    """What a model does with a step on new data. Steps usually come in this order."""

    RESHAPE_IF_NEEDED = auto()  # The new table may be in the model's shape already.
    SKIP = auto()
    REBUILD = auto()  # With the steps before it, unless the new table is of cases already.
    LOOK_UP = auto()  # In a new table, unless the new rows have the columns themselves.
    REPEAT = auto()
    CHECK = auto()  # Rows that fail are predicted all the same, with a warning.


@dataclass(frozen=True)
class LogOptions:
    """The flags that qualify a step on a log, or on follow-up."""

    as_of: tuple[str, ...] = ()
    ahead: int = 0
    counting: str = ""
    events: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()


@dataclass(frozen=True)
class FlagContext:
    """What a step may consult as it is made from its command-line flag."""

    steps: tuple["Step", ...]  # Those before it.
    stage: Callable[[], "Stage"]  # Applies them.
    read: Callable[[Path], Attachment]
    log_options: LogOptions = field(default_factory=LogOptions)


class Step:
    """A change to the table. A subclass is a frozen dataclass, whose fields are what is stored."""

    tag: ClassVar[str]  # Its name in stored files, and its flag.
    flag_values: ClassVar[tuple[str, ...]] = ()  # Their names in the help. FILE is a path.
    flag_help: ClassVar[str]
    title: ClassVar[str]  # In the window's menu.
    tooltip: ClassVar[str]
    row_effect: ClassVar[RowEffect] = RowEffect.KEEPS
    on_new_data: ClassVar[OnNewData] = OnNewData.REPEAT
    rows_are_distinct: ClassVar[bool] = False  # Rows that then agree are no copies.

    # Making and applying

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        """Return the step that its flag asks for. `values` match `flag_values`."""
        raise NotImplementedError

    @classmethod
    def amend_stored(
        cls, stored: tuple["Step", ...], values: Sequence[str], context: FlagContext
    ) -> tuple["Step", ...] | None:
        """Return a stored plan's steps as the flag changes them, or None if it adds a step."""
        return None

    def apply(self, stage: "Stage", context: "StepContext") -> "Stage":
        """Return the next stage, or raise InputError."""
        raise NotImplementedError

    def reshape_new_data(self, dataset: Dataset) -> Dataset:
        """Return further rows in the shape that this step gave the first table."""
        return dataset

    # Wording

    def describe(self) -> str:
        raise NotImplementedError

    def describe_effect(self, outcome: "StepOutcome") -> str:
        return f"{words.counted(outcome.changed, 'row')} changed"

    def findings(self, outcome: "StepOutcome") -> Iterator["Finding"]:
        """Yield what it did that the user may not expect."""
        yield from ()

    # Rows

    @property
    def is_filter(self) -> bool:
        return self.row_effect is RowEffect.FILTERS

    @property
    def is_reshaping(self) -> bool:
        """Whether it makes the table of cases. Any other step reads one row at a time."""
        return self.row_effect in (RowEffect.ADDS, RowEffect.REPLACES)

    # Lineage. Columns are named as the user spelled them.

    @property
    def reads(self) -> tuple[str, ...]:
        """The columns that it needs. Any that it alters or renames come first."""
        return ()

    @property
    def makes(self) -> tuple[str, ...]:
        """The names that it brings into the table."""
        return ()

    @property
    def derives(self) -> str | None:
        """The new column that it computes from other cells of the same row, if there is one."""
        return None

    @property
    def alters(self) -> tuple[str, ...]:
        """The columns whose values it changes in place."""
        return ()

    @property
    def retypes(self) -> tuple[str, ...]:
        """The altered columns that lose any kind that the user had chosen for them."""
        return ()

    @property
    def renames(self) -> tuple[str, str] | None:
        """A column's old and new name, if a change of name is all that it does."""
        return None

    @property
    def replacements(self) -> tuple[tuple[str, str], ...]:
        """Each value that it replaces in the altered column, and the new one. "" is a blank."""
        return ()

    @property
    def levels(self) -> tuple[str, ...]:
        """The categories of the column that it writes, where the data has no say in them."""
        return ()

    @property
    def reads_in_chosen_kind(self) -> tuple[str, ...]:
        """The columns that it reads in the kind that the user chose, and not in the file's."""
        return ()

    @property
    def reads_as_text(self) -> tuple[str, ...]:
        """The columns of a raw table whose cells a model hands it as written. Usually its key."""
        return self.reads[:1]

    @property
    def target(self) -> str | None:
        """The column that it makes in order that it be predicted."""
        return None

    @property
    def bookkeeping(self) -> tuple[str, ...]:
        """The columns of its table that say which case a row is, and are no inputs."""
        return ()

    @property
    def has_labels(self) -> bool:
        """Whether the columns that it makes read better by their labels."""
        return False

    def with_column_renamed(self, old: str, new: str) -> Self:
        """Return the same step, for when a column that it reads has another name."""
        return self

    # Other files

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return ()

    def without_attached_data(self) -> Self:
        """Return the step as a model keeps it, knowing of other tables but holding none."""
        return self


@dataclass(frozen=True)
class ColumnStep(Step):
    """A step that reads one column."""

    column: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def with_column_renamed(self, old: str, new: str) -> Self:
        return replace(self, column=new) if name_key(self.column) == name_key(old) else self


@dataclass(frozen=True, kw_only=True)
class ReplacingStep(ColumnStep):
    """A step that replaces values. In a model, its fields hold what training settled."""

    are_codes: bool | None = None  # Whether numbers are named by their cells. None is unsettled.
    exact_values: tuple[str, ...] = ()  # Those that match only as spelled: 1.10 is not 1.1.
    number_mark: str = ""  # The decimal mark, if the step left only numbers in a column of words.

    def apply(self, stage: "Stage", context: "StepContext") -> "Stage":
        from engine.data.steps.replacing import replace_values

        return replace_values(stage, self, context)

    @property
    def alters(self) -> tuple[str, ...]:
        return (self.column,)
