"""An Analysis: a Run read with a positive class, thresholds and a score that ranks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.data.selection import ColumnSet
from engine.evaluation import comparison
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.metrics import ACCURACY, AUC, LOG_LOSS, METRICS, Metric
from engine.stats.thresholds import Threshold
from engine.validation.folds import TestDesign
from engine.validation.plan import Plan
from engine.validation.run import Result, Run

# How far behind the best a simpler classifier may be, and still be recommended.
MARGIN = 0.005
# How far behind the blend, whose score is the steadier: on the ranking score, and in log loss.
_BLEND_MARGIN, _CHANCES_MARGIN = 0.002, 0.003
NEAR = 0.01  # How far behind the recommended one a simpler model is still worth naming.


class Analysis:
    """Numbers are worked out when first asked for. Those that `earlier` has are reused."""

    def __init__(self, run: Run, earlier: "Analysis | None" = None, plan: Plan | None = None):
        """`plan` gives another positive class, thresholds and ranking than the run's own."""
        self.run = run = run.read_as(plan) if plan else run
        classes, positive = run.problem.classes, run.plan.positive
        self.positive = classes.index(positive) if positive in classes else None
        if earlier and earlier.run.plan.prevalence != run.plan.prevalence:
            earlier = None
        reusable = earlier.evaluations if earlier and earlier.positive == self.positive else {}
        self.test_design: TestDesign = run.test_design
        if earlier and reusable and earlier.run.folds is run.folds:
            self.test_design = earlier.test_design
        elif run.real_shares is not None:
            sample = self.test_design.sample.with_class_shares(run.real_shares)
            self.test_design = replace(self.test_design, sample=sample)
        thresholds = dict(run.plan.thresholds)
        self.evaluations: dict[str, Evaluation] = {
            result.key: self._evaluate(result, thresholds.get(result.key), reusable.get(result.key))
            for result in run.results
            if result.error is None
        }

    def _evaluate(
        self, result: Result, threshold: Threshold | None, earlier: Evaluation | None
    ) -> Evaluation:
        if earlier is None or earlier.result is not result:
            scored = ScoreMetrics(self.test_design, result, self.positive, self.run.class_factors)
            return Evaluation(scored, threshold)
        if earlier.requested != threshold:
            return Evaluation(earlier.scored, threshold)
        return earlier

    def name(self, each: Evaluation | Result) -> str:
        return self.run.name(each.result if isinstance(each, Evaluation) else each)

    def narrowed(self, key: str, columns: Sequence[str] = ()) -> "Analysis":
        """Return it with the inputs narrowed to that result's column set, or to these columns."""
        problem = self.run.problem_of(self.evaluations[key].result.choice)
        if 0 < len(columns) < len(problem.inputs):
            sets = (ColumnSet("", tuple(columns)),)
            problem = replace(problem, selection=replace(problem.selection, column_sets=sets))
        if problem is self.run.problem:
            return self
        return Analysis(replace(self.run, problem=problem), self)

    def complexity(self, each: Evaluation) -> tuple[int, int]:
        """Return a key that sorts the simplest first: by columns, and then by the classifier."""
        sizes = {s.name: len(s.columns) for s in self.run.plan.selection.column_sets}
        choice = each.result.choice
        n_columns = sizes.get(choice.column_set, 0) if choice else 0
        return n_columns, classifier_complexity(each)

    @property
    def baseline(self) -> Evaluation:
        return self.evaluations[BASELINE]

    @property
    def is_fitted(self) -> bool:
        return any(each.result.source == "fitted" for each in self.evaluations.values())

    @property
    def is_pooled(self) -> bool:
        """Whether the AUC is pooled over folds of one class each, which makes it read low."""
        return self.is_fitted and self.test_design.has_only_pure_folds

    @cached_property
    def metric(self) -> Metric:
        """The score that ranks: the user's, unless this run cannot give it soundly."""
        if self.is_pooled:
            return ACCURACY
        rivals = [each for each in self.evaluations.values() if not each.is_baseline]
        for metric in (METRICS[self.run.plan.ranking], AUC):
            if not rivals or not all(math.isnan(each.value(metric)) for each in rivals):
                return metric
        return ACCURACY

    @cached_property
    def ranked(self) -> list[Evaluation]:
        """All but the baseline, the best first; equal scores go to the simpler."""

        def sort_key(each: Evaluation) -> tuple[float, tuple[int, int]]:
            value = self.metric.sign * each.value(self.metric)
            shortfall = math.inf if math.isnan(value) else -round(value, 12)
            return shortfall, self.complexity(each)

        return sorted((e for e in self.evaluations.values() if not e.is_baseline), key=sort_key)

    @property
    def fitted(self) -> list[Evaluation]:
        """The classifiers that were fitted in this run, the best first."""
        return [each for each in self.ranked if each.result.source == "fitted"]

    @cached_property
    def pairwise(self) -> list[Difference]:
        return comparison.pairwise(self.ranked, self.metric, self.run.primary)

    @cached_property
    def primary(self) -> Difference | None:
        """The named comparison, the way round that it was named, if both results are here.

        One that was named after the results were seen is adjusted like any other.
        """
        keys = self.run.plan.primary
        if keys is None or keys[0] == keys[1] or not set(keys) <= {e.key for e in self.ranked}:
            return None
        first, second = (self.evaluations[key] for key in keys)
        difference = comparison.compare(first, second, self.metric)
        if self.run.is_primary_late:
            listed = next(e for e in self.pairwise if {e.first.key, e.second.key} == set(keys))
            return replace(difference, p_adjusted=listed.p_adjusted)
        return replace(difference, p_adjusted=difference.p_value, is_primary=True)

    @cached_property
    def against_baseline(self) -> list[Difference]:
        return comparison.against_baseline(self.ranked, self.baseline, self.metric)

    @cached_property
    def beat_baseline(self) -> list[Evaluation]:
        return [each.first for each in self.against_baseline if each.is_clear]

    @cached_property
    def has_signal(self) -> bool:
        """Whether anything beats the baseline on the ranking score or, failing that, on AUC."""
        if self.beat_baseline or self.metric is AUC or self.is_pooled:
            return bool(self.beat_baseline)
        by_auc = comparison.against_baseline(self.ranked, self.baseline, AUC)
        return any(each.is_clear for each in by_auc)

    @cached_property
    def tied_with_best(self) -> list[Evaluation]:
        """Those that were tested against the best, and cannot be told apart from it."""
        return [
            each.second
            for each in self.pairwise
            if each.first is self.ranked[0] and each.is_tested and not each.is_clear
        ]

    @property
    def is_testable(self) -> bool:
        """Whether there are rows and groups enough to test the best against the baseline."""
        return bool(self.ranked) and self.against_baseline[0].is_tested

    def is_within_margin(self, each: Evaluation) -> bool:
        gap = self.ranked[0].value(self.metric) - each.value(self.metric)
        return abs(gap) <= MARGIN

    @cached_property
    def recommended(self) -> Evaluation | None:
        """Of those that cannot be told apart from the best, the simplest that is near it.

        One whose chances are far off gives way. So does any that is behind the blend at all, since
        a pick among single classifiers mostly follows the luck of the folds.
        """
        if not self.is_testable or not self.beat_baseline:
            return None
        best = self.ranked[0]
        candidates = [each for each in [best, *self.tied_with_best] if each in self.beat_baseline]
        if not candidates:  # The best is then clearly ahead of something that beats the baseline.
            return best
        believable = [each for each in candidates if not each.result.is_miscalibrated]
        candidates = believable or candidates
        if blends := [each for each in candidates if is_blend(each)]:
            blend = self._simplest_within_margin(blends)
            candidates = [each for each in candidates if self._is_as_good(each, blend)]
        return self._simplest_within_margin(candidates)

    def _simplest_within_margin(self, ranked: list[Evaluation]) -> Evaluation:
        near = (each for each in ranked if self.shortfall(each, ranked[0]) <= MARGIN)
        return min(near, key=self.complexity, default=ranked[0])

    @property
    def positive_members(self) -> str:
        """The rows of the positive class, where there is one: “customers who left”."""
        assert self.positive is not None
        return self.run.wording.members(self.run.problem.classes[self.positive])

    def shortfall(self, each: Evaluation, other: Evaluation) -> float:
        """Return how far the first is behind the other, on the score that ranks."""
        return self.metric.sign * (other.value(self.metric) - each.value(self.metric))

    def _is_as_good(self, each: Evaluation, blend: Evaluation) -> bool:
        """Unless it leads on both, its log loss must be near with a standard error to spare.

        An existing score that gives no chances is judged by its ranking alone.
        """
        if each is blend or self.shortfall(each, blend) > _BLEND_MARGIN:
            return each is blend
        gap = comparison.compare(each, blend, LOG_LOSS)
        most = (gap.value + gap.interval[1]) / 2 if gap.interval else gap.value
        leads = gap.value <= 0 and self.shortfall(each, blend) <= 0
        return leads or not most > _CHANCES_MARGIN

    @cached_property
    def simpler(self) -> Evaluation | None:
        """The simplest that comes near the recommended one, and is not that one."""
        if (pick := self.recommended) is None:
            return None
        near = [
            each
            for each in self.beat_baseline
            if self.complexity(each) < self.complexity(pick)
            and self.shortfall(each, pick) <= NEAR
            and not each.result.is_miscalibrated
        ]
        return min(near, key=self.complexity, default=None)

    @cached_property
    def expected(self) -> float:
        """The score to expect of the best on new cases, allowing for its having been picked."""
        if not self.is_testable:
            return math.nan
        return comparison.best_of_many(self.ranked, self.metric)

    @property
    def best(self) -> Evaluation:
        """The one with the best score or, where nothing else has a result, the baseline."""
        return self.ranked[0] if self.ranked else self.baseline

    @property
    def leader(self) -> Evaluation:
        """The one to show first."""
        return self.recommended or self.best


def is_blend(evaluation: Evaluation) -> bool:
    return bool(evaluation.result.classifier and evaluation.result.classifier.members)


def classifier_complexity(evaluation: Evaluation) -> int:
    """Rank by the catalogue's order. An existing score, which needs no model, comes first."""
    choice = evaluation.result.choice
    return 100 * list(CLASSIFIERS).index(choice.classifier) + choice.copy if choice else 0
