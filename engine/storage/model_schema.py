"""A model's card, and the manifest of a model file, whose fields are the stored format."""

from typing import Any, Self

from msgspec import Struct

from engine.prediction.model_card import ModelCard
from engine.storage.archive import ArchiveFormat
from engine.storage.migrations.model_1 import OldParts, migrated, old_recipe
from engine.storage.schemas.dataset import StoredKnownColumn, StoredOptions
from engine.storage.schemas.plan import StoredChoice, StoredPlan
from engine.storage.schemas.predicting import StoredRecord
from engine.storage.schemas.recipe import StoredRecipe

MODEL = ArchiveFormat("model", 2, {1: migrated})


class StoredCard(Struct, frozen=True):
    name: str
    choice: StoredChoice
    plan: StoredPlan
    import_options: StoredOptions
    dataset: str
    rows: int
    columns: tuple[StoredKnownColumn, ...]
    classes: tuple[str, ...]
    threshold: float | None
    scheme: str
    scores: dict[str, float | None]
    versions: dict[str, str]
    fingerprint: str = ""
    recipe: StoredRecipe | None = None  # Format 1 had neither of these.
    record: StoredRecord | None = None

    @classmethod
    def of(cls, card: ModelCard) -> Self:
        return cls(
            name=card.name,
            choice=StoredChoice.of(card.choice),
            plan=StoredPlan.of(card.plan),
            import_options=StoredOptions.of(card.import_options),
            dataset=card.dataset,
            rows=card.rows,
            columns=tuple(map(StoredKnownColumn.of, card.columns)),
            classes=card.classes,
            threshold=card.threshold,
            scheme=card.scheme,
            scores=card.scores,
            versions=card.versions,
            fingerprint=card.fingerprint,
            recipe=StoredRecipe.of(card.recipe),
            record=StoredRecord.of(card.record) if card.record else None,
        )

    def restored(self) -> ModelCard:
        plan = self.plan.restored()
        return ModelCard(
            name=self.name,
            choice=self.choice.restored(),
            plan=plan,
            import_options=self.import_options.restored(),
            dataset=self.dataset,
            rows=self.rows,
            columns=tuple(column.restored() for column in self.columns),
            classes=self.classes,
            threshold=self.threshold,
            scheme=self.scheme,
            scores=self.scores,
            versions=self.versions,
            fingerprint=self.fingerprint,
            recipe=self.recipe.restored() if self.recipe else old_recipe(plan.selection),
            record=self.record.restored(len(self.classes)) if self.record else None,
        )


class ModelManifest(Struct, frozen=True):
    card: StoredCard
    check_inputs: list[list[float | str | None]]  # Made-up rows, with null for a blank.
    check_outputs: list[list[float]]
    encoding: Any = None  # As in schemas/model_parts.py.
    members: Any = None
    insight: Any = None
    format_1: OldParts | None = None
