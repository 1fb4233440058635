"""Takes out of a model whatever could tell of one person, before it is saved or shared.

In the window a model keeps every level of its columns, so that it numbers them as the data does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.data.privacy import fewest_rows, is_answer, rough_range
from engine.data.schema import ColumnSchema
from engine.model.encoding import Encoding
from engine.model.fills import Fill
from engine.model.preprocessor import N_RESERVED
from engine.model.recipe import Recipe
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.model.words import WordEncoder
from engine.prediction.model_card import ModelCard
from engine.prediction.trained_model import TrainedModel

Contents = list[tuple[str, list[str]]]  # Headings, each with its texts.
_MOST_REBUILT_ROWS = 1000
_MANY_LEVELS = 15


def screened(trained: TrainedModel) -> TrainedModel:
    """Return the model as a file may hold it. Screening it again changes nothing.

    Its answers are the same, except that an older model no longer knows its rarest categories and
    words.
    """
    if trained.card.personal_filters is None:
        trained = _with_rare_values_found(trained)
    card, encoding = trained.card, trained.model.encoding
    summaries = list(trained.training_summary.summaries)
    slots = list(encoding.preprocessor.slots)
    columns = [replace(each, specimens=()) if each.is_coded else each for each in card.columns]
    for index, position in enumerate(encoding.preprocessor.categories):
        owner = encoding.owners[position]
        schema = columns[owner]
        if schema.kind != "category":
            continue
        kept = schema.named_codes
        if len(kept) < len(schema.levels):
            withheld = _withheld_levels(schema)
            labels = tuple(pair for pair in schema.notation.labels if pair[1] not in withheld)
            columns[owner] = replace(
                _with_levels(schema, kept), notation=replace(schema.notation, labels=labels)
            )
            slots[index] = _taken(slots[index], [*range(N_RESERVED), *np.add(kept, N_RESERVED)])
            shares = _taken(summaries[owner].shares, kept)
            summaries[owner] = replace(summaries[owner], shares=shares)
    card = replace(card, columns=tuple(columns), recipe=_screened_recipe(card))
    card = _without_rare_references(_without_personal_steps(card))
    fills = tuple(_within_slots(fill, slots) for fill in encoding.preprocessor.fills)
    preprocessor = replace(encoding.preprocessor, slots=tuple(slots), fills=fills)
    model = replace(trained.model, encoding=replace(encoding, preprocessor=preprocessor))
    summary = replace(trained.training_summary, summaries=tuple(summaries))
    return TrainedModel(card, card.applied_to(model), summary)


def _taken(values: np.ndarray, places: Sequence[int]) -> np.ndarray:
    """Take these places, with 0 for any past the end, where no training row was."""
    return np.append(values, np.zeros(1, values.dtype))[np.minimum(places, len(values)).astype(int)]


def _within_slots(fill: Fill, slots: Sequence[np.ndarray]) -> Fill:
    """Drop the terms of any level that is no longer known."""
    pairs = zip(fill.categories, fill.slots, strict=True)
    kept = np.array([slot in slots[category] for category, slot in pairs], bool)
    return replace(
        fill,
        categories=fill.categories[kept],
        slots=fill.slots[kept],
        slot_weights=fill.slot_weights[kept],
    )


def _with_levels(schema: ColumnSchema, kept: Sequence[int]) -> ColumnSchema:
    return replace(schema, levels=tuple(schema.levels[code] for code in kept), common=tuple(kept))


def _withheld_levels(schema: ColumnSchema) -> set[str]:
    return set(schema.levels).difference(schema.levels[code] for code in schema.named_codes)


def _screened_recipe(card: ModelCard) -> Recipe:
    """Withhold the levels of a column that is no input, and the rare ones of any other."""
    recipe = card.recipe
    inputs = {each.name: each for each in card.columns}

    def screened_source(schema: ColumnSchema) -> ColumnSchema:
        if schema.kind != "category" or schema.notation.labels:  # A formula may need the codes.
            return schema
        names = (schema.name, *recipe.later_names(schema.name))
        becomes = next(filter(None, map(inputs.get, names[::-1])), None)
        rare = _withheld_levels(becomes) if becomes else set(schema.levels)
        named = ((code, schema.levels[code]) for code in schema.named_codes)
        return _with_levels(
            schema, [at for at, level in named if level not in rare or is_answer(level)]
        )

    links = (
        replace(link, brought=tuple(map(screened_source, link.brought))) for link in recipe.links
    )
    return replace(recipe, links=tuple(links), sources=tuple(map(screened_source, recipe.sources)))


def _without_personal_steps(card: ModelCard) -> ModelCard:
    """Drop the filters that name someone, and changes to cells that nothing reads.

    Neither has any bearing on a prediction.
    """
    recipe, selection = card.recipe, card.plan.selection
    dropped = set(card.personal_filters or ())
    wanted = [*(each.name for each in card.columns), recipe.target, card.plan.scheme.by or ""]
    needed = set(recipe.trace(wanted).positions)
    needed |= set(range(recipe.start))  # They mend the raw table that the cases are made from.
    for position in recipe.filters.keys() - dropped:
        needed |= recipe.trace(recipe.links[position].reads, position).positions
    dropped |= {at for at, step in enumerate(recipe.steps) if step.replacements} - needed
    links = tuple(link for at, link in enumerate(recipe.links) if at not in dropped)
    steps = tuple(step for at, step in enumerate(selection.steps) if at not in dropped)
    plan = replace(card.plan, selection=replace(selection, steps=steps))
    return replace(card, plan=plan, recipe=replace(recipe, links=links), personal_filters=())


def _without_rare_references(card: ModelCard) -> ModelCard:
    """Keep a chosen reference only if it is a class, a weekday or a level that is named."""
    named = {each.name: each.levels for each in card.columns if each.kind == "category"}
    named[card.recipe.target] = card.classes
    weekdays = {f"{each.name} (weekday)" for each in card.columns if each.kind == "date"}
    kept = tuple(
        (name, level)
        for name, level in card.plan.references
        if name in weekdays or level in named.get(name, ())
    )
    return replace(card, plan=replace(card.plan, references=kept))


def _with_rare_values_found(trained: TrainedModel) -> TrainedModel:
    """Work out from an older model's summaries what a newer one notes as it is fitted."""
    card, summary = trained.card, trained.training_summary
    pairs = zip(card.columns, summary.summaries, strict=True)
    rebuilt = [_rebuilt(schema, own, card.rows, summary.is_estimated) for schema, own in pairs]
    columns, summaries = zip(*rebuilt, strict=True)
    named = {each.levels[code] for each in columns for code in each.common or ()}
    named |= {old for step in card.recipe.steps for old, _ in step.replacements}

    def old_source(schema: ColumnSchema) -> ColumnSchema:
        """It has no counts, and speaks of excluded rows too."""
        levels = enumerate(schema.levels)
        common = tuple(code for code, level in levels if level in named)
        least, most = schema.least, schema.most
        if schema.kind == "number" and least is not None and most is not None:
            step = 10.0 ** np.floor(np.log10(most - least or 1))
            least, most = float(np.floor(least / step) * step), float(np.ceil(most / step) * step)
        return replace(schema, common=common, least=least, most=most)

    recipe = replace(
        card.recipe,
        links=tuple(
            replace(link, brought=tuple(map(old_source, link.brought)))
            for link in card.recipe.links
        ),
        sources=tuple(map(old_source, card.recipe.sources)),
    )
    personal = tuple(_filters_on_names(card))
    card = replace(card, columns=columns, recipe=recipe, personal_filters=personal)
    encoders = tuple(
        each.without_rare_terms(card.rows) if isinstance(each, WordEncoder) else each
        for each in trained.model.encoding.encoders
    )
    encoding = Encoding(encoders, trained.model.encoding.preprocessor)
    model = replace(trained.model, encoding=encoding)
    return TrainedModel(card, model, replace(summary, summaries=summaries))


