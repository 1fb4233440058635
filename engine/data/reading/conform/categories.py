"""Reads new cells as the categories of a model's column."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks import new_data
from engine.data.names import BLANK_WORDS, NO_WORDS, YES_WORDS, label_key, tidy
from engine.data.reading.cells.categories import answer_codes, ticked_in
from engine.data.reading.cells.number_cells import NumberCells, unit_key
from engine.data.reading.conform.incoming import IncomingColumn

_MOST_EXAMPLES = 6
_Amount = tuple[float, str]  # A number, and its unit.


def written_categories(incoming: IncomingColumn) -> tuple[Array, tuple[str, ...]]:
    """Return each spelling's code, and the levels: the model's, and then any that are new."""
    schema = incoming.schema
    strings = incoming.strings
    levels = _levels(schema.levels, schema.notation.labels)
    texts = strings.texts.to_pylist()
    codes = np.array([levels.exact.get(text, -1) for text in texts], np.int32)
    rest = np.flatnonzero((codes < 0) & ~strings.never_a_value & (strings.counts > 0))
    if not len(rest):
        return codes, schema.levels
    amounts = _amounts(strings.texts.take(rest), schema.notation.decimal)
    labels = dict(incoming.column.notation.labels)
    our_labels = dict(schema.notation.labels)
    unseen: dict[str, int] = {}
    names = list(schema.levels)
    for index, amount in zip(rest.tolist(), amounts, strict=True):
        typed = math.nan if strings.typed is None else float(strings.typed[index])
        text = tidy(labels.get(typed, texts[index]))
        code = levels.find(text, amount, typed, typed in labels)
        if code is None and amount and not amount[1] and typed not in labels:
            text = our_labels.get(amount[0], text)  # Of a code that no earlier row had.
        if code is None and text and text.casefold() not in incoming.blank_words:
            key = text if incoming.dataset.asked.keep_case else label_key(text)
            code = unseen.setdefault(key, len(names))
            if code == len(names):
                names.append(text)
        codes[index] = -1 if code is None else code
    if unseen:
        rows = strings.cells_in(codes >= len(schema.levels))
        examples = tuple(names[len(schema.levels) :][:_MOST_EXAMPLES])
        incoming.remark(new_data.UnseenCategory(incoming.name, rows, examples, len(unseen)), rows)
    return codes, tuple(names)


def ticked_choices(incoming: IncomingColumn) -> Array:
    """Return each spelling's code, for one choice of a column of lists."""
    notation = incoming.schema.notation
    assert notation.choice is not None
    strings = incoming.strings
    ticked, unseen = _lists(tuple(strings.texts.to_pylist()), notation.choices)
    strange = [index for index in unseen if strings.counts[index] and not strings.no_number[index]]
    if strange:
        names = tuple(dict.fromkeys(name for index in strange for name in unseen[index]))
        rows = int(strings.counts[strange].sum())
        incoming.remark(
            new_data.UnseenCategory(incoming.name, rows, names[:_MOST_EXAMPLES], len(names)), rows
        )
    return answer_codes(notation.choice[1], ticked, strings)


@lru_cache(maxsize=1)  # Each of a list's choices asks in turn.
def _lists(
    texts: tuple[str, ...], choices: tuple[str, ...]
) -> tuple[list[set[str]], dict[int, list[str]]]:
    """Return the keys that each text ticks, and by position any answers that are not choices."""
    keys = set(map(label_key, choices))
    lists = [ticked_in(text, keys) for text in texts]
    others = ([name for name in names if label_key(name) not in keys] for names in lists)
    unseen = {index: names for index, names in enumerate(others) if names}
    return [set(map(label_key, names)) for names in lists], unseen


@dataclass(frozen=True)
class _Levels:
    """The ways of finding a level, from the surest on. Each is made when it is first needed."""

    levels: tuple[str, ...]
    labels: tuple[tuple[float, str], ...]

    def find(self, text: str, amount: _Amount | None, typed: float, labelled: bool) -> int | None:
        key = label_key(text)
        if text in self.exact or key in self.loose:
            return self.exact.get(text, self.loose.get(key))
        if not math.isnan(typed):
            amount = (typed, amount[1] if amount and not labelled else "")
        if amount is None:
            return self.answers.get(key)
        value, unit = amount
        # A code that has another label here may well have another meaning.
        if not unit and not labelled and value in self.coded:
            return self.coded[value]
        if amount in self.amounts and not (self.spelling_matters and math.isnan(typed)):
            return self.amounts[amount]
        if unit:
            return None
        return self.answers.get(key if labelled else words.number(value))

    @cached_property
    def exact(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def loose(self) -> dict[str, int]:
        return {label_key(level): code for level, code in self.exact.items()}

    @cached_property
    def coded(self) -> dict[float, int]:
        return {value: self.exact[label] for value, label in self.labels if label in self.exact}

    @cached_property
    def _amounts(self) -> list[_Amount | None]:
        return _amounts(pa.array(self.levels, pa.string()), None)

    @cached_property
    def amounts(self) -> dict[_Amount, int]:
        """These match 2,5 to 2.5, 7 to a 007 that lost its zeros, and 36 to '36 months'."""
        pairs = [(amount, code) for code, amount in enumerate(self._amounts) if amount]
        pairs += [((value, ""), code) for (value, unit), code in pairs if unit]
        counts = Counter(amount for amount, _ in pairs)
        return {amount: code for amount, code in pairs if counts[amount] == 1}

    @cached_property
    def spelling_matters(self) -> bool:
        """Where 1.1 and 1.10 are two levels, 1.20 is not 1.2."""
        amounts = list(filter(None, self._amounts))
        return len(set(amounts)) < len(amounts)

    @cached_property
    def answers(self) -> dict[str, int]:
        """If the levels are a yes and a no, these are all the other ways of saying each."""
        keys = set(self.loose) - BLANK_WORDS
        yes = keys & (YES_WORDS | {"1"})
        no = keys & (NO_WORDS | {"0"})
        if len(yes) != 1 or len(no) != 1 or (len(keys) > 2 and "1" in keys):
            return {}
        answers = dict.fromkeys(YES_WORDS, self.loose[min(yes)])
        answers |= dict.fromkeys(NO_WORDS, self.loose[min(no)])
        if len(keys) == 2 and not self.labels:
            answers |= {"1": answers["yes"], "0": answers["no"]}
        return answers


_levels = lru_cache(maxsize=1024)(_Levels)


def _amounts(texts: pa.Array, mark: str | None) -> list[_Amount | None]:
    cells = NumberCells.of(texts)
    values = cells.values(mark or ".")
    values = np.where(np.isnan(values), np.fmin(cells.with_point, cells.with_comma), values)
    amounts: list[_Amount | None] = []
    for value, shape in zip(values.tolist(), cells.shape.tolist(), strict=True):
        is_amount = math.isfinite(value) and not cells.forms[shape].bound
        amounts.append((value, unit_key(cells.units[shape])) if is_amount else None)
    return amounts
