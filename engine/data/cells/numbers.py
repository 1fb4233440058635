"""Numbers as people write them: decimal commas, thousands marks, currency signs and units."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.cells.spellings import flags, matches

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\.?|Rs\.?)"
_PARTS = (
    rf"^(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner>[-(]?)"
    r"(?P<digits>(?:\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?:[eE][-+]?\d+)?)"
    r" ?(?P<unit>(?:[%‰°\p{Sc}\pL][%°\pL/.23]{0,11})?)(?P<last>[-)]?)$"
)


def _written_with(mark: str, group: str) -> str:
    whole = rf"(\d*|[1-9]\d{{0,2}}(([{group}]\d\d)*[{group}]\d{{3}})+)"
    return rf"^{whole}([{mark}]\d*)?([eE][-+]?\d+)?$"


_WRITTEN = {".": _written_with(".", ",' "), ",": _written_with(",", ".' ")}
_GROUPS = {".": "[,' ]", ",": "[.' ]"}
_NAMES = {".": "point", ",": "comma"}
_LARGEST = 1e100


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a text is no number.
    plain: bool = False  # Written just as a program would write them.
    mark: str = "."
    unit: str = ""
    assumed: str = ""  # What was decided where the column itself could be read in two ways.


def parse_numbers(texts: Any, counts: Array, file_mark: str, forced: bool = False) -> Numbers:
    """Read distinct spellings with one decimal mark: the column's own, else the file's."""
    if file_mark == "." or not pc.any(pc.match_substring(texts, ".")).as_py():
        try:
            return Numbers(_bounded(pc.cast(texts, pa.float64())), plain=True)
        except pa.ArrowInvalid:
            pass
    parts = _parts(texts)
    fits = _fits(parts["digits"])
    own = None if forced else _clear_mark(fits, counts)
    mark = own or file_mark
    usable = fits[mark]
    unit = ""
    for part in ("currency", "unit"):
        usual, same = _usual(parts[part], counts * usable)
        unit, usable = unit or usual, usable & same
    digits = pc.replace_substring_regex(parts["digits"], _GROUPS[mark], "")
    digits = pc.if_else(pa.array(usable), pc.replace_substring(digits, ",", "."), None)
    values = _bounded(pc.cast(digits, pa.float64()))
    signs = pc.binary_join_element_wise(parts["sign"], parts["inner"], parts["last"], "")
    values = np.where(matches(signs, r"^(-|\(\))$"), -values, values)
    values[~matches(signs, r"^([-+]?|\(\))$")] = np.nan
    unsure = usable & matches(parts["digits"], "[.,]") if not (own or forced) else usable[:0]
    assumed = ""
    if unsure.any():
        first = int(np.argmax(unsure))
        assumed = f"“{texts[first]}” is read as {values[first]:g}, with a decimal {_NAMES[mark]}"
    return Numbers(values, False, mark, unit, assumed)


def file_decimal_mark(samples: Iterable[Any], separator: str | None) -> str:
    """The mark that the file's unambiguous numbers use. Without any, the separator decides."""
    samples = list(samples)
    if samples:
        digits = _parts(pc.utf8_trim_whitespace(pa.concat_arrays(samples)))["digits"]
        if mark := _clear_mark(_fits(digits), np.ones(len(digits))):
            return mark
        if separator == ";" and (matches(digits, ",") & _fits(digits)[","]).any():
            return ","
    return "."


def _parts(texts: Any) -> dict[str, Any]:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
        texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")
    found = pc.extract_regex(texts, _PARTS)
    return {
        field.name: part.fill_null("")
        for field, part in zip(found.type, found.flatten(), strict=True)
    }


def _fits(digits: Any) -> dict[str, Array]:
    present = flags(pc.not_equal(digits, ""))
    return {mark: matches(digits, pattern) & present for mark, pattern in _WRITTEN.items()}


def _clear_mark(fits: dict[str, Array], counts: Array) -> str | None:
    point, comma = (counts[fits[a] & ~fits[b]].sum() for a, b in (".,", ",."))
    return None if point == comma == 0 else "." if point >= comma else ","


def _usual(affixes: Any, counts: Array) -> tuple[str, Array]:
    """The commonest unit, and which texts have it or none. Pounds among kilos are not numbers."""
    encoded = pc.dictionary_encode(pc.utf8_lower(affixes))
    codes, bare = encoded.indices.to_numpy(), flags(pc.equal(affixes, ""))
    totals = np.bincount(codes, counts * ~bare, 1)
    if not totals.any():
        return "", bare
    same = codes == totals.argmax()
    unit = affixes[int(np.argmax(same))].as_py()
    # A letter on a few cells changes their meaning (12k, 3b), where a currency sign does not.
    if unit[0].isalpha() and totals.max() < 0.5 * counts.sum():
        return "", bare
    return unit, bare | same


def _bounded(numbers: Any) -> Array:
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)
