"""What is shared: a model, with all that its card knows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.schema import ColumnSchema
from engine.inspection.points_card import PointsCard, points_card
from engine.model.model import FittedEstimator, Model
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Trees
from engine.model.recipe import FittedStep, Recipe, Trace
from engine.model.required_columns import source_schemas
from engine.model.terms import Chosen, PointTotal, Powers, RadialUnits
from engine.prediction.model_card import ModelCard

_MOST_LISTED = 200


class UnsupportedModel(InputError):
    """This format cannot hold the model. The text is a clause that says why."""

    def __init__(self, reason: str, advice: str | None = None) -> None:
        super().__init__(reason)
        self.advice = advice  # None names the other formats.


@dataclass(frozen=True, eq=False)
class SharedModel:
    card: ModelCard
    model: Model

    @property
    def recipe(self) -> Recipe:
        assert self.model.recipe is not None
        return self.model.recipe

    @property
    def inputs(self) -> tuple[ColumnSchema, ...]:
        return self.model.inputs

    @property
    def target(self) -> str:
        return self.recipe.target

    @property
    def case_links(self) -> tuple[FittedStep, ...]:
        return self.recipe.links[self.recipe.start :]

    def trace(self, names: list[str], end: int | None = None) -> Trace:
        """Trace columns back. No other table is at hand, so a case brings what a join would."""
        return self.recipe.trace(names, end, self.recipe.joins)

    @cached_property
    def points(self) -> PointsCard | None:
        return points_card(self.model)

    @cached_property
    def schemas(self) -> dict[str, ColumnSchema]:
        """The columns that a case may have, before any step."""
        brought = {each.name: each for link in self.case_links for each in link.brought}
        return brought | source_schemas(self.recipe, self.inputs)

    @cached_property
    def used(self) -> set[int]:
        """The raw inputs that can make a difference."""
        preprocessor = self.model.encoding.preprocessor
        used: set[int] = set()
        for member in self.model.members:
            sources = preprocessor.sources(member.form)
            used.update(sources[_columns_used(member.predictor, len(sources))].tolist())
        directly = frozenset(used)
        for fill in preprocessor.fills:
            if preprocessor.numbers[fill.number] in directly:
                used.update(preprocessor.numbers[fill.numbers].tolist())
                used.update(preprocessor.categories[fill.categories].tolist())
        return used

    @cached_property
    def _learned_levels(self) -> dict[str, list[str]]:
        encoding = self.model.encoding
        preprocessor = encoding.preprocessor
        levels = {}
        for position, slots in zip(preprocessor.categories, preprocessor.slots, strict=True):
            schema = self.inputs[encoding.owners[position]]
            kept = zip(schema.levels, slots[2:], strict=False)
            levels[schema.name] = [level for level, slot in kept if slot]
        return levels

    def learned_levels(self, schema: ColumnSchema) -> list[str]:
        """Return an input's levels but the rarest, which count as any other and may be names."""
        return self._learned_levels[schema.name] or list(schema.levels[:1])

    @cached_property
    def _plain_inputs(self) -> dict[str | None, ColumnSchema]:
        return {self.recipe.plain_source(each.name): each for each in self.inputs}

    def offered_levels(self, schema: ColumnSchema) -> list[str]:
        """Return the levels to offer for one of a case's own columns."""
        if len(schema.levels) <= _MOST_LISTED:
            return list(schema.levels)
        if schema.name in self._plain_inputs:
            return self.learned_levels(self._plain_inputs[schema.name])
        return []

    def reads_time_of(self, schema: ColumnSchema) -> bool:
        """Return whether the time of day in one of a case's dates could matter."""
        if schema.name not in self._plain_inputs:
            return True
        encoding = self.model.encoding
        preprocessor = encoding.preprocessor
        owner = self.inputs.index(self._plain_inputs[schema.name])
        scales = preprocessor.scales[encoding.owners[preprocessor.numbers] == owner]
        is_in_step = any(schema.name in link.reads for link in self.case_links)
        return is_in_step or bool(np.isfinite(scales[-1]))  # The hour is a date's last number.

    def require_no_words(self) -> None:
        owners = self.model.encoding.owners[sorted(self.used)]
        used = [self.inputs[owner] for owner in np.unique(owners)]
        if names := [each.name for each in used if each.kind == "text"]:
            raise UnsupportedModel(f"it reads the words of {words.named(names)}")


def _columns_used(predictor: Predictor, width: int) -> np.ndarray:
    match predictor:
        case Expanded(Chosen(columns), inner):
            return columns[_columns_used(inner, len(columns))]
        case Expanded(Powers() | RadialUnits() | PointTotal() as terms):
            return terms.columns
        case Trees():
            return np.unique(predictor.features[~predictor.is_leaf])
    return np.arange(width)


def core_of(member: FittedEstimator) -> tuple[Predictor, np.ndarray | None]:
    """Return its predictor without any choice of columns, and that choice."""
    match member.predictor:
        case Expanded(Chosen(columns), inner):
            return inner, columns
    return member.predictor, None
