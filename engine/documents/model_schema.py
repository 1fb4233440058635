"""The manifest of a model file. As with projects, its fields are the stored format."""

from dataclasses import dataclass, field

from engine.classifiers.entry import Choice
from engine.classifiers.preparation import Form
from engine.data.dataset import ImportOptions, Kind, Notation
from engine.documents.archive import Format
from engine.validation.plan import Plan

MODEL = Format("model", 1)


@dataclass(frozen=True)
class ModelColumn:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    least: float | None = None  # Of the training rows, rounded outwards.
    most: float | None = None
    notation: Notation = field(default_factory=Notation)


@dataclass(frozen=True)
class ModelCard:
    """What a model is, and what it needs."""

    name: str
    choice: Choice
    plan: Plan
    import_options: ImportOptions
    dataset: str
    rows: int
    columns: tuple[ModelColumn, ...]
    classes: tuple[str, ...]
    threshold: float | None
    scheme: str
    scores: dict[str, float | None]
    versions: dict[str, str]
    fingerprint: str  # One hash of all the training rows, to notice a test on those very rows.


@dataclass(frozen=True)
class StoredPreparation:
    numbers: list[int]
    centres: list[float]
    scales: list[float]
    flagged: list[int]
    categories: list[int]
    slots: list[list[int]]
    ranks: list[list[float]]


@dataclass(frozen=True)
class Manifest:
    card: ModelCard
    form: Form
    preparation: StoredPreparation
    calibration: list[float] | None
    check_inputs: list[list[float | None]]  # Made-up rows: a value for each column, null for blank.
    check_outputs: list[list[float]]
