"""The manifest of a model file."""

from typing import Any, Self

from msgspec import Struct
from msgspec.structs import asdict

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.dataset import ImportOptions
from engine.data.schema import ColumnSchema
from engine.model.recipe import Recipe
from engine.prediction.model_card import ModelCard, Recalibration
from engine.prediction.track_record import CHANCE_BINS, Chances, SeenRows, TrackRecord
from engine.stats.gains import Bands
from engine.stats.metrics import METRICS
from engine.storage.archive import require
from engine.storage.schemas.run import require_positive_class
from engine.validation.plan import Plan

CheckRows = list[list[float | str | None]]  # Made-up rows, with None for a blank.


class StoredChances(Struct, frozen=True):
    """Chances, with the fields of its Bands among its own."""

    mean: float
    deviation: float
    shares: tuple[float, ...]
    floors: tuple[float, ...]
    rows: tuple[float, ...]
    rates: tuple[float, ...]
    design_effect: float
    degrees_of_freedom: float | None

    @classmethod
    def of(cls, chances: Chances) -> Self:
        bands = chances.bands
        return cls(
            mean=chances.mean,
            deviation=chances.deviation,
            shares=chances.shares,
            floors=bands.floors,
            rows=bands.rows,
            rates=bands.rates,
            design_effect=bands.design_effect,
            degrees_of_freedom=bands.degrees_of_freedom,
        )

    def restore(self) -> Chances:
        require(len(self.floors) == len(self.rows) == len(self.rates) and min(self.rows) > 0)
        require(len(self.shares) == CHANCE_BINS and self.design_effect >= 1)
        require(all(0 <= share <= 1 for share in (self.mean, *self.rates)))
        bands = Bands(
            self.floors, self.rows, self.rates, self.design_effect, self.degrees_of_freedom
        )
        return Chances(self.mean, self.deviation, self.shares, bands)


class StoredRecord(Struct, frozen=True):
    """A TrackRecord, with the fields of its SeenRows among its own."""

    intervals: dict[str, tuple[float, float]]
    chances: tuple[StoredChances, ...]
    tested: int
    group_size: float
    seen_bits: bytes
    seen_rows: int
    seen_coinciding: int
    seen_total: str

    @classmethod
    def of(cls, record: TrackRecord) -> Self:
        return cls(
            intervals=record.intervals,
            chances=tuple(map(StoredChances.of, record.chances)),
            tested=record.tested,
            group_size=record.group_size,
            seen_bits=record.seen.bits,
            seen_rows=record.seen.rows,
            seen_coinciding=record.seen.coinciding,
            seen_total=record.seen.total,
        )

    def restore(self, n_classes: int) -> TrackRecord:
        require(len(self.chances) == n_classes and self.tested > 0 and self.group_size > 0)
        require(self.seen_bits and 0 <= self.seen_coinciding <= self.seen_rows > 0)
        return TrackRecord(
            intervals=self.intervals,
            chances=tuple(each.restore() for each in self.chances),
            tested=self.tested,
            group_size=self.group_size,
            seen=SeenRows(self.seen_bits, self.seen_rows, self.seen_coinciding, self.seen_total),
        )


class StoredCard(Struct, frozen=True, kw_only=True):
    """A ModelCard, with its track record in the stored form."""

    name: str
    choice: Choice
    plan: Plan
    import_options: ImportOptions
    dataset: str
    rows: int
    columns: tuple[ColumnSchema, ...]
    classes: tuple[str, ...]
    threshold: float | None
    scheme: str
    scores: dict[str, float | None]
    versions: dict[str, str]
    fingerprint: str = ""
    recipe: Recipe
    record: StoredRecord | None = None
    personal_filters: tuple[int, ...] | None = None
    class_factors: tuple[float, ...] = ()
    recalibrations: tuple[Recalibration, ...] = ()
    blend_calibration: tuple[float, ...] = ()

    @classmethod
    def of(cls, card: ModelCard) -> Self:
        values = {name: getattr(card, name) for name in cls.__struct_fields__}
        values["record"] = StoredRecord.of(card.record) if card.record else None
        return cls(**values)

    def restore(self) -> ModelCard:
        require(self.choice.classifier in CLASSIFIERS and self.plan.ranking in METRICS)
        require(self.columns and len(self.classes) >= 2)
        require(not self.personal_filters)
        require(len(self.class_factors) in (0, len(self.classes)))
        require(all(factor > 0 for factor in self.class_factors))
        require(len(self.blend_calibration) in (0, len(self.classes) + 1))
        for each in self.recalibrations:
            require(each.seen.bits and 0 <= each.seen.coinciding <= each.seen.rows > 0)
        require_positive_class(self.plan, self.classes)
        values = asdict(self)
        values["record"] = self.record.restore(len(self.classes)) if self.record else None
        return ModelCard(**values)


class ModelManifest(Struct, frozen=True):
    card: StoredCard
    check_inputs: CheckRows
    check_outputs: list[list[float]]
    encoding: Any = None  # These three are nested parts, as in model_parts.py.
    members: Any = None
    insight: Any = None  # The TrainingSummary, unless it is only estimated.
    format_1: None = None  # Every file of version 2 has this key, and it is always null.
