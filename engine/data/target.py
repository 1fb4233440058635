"""The target: guessing it, turning it into classes, and guessing the positive class."""

import re
from collections import Counter

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.table import Coded
from engine.data import limits
from engine.data.checks.log_shape import log_shape
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.logs.parts import row_noun
from engine.data.names import YES_WORDS, label_key, name_words
from engine.data.selection import Selection

_SURE_NAMES = {"class", "target", "label", "outcome", "y"}
_LIKELY_NAMES = _SURE_NAMES | {
    *("churn", "churned", "survived", "default", "status", "diagnosis", "result", "response"),
    *("fraud", "species", "attrition", "exited", "disease", "died", "truth", "actual", "approved"),
}
_POSITIVE_WORDS = YES_WORDS | {"1", "positive", "pos", "malignant", "abnormal", "present"}
_NEGATED = (
    "(not|no|non|never|without|didnot|didnt|kein|keine|nicht|sans|sin|não|nao|sem|niet|geen){}"
    "|{}(free|negative)"
)
_DESIRABLE = {"healthy", "normal", "ok", "okay", "good", "well", "paid", "compliant", "safe"}
# What a log says of a row or of its owner, and is no outcome.
_ATTRIBUTES = {
    *("sex", "gender", "channel", "region", "country", "city", "store", "shop", "branch", "site"),
    *("type", "category", "product", "item", "method", "payment", "currency", "segment", "plan"),
    *("coupon", "promo", "promotion", "discount", "gift", "online", "member", "device", "source"),
    *("test", "analyte", "unit", "units", "measure", "department", "clinic", "ward", "doctor"),
    *("action", "page", "quantity", "qty", "count", "items", "campaign", "fasting", "lab"),
}
_SALES = {"order", "purchase", "payment", "transaction", "invoice", "booking", "donation"}
_SUMMARY_ENDINGS = ("_sum", "_mean", "_min", "_max")
_NEAR_AN_END = 250  # In a wider table, the target is not looked for in the middle.
_HOPELESS = -9
_MOST_CONSIDERED = 5
_MOST_OUTCOMES = 12


class ContinuousTarget(InputError):
    """The target is a measure. The window answers this with an offer to cut it into classes."""


def guess_target(dataset: Dataset) -> str:
    """Return the column that looks most like classes, or "" for a log that has no outcome."""
    shape = log_shape(dataset)
    if shape and shape.is_clear:
        return own_outcome(dataset)
    return _ranked_targets(dataset)[0]


def own_outcome(dataset: Dataset) -> str:
    """Return a column of a log, or of its summary, that is plainly an outcome, or else ""."""
    is_of_sales = row_noun(dataset) in _SALES
    for place, name in enumerate(_ranked_targets(dataset)[:_MOST_CONSIDERED]):
        column, said = dataset.column(name), set(name_words(name))
        values = column.values[~column.blank]
        distinct = np.unique(values)
        if column.kind in ("text", "date") or not 2 <= len(distinct) <= _MOST_OUTCOMES:
            continue
        if name.endswith(_SUMMARY_ENDINGS) or (column.kind == "number" and _is_measure(values)):
            continue
        if said & _LIKELY_NAMES and not (is_of_sales and "status" in said):
            return name
        if place or said & _ATTRIBUTES:
            continue
        is_flag = len(distinct) == 2 and any(
            label_key(column.label(value)) in _POSITIVE_WORDS for value in distinct
        )
        is_graded = column.kind == "category" or not (distinct % 1).any()
        if is_flag or (is_graded and column is dataset.columns[-1] and not is_of_sales):
            return name
    return ""


def _ranked_targets(dataset: Dataset) -> list[str]:
    """Order the columns by how much their names, places and values look like classes."""
    columns = dataset.columns
    sharing = Counter(column.levels for column in columns if column.levels)
    positions = list(range(len(columns)))
    del positions[_NEAR_AN_END:-_NEAR_AN_END]
    merits = [(_merit(dataset, position, sharing), position) for position in positions]
    return [columns[position].name for _, position in sorted(merits, reverse=True)]


