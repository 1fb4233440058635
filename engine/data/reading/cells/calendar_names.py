"""The names of months and weekdays. Babel is loaded only for a name that is not English."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

# The built program bundles the data of these alone. Croatian is left out, since it has the Czech
# and Polish names for other months.
LANGUAGES = (
    *("de", "es", "fr", "it", "nl", "pt", "da", "no", "sv", "fi", "pl", "cs", "sk", "hu"),
    *("ro", "tr", "el", "ru", "uk", "id"),
)
_ENGLISH = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_OTHER_MONTHS = {"mrz": 3, "maerz": 3, "janner": 1, "setiembre": 9}  # Of Excel, Austria and Peru.


def month_number(name: str) -> int:
    """Return the month that a name or its abbreviation stands for, from 1, or 0 for none."""
    for number, english in enumerate(_ENGLISH, 1):
        if english.startswith(name.lower()):
            return number
    return _months().get(_key(name), 0)


def is_weekday(name: str) -> bool:
    return _key(name) in _weekdays()


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().rstrip("."))
    return "".join(each for each in letters if not unicodedata.combining(each))


def _names(calendar_part: str) -> Iterator[tuple[int, str]]:
    from babel import Locale

    for language in LANGUAGES:
        for by_width in getattr(Locale(language), calendar_part).values():
            for width in ("wide", "abbreviated"):
                for number, name in by_width[width].items():
                    yield number, _key(name.split()[-1])


@cache
def _months() -> dict[str, int]:
    """Map each name, and its first three letters, to its month, unless that is in doubt."""
    whole: dict[str, set[int]] = defaultdict(set)
    starts: dict[str, set[int]] = defaultdict(set)
    for number, key in _names("months"):
        whole[key].add(number)
        starts[key[:3]].add(number)
    sure = {key: min(numbers) for key, numbers in (starts | whole).items() if len(numbers) == 1}
    return sure | _OTHER_MONTHS


@cache
def _weekdays() -> set[str]:
    return {key for _, key in _names("days")}
