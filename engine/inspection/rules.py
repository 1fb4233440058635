"""A decision tree as questions and rules about the user's own columns."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import date_text
from engine.inspection.explainer import Explainer
from engine.inspection.inputs import Input, inputs_of
from engine.inspection.path_evaluators import unwrapped
from engine.model.parts import calibrated, log_scores
from engine.model.predictors import Trees
from engine.stats.calibration import with_prior


@dataclass(frozen=True)
class RuleCondition:
    """What is known of one input, on the way to a node."""

    input: Input
    slots: frozenset[int] = frozenset()  # Of a category: those still possible.
    above: float = -math.inf
    at_most: float = math.inf
    may_be_blank: bool = False
    may_be_filled: bool = True
    is_estimated: bool = False  # Whether a blank meets the limits by an estimate of it.

    def __and__(self, other: "RuleCondition") -> "RuleCondition":
        return RuleCondition(
            self.input,
            self.slots & other.slots,
            max(self.above, other.above),
            min(self.at_most, other.at_most),
            self.may_be_blank and other.may_be_blank,
            self.may_be_filled and other.may_be_filled,
            self.is_estimated,
        )

    @property
    def answer(self) -> str:
        """The condition in words, such as “at most 16”."""
        if levels := self.input.levels:
            inside = [name for slot, name in levels.items() if slot in self.slots]
            outside = [name for slot, name in levels.items() if slot not in self.slots]
            if len(inside) > 2 and len(outside) < len(inside):
                return f"not {_either(outside)}"
            return _either(inside)
        low, high = ("after", "no later than") if self.input.is_day else ("over", "at most")
        ends = [(low, self.above), (high, self.at_most)]
        limits = " and ".join(f"{word} {self._value(at)}" for word, at in ends if math.isfinite(at))
        if not self.may_be_filled:
            return f"blank, and estimated as {limits}" if self.is_estimated and limits else "blank"
        if self.may_be_blank:
            return f"{limits}, or blank{' and estimated so' if self.is_estimated else ''}"
        return limits or "not blank"

    def _value(self, threshold: float) -> str:
        """Round a threshold, which lies between training values, down to one that could occur."""
        schema = self.input.schema
        if self.input.is_day:
            return date_text(math.floor(threshold + 1e-3))
        if schema.kind == "number" and schema.places is not None and schema.places < 3:
            scale = 10**schema.places
            return words.number(math.floor(threshold * scale + 1e-3) / scale)
        return words.number(float(f"{threshold:.6g}"))

    def titled(self, title: Callable[[str], str]) -> str:
        return f"{self.input.titled(title)} is {self.answer}"

    def __str__(self) -> str:
        return self.titled(str)


def _either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass(frozen=True)
class TreeNode:
    place: int
    depth: int
    conditions: dict[int, RuleCondition]  # By input, in the order of asking.
    last: RuleCondition | None  # About the input that led here.

    @property
    def rule(self) -> str:
        return self.titled(str)

    def titled(self, title: Callable[[str], str]) -> str:
        """Return the rule, with each column called by `title`."""
        return "; ".join(each.titled(title) for each in self.conditions.values()) or "it is any row"


def is_tree(explainer: Explainer) -> bool:
    members = explainer.model.members
    predictor = unwrapped(members[0].predictor)[1]
    is_one = isinstance(predictor, Trees) and len(predictor.roots) == 1 and predictor.base is None
    return len(members) == 1 and is_one


class Tree:
    def __init__(self, explainer: Explainer) -> None:
        member = explainer.model.members[0]
        terms, trees = unwrapped(member.predictor)
        assert isinstance(trees, Trees)
        self._trees = trees
        self._preprocessor = explainer.model.encoding.preprocessor
        self._inputs = inputs_of(explainer)
        self._sources = self._preprocessor.sources(member.form)
        self._features = terms[0].columns[trees.features] if terms else trees.features
        numbers = self._preprocessor.numbers
        self._estimated = {int(numbers[fill.number]) for fill in self._preprocessor.fills}
        self._has_blanks = [
            explainer.summaries[at].blank > 0 for at in explainer.model.encoding.owners
        ]
        self.rows = trees.rows
        self.is_weighted = explainer.training_summary.is_weighted  # The shares, but not the rows.
        self.shares = np.zeros((len(trees.rows), len(explainer.model.classes)))
        self.shares[:, member.learned] = trees.values
        # The shares are the training rows'. The chances are what the model makes of them.
        self.chances = self.shares
        if member.calibration is not None:
            self.chances = calibrated(log_scores(self.shares), member.calibration)
        if factors := explainer.model.class_factors:
            self.chances = with_prior(self.chances + 1e-300, np.array(factors))
        self.root = TreeNode(0, 0, {}, None)

    @cached_property
    def leaves(self) -> Array:
        """The leaves, with the fullest first."""
        leaves = np.flatnonzero(self._trees.is_leaf)
        return leaves[np.argsort(-self.rows[leaves], kind="stable")]

    @cached_property
    def _parents(self) -> Array:
        parents = np.zeros(len(self.rows), int)
        questions = np.flatnonzero(~self._trees.is_leaf)
        parents[self._trees.children[questions]] = questions[:, None]
        return parents

    def node(self, place: int) -> TreeNode:
        path = []
        while place:
            path.append(place)
            place = int(self._parents[place])
        node = self.root
        for step in reversed(path):
            node = next(child for child in self.children(node) if child.place == step)
        return node

    def children(self, node: TreeNode) -> Iterator[TreeNode]:
        if self._trees.is_leaf[node.place]:
            return
        feature = int(self._features[node.place])
        source = int(self._sources[feature])
        answers = self._answers(feature, source, self._trees.thresholds[node.place])
        for child, answer in zip(self._trees.children[node.place].tolist(), answers, strict=True):
            if source in node.conditions:
                answer = node.conditions[source] & answer
            yield TreeNode(child, node.depth + 1, node.conditions | {source: answer}, answer)

    def _answers(
        self, feature: int, source: int, threshold: float
    ) -> tuple[RuleCondition, RuleCondition]:
        preprocessor, is_estimated = self._preprocessor, source in self._estimated
        anything = RuleCondition(self._inputs[source], is_estimated=is_estimated)
        count = len(preprocessor.numbers)
        if feature < count:
            value = float(preprocessor.centres[feature] + threshold * preprocessor.scales[feature])
            has_blanks = self._has_blanks[source] or feature in preprocessor.flagged
            # Unless it is estimated, a blank counts as the mean, which is 0.
            may_be_low, may_be_high = is_estimated or threshold >= 0, is_estimated or threshold < 0
            return (
                replace(anything, at_most=value, may_be_blank=has_blanks and may_be_low),
                replace(anything, above=value, may_be_blank=has_blanks and may_be_high),
            )
        if feature < count + len(preprocessor.flagged):
            return anything, replace(anything, may_be_blank=True, may_be_filled=False)
        ranks = preprocessor.ranks[feature - count - len(preprocessor.flagged)].astype(np.float32)
        return (
            replace(anything, slots=frozenset(np.flatnonzero(ranks <= threshold).tolist())),
            replace(anything, slots=frozenset(np.flatnonzero(ranks > threshold).tolist())),
        )
