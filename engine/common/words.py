"""Numbers and lists as the user reads them, the same in the window, charts and reports."""

import math
import re
from collections.abc import Iterable

DASH = "–"
OUT_OF_DATE = "Out of date: the data or the set-up has changed since these results were made."
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Put a space for each character that no font has, and that XML may not hold."""
    return _UNPRINTABLE.sub(" ", text)


def clipped(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    if len(text) <= most:
        return text
    return f"{text[: most - most // 4 - 1]}…{text[-(most // 4) :]}"


def quoted(text: object) -> str:
    return f"“{text}”"


def listed(items: Iterable[object], most: int = 6, total: int | None = None) -> str:
    """Write 'a, b and c', cut short after `most`. `total` counts items that were not passed."""
    words = [str(item) for item in items]
    hidden = (total or len(words)) - len(words[:most])
    if hidden:
        words = [*words[:most], f"{hidden:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(items: Iterable[object], most: int = 6) -> str:
    return listed(map(quoted, items), most)


def counted(count: int, noun: str, plural: str = "") -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def decimal(value: float) -> str:
    """Write a score. One that falls short of perfect is never rounded up to 1."""
    if math.isnan(value):
        return DASH
    if 0.9995 <= value < 1:
        return f"{min(value, 0.9999):.4f}"
    return f"{round(value, 3) + 0.0:.3f}"


def percent(value: float, places: int = 1) -> str:
    """Write a share. Only all of the rows reads as 100%, and only none as 0%."""
    if math.isnan(value):
        return DASH
    step = 10 ** -(places + 2)
    if 0 < value < step / 2:
        return f"<{step:.{places}%}"
    if value < 1:
        value = min(value, 1 - step)
    return f"{value:.{places}%}"


def share(value: float) -> str:
    """Write whole percent, but with a decimal near none or all, where 98.8 is not 99."""
    return percent(value, 1 if 0 < min(value, 1 - value) < 0.05 else 0)


def number(value: float) -> str:
    """Write a value from the user's data, with no needless digits."""
    if math.isnan(value):
        return ""
    return str(int(value)) if abs(value) < 1e16 and value == int(value) else f"{value:.15g}"


def brief(value: float) -> str:
    """Write four significant digits, without an exponent where the value is merely large."""
    if math.isnan(value):
        return DASH
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def ratio(value: float) -> str:
    """Write an odds ratio. Beyond a million either way, its digits would mean nothing."""
    if math.isnan(value):
        return DASH
    if not 1e-6 < value < 1e6:
        return "over a million" if value > 1 else "almost 0"
    if value >= 100:
        return f"{value:,.0f}"
    return f"{value:.3f}" if value >= 0.01 else f"{value:.6f}"


def tally(value: float) -> str:
    """Write a count, which is fractional when it is a mean over repeats."""
    if math.isnan(value):
        return DASH
    return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else decimal(value)


def runtime(seconds: float) -> str:
    if math.isnan(seconds):
        return DASH
    places = 2 if seconds < 10 else 1
    return f"{max(seconds, 0.01):,.{places}f} s"


def duration(seconds: float) -> str:
    """Write a rough length of time, for estimates."""
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 1.5 * size:
            return counted(round(seconds / size), unit)
    return counted(max(1, round(seconds)), "second")


def of_hundred(value: float) -> str:
    """Write a share as “46 of 100”."""
    return DASH if math.isnan(value) else f"{share(value).removesuffix('%')} of 100"


def shortened(text: str, most: int) -> str:
    """Cut prose after a word."""
    if len(text) <= most:
        return text
    return text[:most].rsplit(" ", 1)[0].rstrip(",;:.")[: most - 1] + "…"


def opening(text: str) -> str:
    """Raise the first letter, to open a sentence or a label."""
    return text[:1].upper() + text[1:]


def mid_sentence(name: str) -> str:
    """Lower the first letter of one of our own names, unless it is an abbreviation."""
    return name if name[:2].isupper() else name[:1].lower() + name[1:]
