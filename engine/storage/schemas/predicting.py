"""A model's track record, a separate test and the stakes of acting, as they are stored."""

from typing import Self

from msgspec import Struct

from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.record import CHANCE_BINS, Chances, TrackRecord
from engine.prediction.seen_rows import SeenRows
from engine.prediction.separate_test import SeparateTest, Validated
from engine.stats.gains import Bands
from engine.storage.archive import require
from engine.storage.schemas.dataset import StoredDataset
from engine.storage.schemas.run import StoredRun


class StoredChances(Struct, frozen=True):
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

    def restored(self) -> Chances:
        require(len(self.floors) == len(self.rows) == len(self.rates) and min(self.rows) > 0)
        require(len(self.shares) == CHANCE_BINS and self.design_effect >= 1)
        require(all(0 <= share <= 1 for share in (self.mean, *self.rates)))
        bands = Bands(
            self.floors, self.rows, self.rates, self.design_effect, self.degrees_of_freedom
        )
        return Chances(self.mean, self.deviation, self.shares, bands)


class StoredRecord(Struct, frozen=True):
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

    def restored(self, classes: int) -> TrackRecord:
        require(len(self.chances) == classes and self.tested > 0 and self.group_size > 0)
        require(self.seen_bits and 0 <= self.seen_coinciding <= self.seen_rows > 0)
        return TrackRecord(
            intervals=self.intervals,
            chances=tuple(each.restored() for each in self.chances),
            tested=self.tested,
            group_size=self.group_size,
            seen=SeenRows(self.seen_bits, self.seen_rows, self.seen_coinciding, self.seen_total),
        )


class StoredValidated(Struct, frozen=True):
    scores: dict[str, float | None]
    intervals: dict[str, tuple[float, float]]
    rows: int

    def restored(self) -> Validated:
        return Validated(self.scores, self.intervals, self.rows)


class StoredTest(Struct, frozen=True):
    dataset: StoredDataset
    run: StoredRun
    validated: dict[str, StoredValidated]
    source: str | None

    @classmethod
    def of(cls, test: SeparateTest) -> Self:
        validated = {
            key: StoredValidated(each.scores, each.intervals, each.rows)
            for key, each in test.validated.items()
        }
        dataset = StoredDataset.of(test.run.problem.dataset)
        return cls(dataset, StoredRun.of(test.run), validated, test.source)


class StoredStakes(Struct, frozen=True):
    budget: int | None
    share: float
    action_cost: float
    case_value: float
    value_column: str | None
    success: float

    @classmethod
    def of(cls, stakes: CostBenefit) -> Self:
        return cls(
            budget=stakes.budget,
            share=stakes.share,
            action_cost=stakes.action_cost,
            case_value=stakes.case_value,
            value_column=stakes.value_column,
            success=stakes.success,
        )

    def restored(self) -> CostBenefit:
        require((self.budget is None or self.budget > 0) and 0 < self.share <= 1)
        require(min(self.action_cost, self.case_value) >= 0 and 0 <= self.success <= 1)
        return CostBenefit(
            budget=self.budget,
            share=self.share,
            action_cost=self.action_cost,
            case_value=self.case_value,
            value_column=self.value_column,
            success=self.success,
        )
