"""Settles what percentages and times mean beside other numbers.

A percentage is a fraction, as in a spreadsheet. But its column shows 30 for 30%, and people write
`[discount] > 30` and `100 - [discount]`, so a plain number too large to be a fraction is in points.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.common import words
from engine.data.steps.formulas.parts import Converter, Part, Scale
from engine.data.steps.formulas.tree import Call, LiteralValue

_SHARES = ("points", "fraction", "product")
_FAR = 2  # Times the column's largest percentage.


def on_one_scale(
    make: Converter, parts: Sequence[Part], is_comparison: bool = False
) -> tuple[list[Part], Scale]:
    """Return numbers that are compared, added or chosen among on one scale, and that scale."""
    percentages = [part for part in parts if part.scale == "points"]
    if not percentages:
        if times := [part for part in parts if part.scale == "time"]:
            return [
                _beside_time(make, part, times[0]) if is_comparison else part for part in parts
            ], "time"
        return list(parts), scale_of(parts)
    in_points = [_in_points(make, part, percentages[0], is_comparison) for part in parts]
    if all(in_points):
        return [part for part in in_points if part], "points"
    pairs = zip(in_points, parts, strict=True)
    return [make.as_fraction(points or part) for points, part in pairs], "fraction"


def scale_of(parts: Sequence[Part]) -> Scale:
    return "fraction" if any(part.scale in _SHARES for part in parts) else ""


def _beside_time(make: Converter, part: Part, time: Part) -> Part:
    """Take a number for hours where no time reaches so many days."""
    if not isinstance(part.tree, LiteralValue) or part.type != "number":
        return part
    if part.size < 1 or part.size <= time.size:
        return part
    make.note("hours", time)
    return make.call("/", part, 24.0)


def _in_points(make: Converter, part: Part, percentage: Part, is_comparison: bool) -> Part | None:
    """Return the part in points, or None if it is a fraction."""
    if part.scale == "points" or part.value.is_nothing:
        return part
    match part.tree:
        case Call("%", (LiteralValue(float(number)),)):
            return replace(make.constant(number), scale="points")
    if part.scale or part.type != "number":
        return None
    is_points = part.size > 1 or part.size == 0
    if is_comparison and not is_points:
        is_points = part.size * 100 > _FAR * percentage.size
        is_points |= part.value.is_constant and part.size == 1
        if part.size < 1:
            taken = words.number(part.size if is_points else part.size * 100)
            make.note("small-percent", percentage, f"{taken}%")
    elif is_points and part.size:
        make.note("points", percentage)
    return replace(part, scale="points") if is_points else None


def multiplied(make: Converter, sign: str, left: Part, right: Part) -> Part:
    """Multiply or divide. Whoever divides a percentage by 100 means its fraction, and no less."""
    if sign == "/" and left.scale in ("points", "product") and right.is_number(100):
        make.note("divided", left)
        if left.scale == "product":
            return replace(left, scale="fraction")
        return make.call("%", left, scale="fraction")
    if sign == "/" and left.scale == "points" and right.value.is_constant and not right.scale:
        return make.call(sign, left, right, scale="points")
    factors = (left, right) if sign == "*" else (left,)
    scale = scale_of((left, right))
    if any(part.scale in ("points", "product") for part in factors):
        scale = "product"
    if sign == "*" and (left.is_number(100) or right.is_number(100)):
        scale = ""
    return make.call(sign, make.as_fraction(left), make.as_fraction(right), scale=scale)
