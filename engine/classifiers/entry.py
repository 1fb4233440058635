"""How a classifier describes itself, and a user's choice of one with settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.classifiers.inner_folds import InnerFolds
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.model.encoding import Encoding
from engine.model.parts import Predictor
from engine.model.preprocessor import MatrixFormat
from engine.stats.sample import Sample

AUTOMATIC = "automatic"
SettingValue = bool | int | float | str
SettingValues = Mapping[str, Any]


@dataclass(frozen=True)
class DataShape:
    """What is known of the training rows when automatic settings are worked out."""

    rows: int
    columns: int  # After preprocessing.
    classes: int
    numbers: int = 0  # The first so many columns.
    rarest: int = 0  # Rows in the smallest class.


@dataclass(frozen=True, eq=False)
class FitTask:
    """What a classifier is fitted on. Its classes are numbered without gaps."""

    X: Array
    sample: Sample
    shape: DataShape
    seed: int
    encoding: Encoding
    names: tuple[str, ...]  # Of the columns that were encoded.
    inner: InnerFolds = field(default_factory=InnerFolds)  # For a classifier that tests itself,
    X_tested: Array = field(default_factory=lambda: np.zeros(0))  # with their tested rows.

    @property
    def owners(self) -> Array:
        """For each column of an X of 0/1 categories, the position of the one that it came from."""
        return self.encoding.owners[self.encoding.preprocessor.sources("scaled")]

    def positions_of(self, names: str) -> Array:
        """Return the positions of the columns that a setting names, one on each line."""
        return np.flatnonzero(np.isin(self.names, names.split("\n")))

    @property
    def y_true(self) -> Array:
        return self.sample.y_true


@dataclass(frozen=True)
class Setting:
    """One setting of a classifier.

    With `zero`, the value 0 is allowed too and has that meaning; `auto` then gives the value.
    """

    key: str
    name: str
    meaning: str
    default: SettingValue
    least: float = 0
    most: float = 0
    zero: str = ""
    auto: Callable[[DataShape], SettingValue] | None = None
    options: tuple[str, ...] = ()
    search: tuple[SettingValue, ...] = ()  # What tuning tries.
    names_columns: bool = False  # Its value is then their names, one on each line.

    def show(self, value: SettingValue) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, str):
            return (
                words.named(value.split("\n")) if value and self.names_columns else value or "none"
            )
        return self.zero if self.zero and not value else words.brief(value)

    def allows(self, value: SettingValue) -> bool:
        if isinstance(self.default, str):
            return isinstance(value, str) if self.names_columns else value in self.options
        if isinstance(self.default, bool) or isinstance(value, str):
            return type(value) is type(self.default)
        if not (isinstance(self.default, float) or isinstance(value, int)):
            return False
        return self.least <= value <= self.most or bool(self.zero and value == 0)


@dataclass(frozen=True)
class Classifier:
    key: str
    name: str
    description: str
    fitter: Callable[[FitTask, SettingValues], Predictor] | None  # A blend has none.
    # A rough time for one fold, on one slow core.
    seconds: Callable[[SettingValues, DataShape], float]
    form: MatrixFormat
    colour: str
    family: str = ""  # Classifiers of one family make alike mistakes.
    settings: tuple[Setting, ...] = ()
    complexity: str = ""  # The setting that the complexity curve varies,
    ladder: tuple[SettingValue, ...] = ()  # and its values, from the simplest model up.
    more_ladders: tuple[tuple[str, tuple[SettingValue, ...]], ...] = ()
    too_flexible: str = ""  # What to change in it when it over-fits,
    too_stiff: str = ""  # and when it under-fits.
    members: tuple[str, ...] = ()  # A blend has these in place of a fitter.
    tests_itself: bool = False  # On inner folds, as a blend's member must.
    ticked: bool = False
    keeps_rows: bool = False  # Its model holds training rows.
    memorises: bool = False  # A perfect training score is its nature, and no alarm.

    def fit(self, task: FitTask, values: SettingValues) -> Predictor:
        import sklearn

        assert self.fitter is not None
        # The inputs are finite and the settings are checked, and small fits are many.
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return self.fitter(task, values)

    def setting(self, key: str) -> Setting:
        return next(setting for setting in self.settings if setting.key == key)

    @property
    def ladders(self) -> dict[str, tuple[SettingValue, ...]]:
        return {self.complexity: self.ladder, **dict(self.more_ladders)} if self.ladder else {}

    def values(self, changed: SettingValues, shape: DataShape | None = None) -> dict[str, Any]:
        """Return every setting's value. Given a shape, the automatic ones are worked out."""
        values = {setting.key: setting.default for setting in self.settings}
        for key, value in changed.items():
            if key not in values or not self.setting(key).allows(value):
                raise InputError(f"{self.name} cannot have {key} = {value}.")
            values[key] = value
        for setting in self.settings:
            if shape and setting.auto and values[setting.key] in (0, AUTOMATIC):
                values[setting.key] = setting.auto(shape)
        return values

    def describe(self, values: SettingValues) -> str:
        return ", ".join(
            f"{words.mid_sentence(setting.name)} {setting.show(values[setting.key])}"
            for setting in self.settings
            if setting.key in values
        )


@dataclass(frozen=True)
class Choice:
    """A classifier in a Plan. `settings` holds only what differs from the defaults."""

    classifier: str
    settings: tuple[tuple[str, SettingValue], ...] = ()
    copy: int = 1  # The same classifier may be in a Plan more than once.
    column_set: str = ""  # The name of the one that it learns from, where the Plan has any.

    @property
    def bare(self) -> "Choice":
        """The choice without its copy number, since copies with the same settings fit alike."""
        return Choice(self.classifier, self.settings, column_set=self.column_set)

    @property
    def key(self) -> str:
        key = self.classifier if self.copy == 1 else f"{self.classifier}-{self.copy}"
        return f"{key}@{self.column_set}" if self.column_set else key
