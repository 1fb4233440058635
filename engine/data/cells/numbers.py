"""Numbers as people write them: decimal commas, thousands marks, currency signs and units."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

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
class Mark:
    """A file's decimal mark, and how it is known."""

    sign: str = "."
    source: Literal["asked", "seen", "guessed"] = "seen"


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a text is no number.
    plain: bool = False  # Written just as a program would write them.
    mark: str | None = None  # None where no number needs one, or it had to be guessed.
    unit: str = ""
    unitless: int = 0  # Cells that lack a unit that the others have.
    assumed: str = ""  # What was decided where the column itself could be read in two ways.


def parse_numbers(texts: Any, counts: Array, file_mark: Mark) -> Numbers:
    """Read distinct spellings with one decimal mark: the column's own, else the file's."""
    pointed = pc.any(pc.match_substring(texts, ".")).as_py()
    if not pointed or (file_mark.sign == "." and file_mark.source != "guessed"):
        with suppress(pa.ArrowInvalid):
            return Numbers(_bounded(pc.cast(texts, pa.float64())), True, "." if pointed else None)
    parts = _parts(texts)
    fits = _fits(parts["digits"])
    own = file_mark.sign if file_mark.source == "asked" else _clear_mark(fits, counts)
    mark = own or file_mark.sign
    currency, in_currency = _usual(parts["currency"], counts * fits[mark])
    unit, in_unit = _usual(parts["unit"], counts * (fits[mark] & in_currency))
    usable = fits[mark] & in_currency & in_unit
    digits = pc.replace_substring_regex(parts["digits"], _GROUPS[mark], "")
    digits = pc.if_else(pa.array(usable), pc.replace_substring(digits, ",", "."), None)
    values = _bounded(pc.cast(digits, pa.float64()))
    signs = pc.binary_join_element_wise(parts["sign"], parts["inner"], parts["last"], "")
    values = np.where(matches(signs, r"^(-|\(\))$"), -values, values)
    values[~matches(signs, r"^([-+]?|\(\))$")] = np.nan
    marked, assumed = usable & matches(parts["digits"], "[.,]"), ""
    if marked.any() and not own:
        first = int(np.argmax(marked))
        assumed = f"“{texts[first]}” is read as {values[first]:g}, with a decimal {_NAMES[mark]}"
    is_known = marked.any() and (own or file_mark.source == "seen")
    unitless = counts[usable & flags(pc.equal(parts["unit"], "")) & (values != 0)].sum()
    return Numbers(
        values, False, mark if is_known else None, currency or unit, unitless * bool(unit), assumed
    )


def file_decimal_mark(samples: Iterable[Any], separator: str | None) -> Mark:
    """The mark that the file's unambiguous numbers use. Without any, the separator decides."""
    samples = list(samples)
    if not samples:
        return Mark()
    digits = _parts(pc.utf8_trim_whitespace(pa.concat_arrays(samples)))["digits"]
    fits = _fits(digits)
    if sign := _clear_mark(fits, np.ones(len(digits))):
        return Mark(sign)
    comma, point = (matches(digits, f"[{sign}]") & fits[sign] for sign in ",.")
    if separator == ",":
        return Mark(".", "guessed" if comma.any() else "seen")
    # 950 beside 1.200: a program that pads decimals with zeros would have padded both.
    padded, whole = (
        (matches(digits, pattern) & fits["."]).reshape(len(samples), -1).any(axis=1)
        for pattern in (r"\.\d\d0$", r"^\d{2,3}$")
    )
    is_comma = (separator == ";" and comma.any()) or (point.any() and (padded & whole).any())
    return Mark("," if is_comma else ".", "guessed")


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
    # A letter on only some cells changes their meaning (12k, 3b), where a currency sign does not.
    needed = 0.5 if len(unit) > 1 or unit in "gls" else 0.95
    if unit[0].isalpha() and totals.max() < needed * counts.sum():
        return "", bare
    return unit, bare | same


def _bounded(numbers: Any) -> Array:
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)
