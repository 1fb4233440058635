"""Converts a model of format 2 to format 3."""

from dataclasses import replace

from engine.data.names import name_key
from engine.data.schema import ColumnSchema
from engine.data.steps.formula import ExpressionStep
from engine.model.recipe import FittedStep, Recipe
from engine.model.required_columns import source_schemas
from engine.storage.archive import Archive
from engine.storage.codec import from_json, to_json
from engine.storage.migrations.formulas_2 import has_percentages, may_differ_by_kinds
from engine.storage.migrations.steps_2 import upgrade_steps


def migrate(archive: Archive) -> Archive:
    manifest = upgrade_steps(archive.manifest)
    card = manifest["card"]
    for link in card["recipe"]["links"]:
        link["is_outdated"] = False
    recipe = from_json(card["recipe"], Recipe)
    inputs = from_json(card["columns"], tuple[ColumnSchema, ...])
    card["recipe"]["links"] = to_json(_marked(recipe, inputs))
    return replace(archive, manifest=manifest)


def _marked(recipe: Recipe, inputs: tuple[ColumnSchema, ...]) -> list[FittedStep]:
    """Mark the steps that may now give other values than they did in training."""
    known = {name_key(name): each for name, each in source_schemas(recipe, inputs).items()}
    chosen = {name_key(name) for name, _ in recipe.kinds}

    def find(name: str) -> ColumnSchema | None:
        return known.get(name_key(name))

    links = []
    for link in recipe.links:
        step = link.step
        is_outdated = may_differ_by_kinds(step, find)
        if isinstance(step, ExpressionStep):
            if not is_outdated and chosen.isdisjoint(map(name_key, step.reads)):
                # Taken just as it is written, it counts percentages as it did.
                step = replace(step, settled=step.expression)  # type: ignore[type-var]
            else:
                is_outdated |= has_percentages(step, find)
        links.append(replace(link, step=step, is_outdated=is_outdated))
        known.update({name_key(each.name): each for each in link.brought})
        before = find(link.reads[0]) if link.renames or link.alters else None
        if before and link.kind in (None, before.kind):
            known[name_key(link.writes[0])] = before
        elif link.kind:
            known[name_key(link.writes[0])] = ColumnSchema(link.writes[0], link.kind)
    return links
