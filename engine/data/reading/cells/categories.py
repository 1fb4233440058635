"""Categories, with spellings that differ only in spaces or letter case merged."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.names import NO_WORDS, YES_WORDS, label_key, natural_order, tidy
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings

_MOST_MERGE_NOTES = 200


def blank_among_categories(spellings: UniqueStrings) -> Array:
    """Words such as NA are categories, except beside yes and no."""
    rest = spellings.candidates()
    if 1 < len(rest) <= 12:
        keys = {text.casefold() for text in rest.to_pylist()}
        if keys & YES_WORDS and keys & NO_WORDS and keys <= YES_WORDS | NO_WORDS:
            lower = pc.utf8_lower(spellings.texts).to_pylist()
            answers = np.array([text in ("unknown", "none") for text in lower])
            return spellings.no_number & ~answers
    return spellings.never_a_value


def read_categories(
    name: str,
    spellings: UniqueStrings,
    blank: Array,
    keep_case: bool,
    receipt: Receipt,
    order: tuple[str, ...] = (),
) -> Column:
    """The commonest spelling of each category names it. `order` is one that the file declares."""
    texts = [tidy(text) for text in spellings.texts.to_pylist()]
    groups: dict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-spellings.counts, kind="stable").tolist():
        if not blank[index] and texts[index] and spellings.counts[index]:
            groups[texts[index] if keep_case else label_key(texts[index])].append(index)
    places = {tidy(level): place for place, level in enumerate(order)}
    ordered = sorted(groups.values(), key=lambda group: natural_order(texts[group[0]]))
    ordered.sort(key=lambda group: places.get(texts[group[0]], len(places)))
    codes = np.full(len(texts), -1, np.int32)
    for code, group in enumerate(ordered):
        codes[group] = code
    for group in [group for group in ordered if len(group) > 1][:_MOST_MERGE_NOTES]:
        others = [spellings.written.dictionary[index].as_py() for index in group[1:]]
        message = f"merged {words.named(others)} into {words.quoted(texts[group[0]])}"
        if all(texts[index] == texts[group[0]] for index in group):
            message += " (only spaces or hidden marks differ)"
        rows = np.isin(spellings.of_row, group[1:])
        receipt.about_cells("Merged spelling", message, name, rows, False)
    levels = tuple(texts[group[0]] for group in ordered)
    return Column(name, "category", codes[spellings.of_row], levels, spellings.written)


def read_text(name: str, spellings: UniqueStrings) -> Column:
    """Codes that tell equal texts and sort them, without a Python string for every row."""
    ranks = pc.rank(pc.utf8_lower(spellings.texts), tiebreaker="dense").to_numpy().astype(np.int32)
    codes = np.where(spellings.never_a_value, -1, ranks - 1).astype(np.int32)
    return Column(name, "text", codes[spellings.of_row], (), spellings.written)
