"""Evaluates Shapley paths through boosted trees, with bit masks in place of descents.

Each value of a column rules out some of a tree's leaves. With a bit for each leaf, the one that a
mixed row reaches is the AND of its columns' bits. Cases that are alike to a tree share the work.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.inspection.path_evaluators import Permutations, ScorePathEvaluator, plan_permutations
from engine.model.predictors import Trees

MOST_LEAVES = 64
_STEPS_PER_CASE = 100_000  # Of all paths through all trees.
_HELD_CELLS = 16_000_000
_CACHED_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class _MaskedTree:
    score: int  # The one that it adds to.
    leaves: Array  # Their values.
    features: Array  # Of its questions, column by column,
    thresholds: Array
    allowed: Array  # and the leaves that remain after a no and after a yes.
    columns: Array
    firsts: Array  # Where each column's questions start.

    def answers(self, inputs: Array) -> Array:
        """Return the answers as questions by rows, given the inputs by rows."""
        return inputs[self.features] > self.thresholds[:, None]

    def bits(self, answers: Array) -> Array:
        """Return the masks of the leaves that are left, as columns by rows."""
        each = np.where(answers, self.allowed[:, 1:], self.allowed[:, :1])
        return np.bitwise_and.reduceat(each, self.firsts)


def most_leaves(trees: Trees) -> int:
    return int(np.add.reduceat(trees.is_leaf.astype(int), trees.roots).max())


class BoostedPathEvaluator(ScorePathEvaluator):
    predictor: Trees

    @property
    def _n_scores(self) -> int:
        return 1 if self.classes == 2 else self.classes

    @cached_property
    def _trees(self) -> list[_MaskedTree]:
        trees = self.predictor
        ends = np.r_[trees.roots[1:], len(trees.features)]
        return [
            _read_tree(trees, np.arange(root, end), self.owners, place % self._n_scores)
            for place, (root, end) in enumerate(zip(trees.roots, ends, strict=True))
            if not trees.is_leaf[root]
        ]

    @cached_property
    def paths(self) -> Permutations:
        steps = sum(len(tree.columns) for tree in self._trees)
        steps += 2 * len(self.columns) * self._n_scores
        sampled = min(256, _STEPS_PER_CASE // steps)
        return plan_permutations(len(self.columns), len(self.background), sampled, 5 * sampled)

    @property
    def cases_at_once(self) -> int:
        """As many cases as fit, since those that are alike share the work."""
        return max(1, _HELD_CELLS // (len(self.paths) * (len(self.columns) + 1) * self._n_scores))

    @cached_property
    def _first_scores(self) -> Array:
        trees = self.predictor
        assert trees.base is not None
        values = trees.values[trees.leaves(self.background), 0]
        sums = values.reshape(-1, self._n_scores, len(self.background)).sum(axis=0, dtype=float)
        base = trees.base[1:] - trees.base[:1] if self.classes == 2 else trees.base
        return (sums + base[:, None])[:, self.paths.starts]

    @cached_property
    def _routes(self) -> list[tuple[Array, Array]]:
        """For each tree, steps by paths: the column that changes, and the bits of those to come."""
        routes = []
        for tree in self._trees:
            order = np.argsort(self.paths.steps[:, tree.columns], axis=1).T
            bits = tree.bits(tree.answers(self.background.T))[order, self.paths.starts]
            routes.append((order, np.bitwise_and.accumulate(bits[::-1])[::-1, :, None]))
        return routes

    def changes(self, X: Array) -> tuple[Array, Array]:
        paths = self.paths
        inputs = np.ascontiguousarray(X.T)
        totals = np.zeros((self._n_scores, len(self.columns), len(X), len(paths)), np.float32)
        for tree, (order, to_come) in zip(self._trees, self._routes, strict=True):
            answers = tree.answers(inputs)
            patterns = (np.uint64(1) << np.arange(len(answers), dtype=np.uint64)) @ answers
            _, examples, kind = np.unique(patterns, return_index=True, return_inverse=True)
            tables = _tables(tree, tree.bits(answers[:, examples]), order, to_come)
            for column, table in zip(tree.columns, tables, strict=True):
                totals[tree.score, column] += table.take(kind, axis=0)
        by_path = totals.transpose(0, 1, 3, 2)
        return self._first_scores, by_path[:, paths.orders.T, np.arange(len(paths))]


def _tables(tree: _MaskedTree, bits: Array, order: Array, to_come: Array) -> Array:
    """Return how the tree's value changes at a column's step: columns by kinds of case by paths."""
    columns, paths = order.shape
    tables = np.empty((columns, bits.shape[1], paths), np.float32)
    steps = np.argsort(order, axis=0)
    size = max(1, _CACHED_CELLS // order.size)
    for at in range(0, bits.shape[1], size):
        changed = bits[:, at : at + size].take(order, axis=0)
        reached = np.empty((columns + 1, *changed.shape[1:]), bits.dtype)
        reached[0] = np.iinfo(bits.dtype).max
        for step in range(columns):
            np.bitwise_and(reached[step], changed[step], out=reached[step + 1])
        reached[:-1] &= to_come
        reached -= 1  # One bit is set, so the bits below it now count its place.
        values = tree.leaves.take(np.bitwise_count(reached))
        changes = (values[1:] - values[:-1])[steps, np.arange(paths)]
        tables[:, at : at + size] = changes.transpose(0, 2, 1)
    return tables


def _read_tree(trees: Trees, nodes: Array, owners: Array, score: int) -> _MaskedTree:
    leaves, questions = nodes[trees.is_leaf[nodes]], nodes[~trees.is_leaf[nodes]]
    below = {node: 1 << place for place, node in enumerate(leaves.tolist())}
    for node in reversed(questions.tolist()):
        below[node] = sum(below[child] for child in trees.children[node].tolist())
    questions = questions[np.argsort(owners[trees.features[questions]], kind="stable")]
    every = below[int(nodes[0])]
    allowed = [
        [every - below[yes], every - below[no]] for no, yes in trees.children[questions].tolist()
    ]
    columns, firsts = np.unique(owners[trees.features[questions]], return_index=True)
    return _MaskedTree(
        score=score,
        leaves=trees.values[leaves, 0],
        features=trees.features[questions],
        thresholds=trees.thresholds[questions],
        allowed=np.array(allowed, np.min_scalar_type(every)),
        columns=columns,
        firsts=firsts,
    )
