"""The order in which a reader expects a column's categories."""

import math
import re
from collections.abc import Sequence

from engine.data.names import natural_order

# From low to high. Words that share a place are joined by a slash.
_SCALES = (
    "none/no/absent, minimal/trace, very low, low/lower, mild/slight, "
    "medium/mid/middle/moderate/intermediate/normal/average, high/higher/upper/marked/severe, "
    "very high/very severe, critical/extreme",
    "very poor/very bad, poor/bad, fair, average/ok, good, very good, excellent",
    "never, rarely/seldom, occasionally, sometimes, often/frequently, usually/very often, always",
    "never, yearly, monthly, weekly, daily",
    "never/non smoker/never smoked, former/ex/past/ex smoker/former smoker/formerly smoked, "
    "current/smoker/current smoker/smokes",
    "strongly disagree, disagree, somewhat disagree, neutral/neither/neither agree nor disagree, "
    "somewhat agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "xs/tiny, s/small, m/medium, l/large/big, xl/very large, xxl",
    "underweight, normal/healthy, overweight, obese",
    "none, primary, secondary/high school, tertiary/college/university, bachelor, master, "
    "doctorate/phd",
    "infant, child, adolescent/teen, young, adult/middle aged, old/senior/elderly",
    "well, moderate/moderately, poor/poorly, undifferentiated",
    "first, second, third, fourth, fifth, sixth",
    "zero/none, one, two, three, four, five, six, seven, eight, nine, ten",
    "0, i, ii, iii, iv, v, vi, vii, viii, ix, x",
    "mon/monday, tue/tuesday, wed/wednesday, thu/thursday, fri/friday, sat/saturday, sun/sunday",
    "jan/january, feb/february, mar/march, apr/april, may, jun/june, jul/july, aug/august, "
    "sep/september, oct/october, nov/november, dec/december",
)
_RANKS = [
    {word: rank for rank, same in enumerate(scale.split(", ")) for word in same.split("/")}
    for scale in _SCALES
]
_UNKNOWN = {"unknown", "other", "missing", "not known", "not stated", "don't know", "refused"}
_BAND = re.compile(
    r"(?P<below><|≤|under|below|less than|fewer than|up to)?(?P<above>>|≥|over|above|more than|"
    r"at least)?[\s=(\[$€£]*(?P<number>-inf|-?\d+(?:,\d{3})*(?:\.\d+)?)(?P<thousands>k\b)?"
)


def level_order(levels: Sequence[str], labels: Sequence[tuple[float, str]] = ()) -> list[int]:
    """Return the levels' positions by their codes, as bands or numbers, or along a known scale.

    Any other levels keep their order. Those such as “Unknown” come last.
    """
    codes = {name: code for code, name in labels}
    if codes.keys() & set(levels):
        keys = [(codes[name], 0) if name in codes else _band(name) for name in levels]
        return sorted(range(len(levels)), key=lambda at: keys[at] or (math.inf, 0))
    texts = [name.casefold().replace("−", "-") for name in levels]
    last = [at for at, text in enumerate(texts) if _is_unknown(text)]
    known = {at: text for at, text in enumerate(texts) if not _is_unknown(text)}
    bands = {at: band for at, text in known.items() if (band := _band(text))}
    if len(bands) == len(known) and not _mixes_units(list(known.values())):
        return sorted(bands, key=lambda at: (bands[at], natural_order(texts[at]))) + last
    split = {at: re.findall(r"[^\W_]+", text) for at, text in known.items()}
    shared = set.intersection(*map(set, split.values()))  # As “risk” is in “low risk”.
    for dropped in (set(), shared):
        names = {at: " ".join(w for w in own if w not in dropped) for at, own in split.items()}
        for ranks in _RANKS:
            if all(name in ranks for name in names.values()):
                return sorted(names, key=lambda at: ranks[names[at]]) + last
    return [*known, *last]


def _is_unknown(text: str) -> bool:
    return text in _UNKNOWN or re.fullmatch(r"\([a-z ]+\)", text) is not None


def _mixes_units(texts: list[str]) -> bool:
    """Whether the bands are in different units of time, so that their numbers do not compare."""
    return len(set(re.findall("hour|day|week|month|year", " ".join(texts)))) > 1


def _band(text: str) -> tuple[float, int] | None:
    """Return a band's first number, and whether the band lies below it, at it or above it."""
    if text == "none":
        return -math.inf, 0
    if not (found := _BAND.match(text)):
        return None
    number = float(found["number"].replace(",", "")) * (1000 if found["thousands"] else 1)
    is_below = found["below"] or re.search("(or|and) (less|under|below|fewer|younger)", text)
    return number, -1 if is_below else int(bool(found["above"]))
