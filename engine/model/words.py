"""The encoder of free text: a score for each class, from weights on words and word pairs.

Classifiers then take the scores as they take any number, beside the other columns. A training
row's score comes from weights that were learned without it, or they would trust it too much.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.privacy import FEWEST_PEOPLE, are_common
from engine.data.prose import words_of
from engine.model.parts import Encoder
from engine.stats.sample import Sample

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_INNER_FOLDS = 4
_MOST_TERMS = 50_000
_MOST_WEIGHTS = 1_000_000
_STEPS = 15


@dataclass(frozen=True, eq=False)
class _Terms:
    """Which terms each row holds. Nothing in it is learned, so all folds share it."""

    names: Sequence[str]
    occurrences: "csr_array"
    lengths: Array  # The logarithm of each row's count of words; NaN for a blank.


_CACHED_TERMS: "WeakKeyDictionary[Column, _Terms]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class WordEncoder(Encoder):
    terms: tuple[str, ...]
    idf: Array  # Inverse document frequency.
    weights: Array  # Terms by classes; with two classes, only the second's.

    @classmethod
    def fit_transform(cls, column: Column, rows: Array, sample: Sample) -> tuple[Self, Array]:
        if column not in _CACHED_TERMS:
            _CACHED_TERMS[column] = _terms_of(column)
        all_terms = _CACHED_TERMS[column]
        occurrences = all_terms.occurrences[rows]
        targets = np.eye(sample.y_true.max() + 1, dtype=np.float32)[sample.y_true]
        targets = targets[:, 1:] if targets.shape[1] == 2 else targets
        counts = np.bincount(occurrences.indices, minlength=occurrences.shape[1])
        groups = sample.groups
        if groups is not None:
            groups = np.repeat(groups, np.diff(occurrences.indptr))
        counts *= are_common(occurrences.indices, len(counts), FEWEST_PEOPLE, groups)
        most = min(_MOST_TERMS, _MOST_WEIGHTS // targets.shape[1])
        kept = np.argsort(-counts, kind="stable")[:most]
        kept = np.sort(kept[counts[kept] > 0])
        idf = (1 + np.log((1 + len(rows)) / (1 + counts[kept]))).astype(np.float32)
        X = _tf_idf(occurrences[:, kept], idf)
        encoder = cls(tuple(all_terms.names[at] for at in kept), idf, _ridge(X, targets, sample))
        scores = np.zeros(targets.shape)  # Rows that have no earlier ones lean neither way.
        for train, test in sample.split(_INNER_FOLDS, 0):
            scores[test] = X[test] @ _ridge(X[train], targets[train], sample.take(train))
        return encoder, np.vstack([scores.T, all_terms.lengths[rows]])

    @property
    def are_categories(self) -> tuple[bool, ...]:
        return (False,) * (self.weights.shape[1] + 1)

    def without_rare_terms(self, n_rows: int) -> "WordEncoder":
        """Forget each term with a word that few training rows held, as its idf shows.

        A number stays, since only the length of a long one was ever kept.
        """
        counts = (1 + n_rows) / np.exp(self.idf.astype(float) - 1) - 1
        pairs = zip(self.terms, counts.round(), strict=True)
        rare = {term for term, count in pairs if count < FEWEST_PEOPLE and not term.isdigit()}
        kept = np.flatnonzero([rare.isdisjoint(term.split()) for term in self.terms])
        return WordEncoder(tuple(self.terms[at] for at in kept), self.idf[kept], self.weights[kept])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    def transform(self, column: Column, rows: Array) -> Array:
        occurrences, lengths = _find_terms(
            _texts(column, rows), self._places.get, lambda: len(self.terms)
        )
        return np.vstack([(_tf_idf(occurrences, self.idf) @ self.weights).T, lengths])


def _texts(column: Column, rows: Array) -> Iterable[str]:
    assert column.written is not None
    pairs = zip(column.written.take(rows).to_pylist(), column.values[rows].tolist(), strict=True)
    return (text if text and code >= 0 else "" for text, code in pairs)


def _terms_of(column: Column) -> _Terms:
    places: dict[str, int] = {}

    def place_of(term: str) -> int:
        return places.setdefault(term, len(places))

    occurrences, lengths = _find_terms(
        _texts(column, np.arange(len(column.values))), place_of, places.__len__
    )
    shared = np.flatnonzero(are_common(occurrences.indices, len(places), FEWEST_PEOPLE))
    names = list(places)
    return _Terms([names[at] for at in shared], occurrences[:, shared], lengths)


def _find_terms(
    texts: Iterable[str], place_of: Callable[[str], int | None], count: Callable[[], int]
) -> tuple["csr_array", Array]:
    from scipy.sparse import csr_array

    places: list[int] = []
    starts, lengths = [0], []
    for text in texts:
        words = words_of(text)
        terms = dict.fromkeys([*words, *map(" ".join, pairwise(words))])
        places += [place for place in map(place_of, terms) if place is not None]
        starts.append(len(places))
        lengths.append(len(words) if text else np.nan)
    parts = np.ones(len(places), np.float32), np.array(places, np.int32), np.array(starts, np.int32)
    return csr_array(parts, shape=(len(lengths), count())), np.log1p(lengths)


def _tf_idf(occurrences: "csr_array", idf: Array) -> "csr_array":
    """Return TF-IDF, with each row of length 1."""
    X = occurrences.copy()
    X.data = idf[X.indices]
    X.data /= np.repeat(np.sqrt(occurrences @ idf**2), np.diff(X.indptr))
    return X


def _ridge(X: "csr_array", targets: Array, sample: Sample) -> Array:
    from scipy.sparse.linalg import lsqr

    weights = np.zeros((X.shape[1], targets.shape[1]), np.float32)
    if not X.nnz:
        return weights
    targets = targets - np.average(targets, axis=0, weights=sample.weights)
    if sample.weights is not None:
        roots = np.sqrt(sample.weights)[:, None]
        X, targets = X.multiply(roots).tocsr(), targets * roots
    for code, wanted in enumerate(targets.T):
        weights[:, code] = lsqr(X, wanted, damp=1.0, iter_lim=_STEPS)[0]
    return weights