def _merit(dataset: Dataset, position: int, sharing: Counter[tuple[str, ...]]) -> float:
    """Score a column as the target. `sharing` counts the columns with each set of categories."""
    column, n_columns = dataset.columns[position], len(dataset.columns)
    if column.kind in ("text", "date"):
        return _HOPELESS
    values = column.floats(slice(None, None, max(1, len(dataset) // 5000)))
    values = values[~np.isnan(values)]
    distinct = len(column.levels) or len(np.unique(values))
    parts = name_words(column.name)
    is_likely = not _LIKELY_NAMES.isdisjoint(parts)
    is_last = position == n_columns - 1
    if distinct < 2:  # Failing any real classes, say of the likely target that it has only one.
        if is_likely and len(parts) == 1:
            return 2.9
        return -1 if is_last else _HOPELESS
    points = 1.0 * is_likely if len(parts) != 1 else 3.0 * is_likely + (parts[0] in _SURE_NAMES)
    points += 2.5 * is_last + 1.25 * (position == 0)
    points += (column.kind == "category") + 0.5 * (distinct == 2)
    points -= 1.5 * (column.kind == "number" and distinct > 10) + 6 * (distinct > 100)
    points -= 6 * (column.kind == "number" and _is_measure(values))
    # One of many columns with the same answers is a question of a survey.
    points -= 2 * (sharing[column.levels] > 0.8 * n_columns - 1 > 1)
    return points


def guess_positive(classes: tuple[str, ...], counts: Array) -> str | None:
    """Return a word such as yes, or one that the other class negates, or else the rarer class.

    With more than two classes there is none.
    """
    if len(classes) != 2:
        return None
    keys = [label_key(name) for name in classes]
    positives = [name for name, key in zip(classes, keys, strict=True) if key in _POSITIVE_WORDS]
    if len(positives) == 1:
        return positives[0]
    if set(keys) in ({"n", "s"}, {"n", "j"}, {"n", "o"}):  # Sí or sim, ja and oui.
        return classes[1 - keys.index("n")]
    bare = [re.sub(r"[\W_]", "", key) for key in keys]
    for code in (0, 1):
        if bare[code] and re.fullmatch(_NEGATED.format(bare[code], bare[code]), bare[1 - code]):
            # What is unhealthy, abnormal or not paid is still the thing to detect.
            return classes[1 - code if bare[code] in _DESIRABLE else code]
    return classes[int(counts[1] <= counts[0])]


def _is_measure(values: Array) -> bool:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= 10:
        return bool(len(distinct) > 5 and counts.mean() < 1.5)
    if (distinct != np.round(distinct)).any() or counts.mean() < 3:
        return True
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] < len(distinct)
    return len(distinct) > 20 and not (numbered and counts.max() < 20 * counts.min())


def target_classes(dataset: Dataset, selection: Selection) -> Column:
    """Return the target as a category, or raise InputError if it holds no classes."""
    column = dataset.column(selection.target)
    name = words.quoted(column.name)
    values = column.values[~column.blank]
    is_category = dict(selection.kinds).get(column.name) == "category"
    if column.kind == "number" and not is_category and _is_measure(values):
        raise ContinuousTarget(
            f"{name} is a continuous measure ({len(np.unique(values)):,} different numbers), and "
            "classifiers predict classes. Cut it into classes, or choose another column to predict."
        )
    if column.kind != "category" and len(np.unique(values)) > 5 * limits.MOST_CLASSES:
        raise too_many_classes(column.name, len(np.unique(values)))
    return as_kind(column, "category", dataset)


def named_classes(y_known: Array, classes: tuple[str, ...]) -> Coded:
    """A code of -1 stands for a row that was censored."""
    if y_known.min(initial=0) >= 0:
        return Coded(y_known, classes)
    return Coded(np.where(y_known < 0, len(classes), y_known), (*classes, "(censored)"))


def too_many_classes(target: str, count: int) -> InputError:
    return InputError(
        f"{words.quoted(target)} has {count:,} different values, and the limit is "
        f"{limits.MOST_CLASSES} classes. Choose another column to predict."
    )


def suggested_cut(column: Column) -> float:
    return float(f"{np.median(column.values[~column.blank]):.3g}")


def parse_cuts(text: str) -> tuple[float, ...]:
    """Read values typed as '10; 20', '10, 20' or '2,5'. '1,000' could be either, and is refused."""
    parts = re.split(r"\s*;\s*|,?\s+", text.strip(" ;,"))
    try:
        cuts = sorted({float(part.replace(",", ".")) for part in parts})
    except ValueError:
        cuts = []
    if not cuts or not np.isfinite(cuts).all() or re.search(r"[1-9]\d*,\d{3}\b", text):
        raise InputError("Type numbers without thousands marks, with a semicolon between them.")
    return tuple(cuts)
