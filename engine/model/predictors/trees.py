"""One tree, a forest that averages its trees, or boosted trees that add up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.common.errors import DamagedFile
from engine.model.parts import Predictor, in_blocks, softmax

_CELLS_PER_DESCENT = 40  # Small blocks of descents stay in the processor's cache.
_STEPS_AT_ONCE = 3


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
