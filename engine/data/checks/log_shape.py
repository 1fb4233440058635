"""Guesses which columns of a table say whose each row is, and when it happened."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.data.dataset import Column, Dataset
from engine.data.names import name_words

_SUBJECT_WORDS = {
    *("customer", "cust", "client", "patient", "user", "member", "account", "donor", "subject"),
    *("subscriber", "buyer", "shopper", "guest", "player", "student", "employee", "person"),
    *("visitor", "household", "participant", "email", "mrn", "machine", "device", "vehicle"),
    *("kunde", "kunden", "cliente", "klant", "paciente", "usuario", "utilisateur"),
}
_ID_WORDS = {"id", "uuid", "guid", "no", "nr", "num", "number", "nummer", "key", "ref"}
_NAMING_WORDS = {*_ID_WORDS, "name", "code", "unique", "address"}
_THING_WORDS = {
    *("order", "invoice", "receipt", "transaction", "ticket", "row", "product", "item", "sku"),
    *("stock", "zip", "postcode", "post", "postal", "visit", "session", "event", "category"),
}
_DAY_WORDS = {"day", "days", "date", "datum", "fecha"}
_DAY_FILLERS = {"study", "visit", "lab", "test", "order", "purchase", "number", "no", "of"}
_MOST_TRIED = 4
_FEWEST_KEYS = 10
_FEWEST_UNNAMED_KEYS = 30
_LEAST_RETURNING = 0.1  # The share of the keys that have rows on several days.
_USUAL_DAYS = (7, 14, 30, 60, 90, 180, 365)


@dataclass(frozen=True)
class LogShape:
    key: str
    time: str
    n_keys: int
    has_dates: bool
    ahead: int  # A sound number of days to look ahead.
    is_clear: bool  # Otherwise it is only the best start for a form.


_shapes: WeakKeyDictionary[Dataset, LogShape | None] = WeakKeyDictionary()


def log_shape(dataset: Dataset) -> LogShape | None:
    """Return the likeliest key and time, if any key has rows on several days."""
    if dataset not in _shapes:
        times = time_columns(dataset)[:_MOST_TRIED]
        keys = key_columns(dataset)[:_MOST_TRIED] if times else []
        shapes = (_shape(key, time, keys) for key in keys for time in times if key is not time)
        _shapes[dataset] = next(filter(None, shapes), None)
    return _shapes[dataset]


def time_columns(dataset: Dataset) -> list[Column]:
    """Return the dates and the day numbers, with those that are best filled in first."""

    def is_time(column: Column) -> bool:
        if column.kind != "number":
            return column.kind == "date"
        said = set(name_words(column.name))
        return bool(said & _DAY_WORDS) and said <= _DAY_WORDS | _DAY_FILLERS

    def order(column: Column) -> tuple[bool, float]:
        return column.kind != "date", round(float(column.blank.mean()), 1)

    return sorted(filter(is_time, dataset.columns), key=order)


def key_columns(dataset: Dataset) -> list[Column]:
    """Return the columns that may say whose a row is, the likeliest first."""
    ranked = [(rank, each) for each in dataset.columns if (rank := _key_rank(each))]
    return [column for _, column in sorted(ranked, key=lambda pair: -pair[0])]


def _key_rank(column: Column) -> int:
    """Return 3 for a subject's ID, 2 for any other ID, 1 for cells like codes, or else 0."""
    said = name_words(column.name)
    if len(said) == 1:  # As in “userid” and “Kundennummer”.
        ending = next((each for each in ("id", "nummer", "nr") if said[0].endswith(each)), "")
        if ending and said[0].removesuffix(ending) in _SUBJECT_WORDS | _THING_WORDS:
            said = [said[0].removesuffix(ending), ending]
    if column.kind == "date" or not _THING_WORDS.isdisjoint(said):
        return 0
    if not _SUBJECT_WORDS.isdisjoint(said) and set(said) <= _SUBJECT_WORDS | _NAMING_WORDS:
        return 3
    if said and said[-1] in _ID_WORDS:
        return 2
    if column.is_coded and len(column.values):
        cells = map(column.text, np.linspace(0, len(column.values) - 1, 9).astype(int))
        return int(all(cell[-3:].isdigit() and " " not in cell for cell in cells))
    return 0


def _shape(key: Column, time: Column, keys: list[Column]) -> LogShape | None:
    is_filled = ~key.blank & ~time.blank
    codes, days = key.values[is_filled], time.values[is_filled]
    has_dates = time.kind == "date"
    if not has_dates and len(days) and days.min() >= 1900_01_01:
        from engine.data.reading.cells.dates import dates_from_numbers

        if (dates := dates_from_numbers(days)) is not None:
            days, has_dates = dates, True
    order = np.lexsort((days, codes))
    codes, days = codes[order], np.floor(days[order])
    is_return = (np.diff(codes) == 0) & (np.diff(days) > 0)
    if not is_return.any():
        return None
    n_keys = 1 + int(np.count_nonzero(np.diff(codes)))
    rank = _key_rank(key)
    # A table with a row for each customer is no log of its branches.
    names_each_row = any(_key_rank(each) >= max(rank, 2) and _is_unique(each) for each in keys)
    is_clear = (
        n_keys >= (_FEWEST_KEYS if rank > 1 else _FEWEST_UNNAMED_KEYS)
        and len(np.unique(codes[1:][is_return])) >= _LEAST_RETURNING * n_keys
        and not names_each_row
    )
    first, last = np.quantile(days, [0.001, 0.999])
    ahead = _days_ahead(float(np.median(np.diff(days)[is_return])), last - first)
    return LogShape(key.name, time.name, n_keys, has_dates, ahead, is_clear)


def _is_unique(column: Column) -> bool:
    return len(np.unique(column.values)) == len(column.values)


def _days_ahead(usual_gap: float, span: float) -> int:
    """Choose a window that holds a usual gap, and that fits into the log three times."""
    limits = ((2, 14), (7, 30), (90, 90), (180, 180))
    wanted = next((days for longest_gap, days in limits if usual_gap <= longest_gap), 365)
    fitting = [days for days in _USUAL_DAYS if days <= min(wanted, span / 3)]
    return max(fitting, default=max(1, int(span // 3)))
