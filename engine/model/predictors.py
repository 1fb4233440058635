"""What fitting ends in: a few small predictors that need only NumPy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, cross_count
from engine.common.errors import DamagedFile
from engine.model.parts import Predictor, calibrated, in_blocks, softmax
from engine.model.terms import gaussians

_CELLS_PER_DESCENT = 40  # Small blocks of descents stay in the processor's cache.
_STEPS_AT_ONCE = 3
_SAME = 9  # Decimal places to which two squared distances are equal.


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    shares: Array

    def predict_proba(self, X: Array) -> Array:
        return np.tile(self.shares, (len(X), 1))


@dataclass(frozen=True, eq=False)
class Linear(Predictor):
    weights: Array  # Columns by classes.
    intercepts: Array

    def calibrated(self, calibration: Array) -> "Linear":
        sharpness, offsets = calibration[0], calibration[1:]
        return Linear(sharpness * self.weights, sharpness * self.intercepts + offsets)

    def scores(self, X: Array) -> Array:
        return in_blocks(lambda block: block @ self.weights, X, X.shape[1]) + self.intercepts

    def predict_proba(self, X: Array) -> Array:
        return softmax(self.scores(X))


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """Layers of rectified units, under a linear one."""

    weights: tuple[Array, ...]
    intercepts: tuple[Array, ...]
    output: Linear

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, max(max(each.shape) for each in self.weights))

    def _of_block(self, units: Array) -> Array:
        for weights, intercepts in zip(self.weights, self.intercepts, strict=True):
            units = np.maximum(units @ weights + intercepts, 0)
        return self.output.predict_proba(units)


@dataclass(frozen=True, eq=False)
class NaiveBayes(Predictor):
    """Naive Bayes, with a Gaussian for each number (blanks are passed over), then categories."""

    log_priors: Array
    means: Array  # Classes by numbers.
    variances: Array
    log_shares: tuple[Array, ...]  # Per category: codes by classes, the last code for any other.

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, X.shape[1] + len(self.log_priors))

    def _of_block(self, X: Array) -> Array:
        count = self.means.shape[1]
        is_filled = ~np.isnan(X[:, :count])
        values = np.where(is_filled, X[:, :count], 0).astype(float)
        constant = np.log(self.variances) + self.means**2 / self.variances
        logs = self.log_priors + values @ (self.means / self.variances).T
        logs -= (values**2 @ (1 / self.variances).T + is_filled @ constant.T) / 2
        for codes, shares in zip(X[:, count:].T.astype(np.intp), self.log_shares, strict=True):
            logs += shares[np.minimum(codes, len(shares) - 1)]
        return softmax(logs)


@dataclass(frozen=True, eq=False)
class Trees(Predictor):
    """One tree, a forest that averages its trees, or boosted trees that add up.

    The nodes of all the trees lie end to end. Both children of a leaf are the leaf itself.
    """

    roots: Array
    features: Array
    thresholds: Array  # A value above it goes to the second child.
    children: Array
    rows: Array  # How many training rows reached each node.
    values: Array  # By node: the classes' shares or, when boosted, one score.
    # When boosted, the classes' starting scores. Tree by tree, the classes take turns; with two
    # classes, every tree is the second's.
    base: Array | None = None

    def __post_init__(self) -> None:
        """Check that every descent ends, and stays inside the arrays, however damaged a file is."""
        count = len(self.features)
        own = np.arange(count)[:, None]
        leads_on = ((self.children > own) & (self.children < count)).all(axis=1)
        sizes = {len(self.thresholds), len(self.rows), len(self.values)}
        if (
            self.children.shape != (count, 2)
            or sizes != {count}
            or not (leads_on | (self.children == own).all(axis=1)).all()
            or not ((self.roots >= 0) & (self.roots < count)).all()
            or self.features.min() < 0
            or not np.isfinite(self.values).all()
        ):
            raise DamagedFile("The trees' nodes loop, or point outside them.")

    @cached_property
    def is_leaf(self) -> Array:
        return self.children[:, 0] == np.arange(len(self.children))

    @cached_property
    def _steps(self) -> tuple[Array, Array, int]:
        """Features and children as native indices, and the columns that they need."""
        features = self.features.astype(np.intp)
        return features, self.children.astype(np.intp).ravel(), int(features.max()) + 1

    def leaves(self, X: Array) -> Array:
        """Return the leaf that each row reaches, as trees by rows."""
        features, children, width = self._steps
        if X.shape[1] < width:
            raise DamagedFile("The trees ask for a column that there is not.")
        cells = X.ravel()
        node = np.repeat(self.roots.astype(np.intp), len(X))
        start = np.tile(np.arange(len(X)) * X.shape[1], len(self.roots))
        reached = np.empty_like(node)
        descending = np.arange(len(node))
        while len(descending):
            for _ in range(_STEPS_AT_ONCE):
                is_above = cells.take(start + features.take(node)) > self.thresholds.take(node)
                node = children.take(2 * node + is_above)
            reached[descending] = node
            kept = np.flatnonzero(~self.is_leaf.take(node))
            node, start, descending = node.take(kept), start.take(kept), descending.take(kept)
        return reached.reshape(len(self.roots), len(X))

    def predict_proba(self, X: Array) -> Array:
        cells = len(self.roots) * max(_CELLS_PER_DESCENT, self.values.shape[1])
        return in_blocks(self._of_block, X, cells)

    def _of_block(self, X: Array) -> Array:
        values = self.values.take(self.leaves(X), axis=0)
        if self.base is None:
            return values.mean(axis=0, dtype=float)
        boosted = 1 if len(self.base) == 2 else len(self.base)
        scores = np.tile(self.base, (len(X), 1))
        scores[:, -boosted:] += values.reshape(-1, boosted, len(X)).sum(axis=0, dtype=float).T
        return softmax(scores)


@dataclass(frozen=True, eq=False)
class Kernel(Predictor):
    """A support vector machine, with a border between each pair of classes."""

    vectors: Array  # Training rows, class by class.
    counts: Array  # How many of them each class has.
    weights: Array  # Each vector's, against each other class in turn.
    intercepts: Array  # Of the pairs (0, 1), (0, 2) and so on.
    gamma: float | None  # None for a straight border.
    calibration: Array

    def predict_proba(self, X: Array) -> Array:
        return calibrated(self.margins(X), self.calibration)

    def margins(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, len(self.vectors) + 3 * len(self.counts) ** 2)

    def _of_block(self, X: Array) -> Array:
        X, classes = X.astype(float), len(self.counts)
        near = X @ self.vectors.T if self.gamma is None else gaussians(X, self.vectors, self.gamma)
        ends = np.cumsum(self.counts)
        own = [slice(end - count, end) for end, count in zip(ends, self.counts, strict=True)]
        sums = np.array([self.weights[:, part] @ near[:, part].T for part in own])
        first, second = np.triu_indices(classes, 1)
        leads = (sums[first, second - 1] + sums[second, first]).T + self.intercepts
        if classes == 2:
            return np.c_[leads, -leads]
        # A vote from each pair, with the summed leads to break ties.
        firsts, seconds = np.eye(classes)[first], np.eye(classes)[second]
        votes = (leads >= 0) @ firsts + (leads < 0) @ seconds
        total = leads @ (firsts - seconds)
        return votes + total / (3 * (np.abs(total) + 1))


@dataclass(frozen=True, eq=False)
class Neighbours(Predictor):
    """A vote of the nearest training rows."""

    rows: Array
    y_true: Array
    count: int
    is_weighted: bool  # Nearer rows count more.
    row_weights: Array | None = None  # What each row's vote counts, unless all count alike.

    @cached_property
    def _exact(self) -> tuple[Array, Array]:
        rows = self.rows.astype(float)
        return rows, (rows**2).sum(axis=1)

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, len(self.rows))

    def _of_block(self, X: Array) -> Array:
        rows, lengths = self._exact
        X = X.astype(float)
        squares = (X**2).sum(axis=1, keepdims=True) - 2 * X @ rows.T + lengths
        squares = np.maximum(squares.round(_SAME), 0)
        nearest = np.argpartition(squares, self.count - 1, axis=1)[:, : self.count]
        edge = np.take_along_axis(squares, nearest[:, -1:], axis=1)
        for row in np.flatnonzero((squares <= edge).sum(axis=1) > self.count):
            nearest[row] = _nearest_of_tied(squares[row], self.count)
        return self.vote(np.sqrt(np.take_along_axis(squares, nearest, axis=1)), nearest)

    def vote(self, distances: Array, nearest: Array) -> Array:
        """Return each class's share of the votes of each case's nearest rows."""
        weights = np.ones(nearest.shape)
        if self.is_weighted:
            is_equal = distances == 0
            inverse = 1 / np.where(is_equal, 1, distances)
            weights = np.where(is_equal.any(axis=1, keepdims=True), is_equal, inverse)
        if self.row_weights is not None:
            weights = weights * self.row_weights[nearest]
        owner = np.repeat(np.arange(len(nearest)), self.count)
        shape = (len(nearest), int(self.y_true.max()) + 1)
        votes = cross_count(owner, self.y_true[nearest].ravel(), shape, weights.ravel())
        return votes / votes.sum(axis=1, keepdims=True)


def _nearest_of_tied(squares: Array, count: int) -> list[int]:
    """Choose which of equally near rows get a vote.

    Validation scored the choice that a max-heap makes when it is fed the rows in order, so the
    stored model makes that choice too.
    """
    sizes, places = [np.inf] * count, [0] * count
    start, step = 0, 4 * count
    while start < len(squares):
        chunk = squares[start : start + step]
        for place in (start + np.flatnonzero(chunk < sizes[0])).tolist():
            if (size := squares.item(place)) < sizes[0]:
                _replace_top(sizes, places, size, place)
        start, step = start + step, 2 * step
    return places


def _replace_top(sizes: list[float], places: list[int], size: float, place: int) -> None:
    at = 0
    while (child := 2 * at + 1) < len(sizes):
        if child + 1 < len(sizes) and sizes[child + 1] > sizes[child]:
            child += 1
        if sizes[child] <= size:
            break
        sizes[at], places[at] = sizes[child], places[child]
        at = child
    sizes[at], places[at] = size, place