def _rebuilt(
    schema: ColumnSchema, summary: ColumnSummary, rows: int, is_estimated: bool
) -> tuple[ColumnSchema, ColumnSummary]:
    fewest, filled = fewest_rows(rows), round(rows * (1 - summary.blank))
    if schema.kind == "category":
        counts = (summary.shares * filled).round()
        if is_estimated:  # Its shares fall as 1 / rank, and the level of rank r has at most n / r.
            counts = filled * summary.shares / summary.shares.max(initial=1e-9)
        return replace(schema, common=tuple(np.flatnonzero(counts >= fewest).tolist())), summary
    if not len(summary.quantiles) or schema.least is None or schema.most is None:
        return schema, summary
    count = min(filled, _MOST_REBUILT_ROWS)
    values = summary.quantiles[((np.arange(count) + 0.5) / count * QUANTILES).astype(int)]
    ends = np.r_[schema.least, values[1:-1], schema.most]
    least, most = rough_range(ends, fewest) or (None, None)
    if filled < _MOST_REBUILT_ROWS:
        summary = ColumnSummary.of_numbers(values, summary.blank, fewest)
    return replace(schema, least=least, most=most), summary


def _filters_on_names(card: ModelCard) -> Iterator[int]:
    """Yield the filters that quote a text, and read a column of texts or of many levels."""
    schemas = {each.name: each for each in (*card.columns, *card.recipe.sources)}
    for position, step in card.recipe.filters.items():
        read = card.recipe.trace(card.recipe.links[position].reads, position).sources
        known = [schemas[name] for name in read if name in schemas]
        is_of_names = any(s.kind == "text" or len(s.levels) > _MANY_LEVELS for s in known)
        if is_of_names and '"' in step.expression:
            yield position


def contents(trained: TrainedModel) -> Contents:
    """Return, under headings, every text from the data that a file of this model would hold."""
    trained = screened(trained)
    card = trained.card
    brought = [schema for link in card.recipe.links for schema in link.brought]
    lists: dict[str, dict[str, None]] = {}

    def add(heading: str, texts: Sequence[str]) -> None:
        if texts:
            lists.setdefault(heading, {}).update(dict.fromkeys(texts))

    add("Classes", card.classes)
    for schema in (*card.columns, *card.recipe.sources, *brought):
        heading = f"Categories of {words.quoted(schema.source)}"
        add(heading, schema.notation.choices or schema.levels)
        add(heading, [label for _, label in schema.notation.labels])
    for schema, encoder in zip(card.columns, trained.model.encoding.encoders, strict=True):
        if isinstance(encoder, WordEncoder):
            heading = f"Words of {words.quoted(schema.name)}"
            add(heading, sorted({word for term in encoder.terms for word in term.split()}))
    replaced = (text for step in card.recipe.steps for pair in step.replacements for text in pair)
    add("Values that steps change", list(filter(None, replaced)))
    add("Steps, as you wrote them", [step.describe() for step in card.recipe.steps])
    return [(heading, list(texts)) for heading, texts in lists.items()]
