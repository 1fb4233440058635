"""An Analysis: a Run read with a positive class, thresholds and a score that ranks."""

import math
from dataclasses import replace
from functools import cached_property

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.evaluation import comparison
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.validation.design import TestDesign
from engine.validation.plan import Plan
from engine.validation.run import Result, Run

# How far behind the best a simpler classifier may be, and still be recommended.
MARGIN = 0.005


class Analysis:
    """Answers are worked out when first asked for. What `earlier` already knows is reused."""

    def __init__(self, run: Run, earlier: "Analysis | None" = None, plan: Plan | None = None):
        """`plan` gives another positive class, thresholds and ranking than the run's own."""
        self.run = run = run.read_as(plan) if plan else run
        classes, positive = run.problem.classes, run.plan.positive
        self.positive = classes.index(positive) if positive in classes else None
        known = earlier.evaluations if earlier and earlier.positive == self.positive else {}
        thresholds = dict(run.plan.thresholds)
        is_same_test = earlier is not None and earlier.run.folds is run.folds
        self.test_design: TestDesign = (
            earlier.test_design if earlier and is_same_test else run.test_design
        )
        self.evaluations: dict[str, Evaluation] = {}
        for result in run.results:
            if result.error is None:
                old, chosen = known.get(result.key), thresholds.get(result.key)
                if old is None or old.result is not result:
                    old = Evaluation(ScoreMetrics(self.test_design, result, self.positive), chosen)
                same = old.chosen == chosen
                self.evaluations[result.key] = old if same else Evaluation(old.scored, chosen)

    def name(self, each: Evaluation | Result) -> str:
        return self.run.name(each.result if isinstance(each, Evaluation) else each)

    def narrowed(self, key: str) -> "Analysis":
        """With the inputs of its problem narrowed to that result's column set, if it has one."""
        problem = self.run.problem_of(self.evaluations[key].result.choice)
        if problem is self.run.problem:
            return self
        return Analysis(replace(self.run, problem=problem), self)

    def plainness(self, each: Evaluation) -> tuple[int, int]:
        """Lower is simpler: by fewer columns, and then by the classifier."""
        sizes = {s.name: len(s.columns) for s in self.run.plan.selection.column_sets}
        choice = each.result.choice
        return sizes.get(choice.column_set, 0) if choice else 0, simplicity(each)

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

        def merit(each: Evaluation) -> tuple[float, tuple[int, int]]:
            value = self.metric.sign * each.value(self.metric)
            return math.inf if math.isnan(value) else -round(value, 12), self.plainness(each)

        return sorted((e for e in self.evaluations.values() if not e.is_baseline), key=merit)

    @cached_property
    def pairwise(self) -> list[Difference]:
        return comparison.pairwise(self.ranked, self.metric, self.run.plan.primary)

    @cached_property
    def primary(self) -> Difference | None:
        """The way round that it was named. None unless both of its results are here."""
        keys = self.run.plan.primary
        if keys is None or keys[0] == keys[1] or not set(keys) <= {e.key for e in self.ranked}:
            return None
        found = comparison.compare(
            self.evaluations[keys[0]], self.evaluations[keys[1]], self.metric
        )
        return replace(found, p_adjusted=found.p_value, is_primary=True)

    @cached_property
    def against_baseline(self) -> list[Difference]:
        return comparison.against_baseline(self.ranked, self.baseline, self.metric)

    @cached_property
    def beating(self) -> list[Evaluation]:
        return [each.first for each in self.against_baseline if each.is_clear]

    @cached_property
    def has_signal(self) -> bool:
        """Whether anything beats the baseline on the ranking score or, failing that, on AUC."""
        if self.beating or self.metric is AUC or self.is_pooled:
            return bool(self.beating)
        by_auc = comparison.against_baseline(self.ranked, self.baseline, AUC)
        return any(each.is_clear for each in by_auc)

    @cached_property
    def tied(self) -> list[Evaluation]:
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

    def is_near_best(self, each: Evaluation) -> bool:
        gap = self.ranked[0].value(self.metric) - each.value(self.metric)
        return abs(gap) <= MARGIN

    @cached_property
    def recommended(self) -> Evaluation | None:
        """The simplest that is within the margin of the best, and otherwise the best."""
        if not self.is_testable or not self.beating:
            return None
        best = self.ranked[0]
        level = [each for each in (best, *self.tied) if each in self.beating]
        near = [each for each in level if self.is_near_best(each)]
        # With none level, the best is clearly ahead of something that beats the baseline.
        return min(near, key=self.plainness) if near else (level or [best])[0]

    @cached_property
    def expected(self) -> float:
        if not self.is_testable:
            return math.nan
        return comparison.best_of_many(self.ranked, self.metric)

    @property
    def leader(self) -> Evaluation:
        """The one to show first."""
        return self.recommended or (self.ranked or [self.baseline])[0]


def simplicity(evaluation: Evaluation) -> int:
    """An existing score needs no model at all; the rest go by the catalogue's order."""
    choice = evaluation.result.choice
    return 100 * list(CLASSIFIERS).index(choice.classifier) + choice.copy if choice else 0
