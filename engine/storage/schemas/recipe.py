"""A model's Recipe as it is stored."""

from typing import Self

from msgspec import Struct

from engine.data.dataset import Kind
from engine.model.recipe import FittedStep, Recipe
from engine.storage.schemas.dataset import StoredKnownColumn
from engine.storage.schemas.steps import StoredStep, restored_step, stored_step


class StoredLink(Struct, frozen=True):
    step: StoredStep
    reads: tuple[str, ...]
    kind: Kind | None
    brought: tuple[StoredKnownColumn, ...]

    @classmethod
    def of(cls, link: FittedStep) -> Self:
        brought = tuple(map(StoredKnownColumn.of, link.brought))
        return cls(stored_step(link.step), link.reads, link.kind, brought)

    def restored(self) -> FittedStep:
        brought = tuple(each.restored() for each in self.brought)
        return FittedStep(
            restored_step(self.step), reads=self.reads, kind=self.kind, brought=brought
        )


class StoredRecipe(Struct, frozen=True):
    target: str
    links: tuple[StoredLink, ...]
    sources: tuple[StoredKnownColumn, ...]
    kinds: tuple[tuple[str, Kind], ...]

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        links = tuple(map(StoredLink.of, recipe.links))
        sources = tuple(map(StoredKnownColumn.of, recipe.sources))
        return cls(recipe.target, links, sources, recipe.kinds)

    def restored(self) -> Recipe:
        return Recipe(
            target=self.target,
            links=tuple(link.restored() for link in self.links),
            sources=tuple(each.restored() for each in self.sources),
            kinds=self.kinds,
        )
