"""Reads a column of numbers about which nothing is known, working out its decimal mark and unit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.reading.cells.number_cells import NumberCells, is_currency, unit_key
from engine.data.reading.cells.plain import plain_numbers
from engine.data.reading.cells.unique_strings import flags, matches

_NAMES = {".": "point", ",": "comma"}
_FEWEST_BESIDE_LIMITS = 5  # With fewer plain numbers, '<18' and '>65' are names of bands.


@dataclass(frozen=True)
class DecimalMark:
    """A file's decimal mark, and how it is known."""

    sign: str = "."
    source: Literal["asked", "seen", "guessed"] = "seen"

    @property
    def is_surely_point(self) -> bool:
        return self.sign == "." and self.source != "guessed"


@dataclass(frozen=True)
class ParsedNumbers:
    values: Array  # NaN where a text is no number.
    plain: bool = False  # Written just as a program would write them.
    mark: str | None = None  # None where no number needs one.
    unit: str = ""
    unitless: int = 0  # Cells that lack a unit that the others have.
    assumed: str = ""  # What was decided where the column itself could be read in two ways.
    limits: Array | None = None  # Which texts are such as '<0.5'.
    multiplied: Array | None = None  # Which are such as '$180k'.


def parse_numbers(
    texts: pa.Array,
    counts: Array,
    file_mark: DecimalMark,
    typed: Array | None = None,
    insisted: bool = False,
) -> ParsedNumbers:
    """Read distinct spellings with one decimal mark: the column's own, else the file's."""
    if numbers := _plain(texts, file_mark, typed):
        return numbers
    cells = NumberCells.of(texts, typed, durations=insisted)
    own = file_mark.sign if file_mark.source == "asked" else clear_mark(cells, counts)
    mark = own or _mark_of_currency(cells) or file_mark.sign
    values = cells.values(mark).copy()
    limits = cells.where([bool(form.bound) for form in cells.forms])
    if not insisted and np.count_nonzero(~limits & ~np.isnan(values)) < _FEWEST_BESIDE_LIMITS:
        values[limits] = np.nan
    unit, fitting = _usual_unit(cells, counts * ~np.isnan(values))
    values[~fitting] = np.nan
    read = ~np.isnan(values)
    doubtful = read & cells.two_ways
    assumed = ""
    if doubtful.any() and not own:
        first = int(np.argmax(doubtful))
        assumed = f"“{texts[first]}” is read as {values[first]:g}, with a decimal {_NAMES[mark]}"
    bare = read & cells.where([not each for each in cells.units]) & (values != 0)
    return ParsedNumbers(
        values,
        mark=mark if (doubtful | (read & cells.only_with(mark))).any() else None,
        unit=unit,
        # A sum with no currency sign is still a sum, where 0.4 beside 40% may be anything.
        unitless=int(counts[bare].sum()) if unit and not is_currency(unit) else 0,
        assumed=assumed,
        limits=limits & read,
        multiplied=read & cells.where([bool(form.power) for form in cells.forms]),
    )


def _plain(texts: pa.Array, file_mark: DecimalMark, typed: Array | None) -> ParsedNumbers | None:
    pointed = flags(pc.match_substring(texts, "."))
    if typed is not None:
        pointed = pointed & np.isnan(typed)
    if pointed.any() and not file_mark.is_surely_point:
        return None
    values = plain_numbers(texts)
    if values is None:
        return None
    if typed is not None:
        values = np.where(np.isnan(typed), values, typed)
    return ParsedNumbers(values, True, "." if pointed.any() else None)


def _mark_of_currency(cells: NumberCells) -> str | None:
    """$2,000 is two thousand, whatever the rest of the file does."""
    doubtful = cells.two_ways & (cells.with_point > cells.with_comma)
    in_dollars = cells.where([unit_key(unit) in ("$", "£", "₹") for unit in cells.units])
    return "." if (doubtful & in_dollars).any() else None


def clear_mark(cells: NumberCells, counts: Array) -> str | None:
    """Return the decimal mark that most of the unambiguous cells use, if there are any."""
    point = counts[cells.only_with(".")].sum()
    comma = counts[cells.only_with(",")].sum()
    if point == comma == 0:
        return None
    return "." if point >= comma else ","


def file_decimal_mark(samples: Iterable[pa.Array], separator: str | None) -> DecimalMark:
    """Return the mark that the file's unambiguous numbers use. If none, the separator decides."""
    samples = list(samples)
    if not samples:
        return DecimalMark()
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(samples))
    cells = NumberCells.of(texts)
    if sign := clear_mark(cells, np.ones(len(texts))):
        return DecimalMark(sign)
    comma = cells.two_ways & matches(texts, ",")
    point = cells.two_ways & ~comma
    if separator == ",":
        return DecimalMark(".", "guessed" if comma.any() else "seen")
    # 950 beside 1.200: a program that pads decimals with zeros would have padded both.
    is_number = ~np.isnan(cells.with_point)
    padded = (is_number & matches(texts, r"\.\d\d0\D*$")).reshape(len(samples), -1).any(axis=1)
    whole = (is_number & matches(texts, r"^\D*\d{2,3}\D*$")).reshape(len(samples), -1).any(axis=1)
    is_comma = (separator == ";" and comma.any()) or (point.any() and (padded & whole).any())
    return DecimalMark("," if is_comma else ".", "guessed")


def _usual_unit(cells: NumberCells, counts: Array) -> tuple[str, Array]:
    """Return the commonest unit, and which texts have it or none.

    Pounds among kilos are not numbers.
    """
    totals: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    of_shapes = np.bincount(cells.shape, counts, len(cells.units))
    for shape in np.argsort(-of_shapes, kind="stable").tolist():
        if (unit := cells.units[shape]) and of_shapes[shape]:
            totals[unit_key(unit)] += int(of_shapes[shape])
            spelling.setdefault(unit_key(unit), unit)
    bare = cells.where([not unit for unit in cells.units])
    if not totals:
        return "", bare
    key, total = totals.most_common(1)[0]
    unit = spelling[key]
    # A letter on only some cells changes their meaning (12k, 3b), where a currency sign does not.
    needed = 0.5 if len(unit) > 1 or unit in "ghls" else 0.95
    if key[0].isalpha() and total < needed * counts.sum():
        return "", bare
    return unit, bare | cells.where([bool(each) and unit_key(each) == key for each in cells.units])


def stand_ins(values: Array) -> tuple[float, float]:
    """Return numbers for -Inf and Inf: a tenth of the range beyond the other values' ends."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return -1.0, 1.0
    gap = (np.ptp(finite) or abs(finite[0]) or 1.0) / 10
    return float(finite.min() - gap), float(finite.max() + gap)
