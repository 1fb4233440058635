"""How a number can be written. A shape is a number only if every character of it has a meaning."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¤¥֏৳฿\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\.?|Rs\.?)"
_LETTER = r"[^\W\d_]"
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? *(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY})? *(?P<inner>[-(]?)"
    r"(?P<digits>0(?:[0.,' ]*0)?\.?|[.,]0+)(?P<exponent>(?:[eE][-+]?0{1,3})?)(?P<close>\)?) *"
    rf"(?P<unit>(?:[%‰°℃℉\u3380-\u33df]|{_LETTER})(?:[%°/.]|{_LETTER}|(?<=m)0){{0,11}}?)??"
    rf" *(?P<after>{_CURRENCY})?(?P<last>[-)]?)"
)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_INFINITY = re.compile(r"(?i)([-+]?)(inf|infinity|∞)")
_DURATION = re.compile(r"(-?)(0+):(00)(?::(00))?")
_GROUPED = {
    mark: re.compile(rf"(0*|0{{1,3}}(([{group}]00)*[{group}]000)+)([{mark}]0*)?")
    for mark, group in ((".", ",' "), (",", ".' "))
}
# Only beside a currency. Alone, an m may be metres.
POWERS = {"k": 3, "tsd": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6}
POWERS |= {"b": 9, "bn": 9, "mrd": 9, "billion": 9}
_SAME_UNITS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹", "percent": "%"}
_SAME_UNITS |= {"yr": "year", "y": "year", "hr": "h", "hour": "h", "minute": "min", "lbs": "lb"}
_LOOKALIKES = str.maketrans("−–—’", "---'")
HOURS = "h"

CharacterRange = tuple[int, int]


@dataclass(frozen=True)
class NumberForm:
    unit: str = ""
    negative: bool = False
    digits: CharacterRange = (0, 0)  # With their marks, and any exponent.
    marks: str = ".,"  # The decimal marks that it can be read with.
    bound: str = ""  # '<' or '>' for a value beyond a limit, '=' for one that may be on it.
    power: int = 0  # Of ten, for the k of $180k.
    constant: float | None = None  # Of a form that has no digits.
    clock: tuple[CharacterRange, ...] = ()  # The hours, minutes and seconds of a duration.


@lru_cache(maxsize=4096)
def number_form(shape: str) -> NumberForm | None:
    shape = plain_letters(shape)
    if found := _NUMBER.fullmatch(shape):
        return _written_number(found)
    if found := _ACCOUNTING_ZERO.fullmatch(shape):
        return NumberForm(found[1] or found[2], constant=0.0)
    if found := _INFINITY.fullmatch(shape):
        return NumberForm(negative=found[1] == "-", constant=float("inf"))
    if found := _DURATION.fullmatch(shape):
        clock = tuple(found.span(part) for part in (2, 3, 4) if found[part])
        return NumberForm(HOURS, found[1] == "-", clock=clock)
    return None


def plain_letters(shape: str) -> str:
    """With wide signs, hard spaces and dashes as their plain kin, each in its place."""
    if shape.isascii():
        return shape
    plain = (unicodedata.normalize("NFKC", letter) for letter in shape)
    kept = (new if len(new) == 1 else old for old, new in zip(shape, plain, strict=True))
    return re.sub(r"(?<=m)[23]", "0", "".join(kept).translate(_LOOKALIKES))


def _written_number(found: re.Match[str]) -> NumberForm | None:
    signs = found["sign"] + found["inner"] + found["close"] + found["last"]
    marks = "".join(mark for mark, form in _GROUPED.items() if form.fullmatch(found["digits"]))
    if signs not in ("", "+", "-", "()") or not marks:
        return None
    currency = found["currency"] or found["after"] or ""
    unit = found["unit"] or ""
    power = POWERS.get(unit.casefold().rstrip("."), 0) if currency else 0
    if found["currency"] and found["after"] and not same_unit(currency, found["after"]):
        currency = f"{currency} {found['after']}"
    bound = found["bound"] or ""
    return NumberForm(
        unit=currency if power else f"{currency} {unit}".strip(),
        negative=signs in ("-", "()"),
        digits=(found.start("digits"), found.end("exponent")),
        marks=marks,
        bound=bound if bound in ("", "<", ">") else "=",
        power=power,
    )


def unit_key(unit: str) -> str:
    """'USD' and '$' are one unit, as are 'year' and 'Years'."""
    key = unicodedata.normalize("NFKC", unit).casefold().rstrip(".")
    if len(key) > 2 and key not in _SAME_UNITS and "/" not in key:
        key = key.removesuffix("s")
    return _SAME_UNITS.get(key, key)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def same_unit(one: str, other: str) -> bool:
    return one == other or unit_key(one) == unit_key(other)
