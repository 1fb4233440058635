"""How much each row of a separate test counts: by its own weight, and by the prevalence."""

from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.data.weights import sampling_weights
from engine.stats.calibration import logit
from engine.validation.plan import Plan
from engine.validation.run import Run


@dataclass(frozen=True)
class UnweightedTest(Finding, code="weights", variant="unweighted-test"):
    fault: str = ""  # What is wrong with the column, if it is there.

    @property
    def seen(self) -> str:
        lack = "have no usable weights" if self.fault else "lack that column"
        return (
            f"The model was weighted by {words.named(self.columns)}, and these rows {lack}, so "
            "this test is unweighted."
        )

    @property
    def why(self) -> str:
        return self.fault or "If they are from a survey too, add their weights under that name."


@dataclass(frozen=True)
class PrevalenceInTest(Finding, code="prevalence"):
    class_name: str
    prevalence: float
    share: float  # Among the test's rows.
    is_weighted: bool
    class_factors: tuple[float, ...]  # That the test's chances have been corrected by.

    @property
    def seen(self) -> str:
        prevalence = f"the prevalence of {100 * self.prevalence:g}%"
        start = f"{words.percent(self.share)} of these rows are {words.quoted(self.class_name)}"
        if self.is_weighted:
            return f"{start}, much as in training, so they are weighted to {prevalence}."
        return f"{start}, so they are taken for real use, and are not weighted to {prevalence}."


def with_own_weights(
    problem: Problem, name: str, column: Column | None
) -> tuple[Problem, list[Finding]]:
    """Weight a test's rows by their `column`, where the model was weighted by one of this name."""
    if not name:
        return problem, []
    if column is None:
        return problem, [UnweightedTest(columns=(name,), severity=Severity.WARNING)]
    try:
        sampling_weights(problem.dataset, column.name, problem.rows)
    except InputError as error:  # The rows' predictions do not depend on it.
        return problem, [UnweightedTest(str(error), columns=(name,), severity=Severity.WARNING)]
    return replace(problem, selection=replace(problem.selection, weights=column.name)), []


def at_prevalence(
    run: Run, trained: Plan, class_factors: tuple[float, ...]
) -> tuple[Run, list[Finding]]:
    """Weight a test to the prevalence, if its share is nearer the training rows' in log-odds."""
    prevalence, positive = trained.prevalence, trained.positive
    if prevalence is None or positive is None or not class_factors:
        return replace(run, plan=replace(run.plan, prevalence=None)), []
    code = run.problem.classes.index(positive)
    share = float(run.problem.sample.class_shares[code])
    own, real, learned = logit(np.array([share, prevalence, prevalence / class_factors[code]]))
    is_weighted = bool(0 < share < 1 and abs(own - learned) < abs(own - real))
    plan = replace(run.plan, prevalence=prevalence if is_weighted else None)
    figures = positive, prevalence, share, is_weighted, class_factors
    return replace(run, plan=plan), [PrevalenceInTest(*figures, severity=Severity.NOTE)]


def corrected_as(run: Run, validated: Run) -> Run:
    """Return a test's run with its chances at the prevalence that the validated run now has."""
    said = next((each for each in run.findings if isinstance(each, PrevalenceInTest)), None)
    factors = () if validated.class_factors is None else tuple(validated.class_factors.tolist())
    before = said.class_factors if said else ()
    if factors == before and (not said or said.class_name == validated.plan.positive):
        return run
    change = np.divide(factors or 1, before or 1)
    results = [run.results[0]]
    for result in run.results[1:]:
        assert result.predictions is not None
        if result.score:
            results.append(result)
            continue
        scaled = result.predictions * change
        results.append(replace(result, predictions=scaled / scaled.sum(axis=1, keepdims=True)))
    run, findings = at_prevalence(run, validated.plan, factors)
    others = (each for each in run.findings if each is not said)
    return replace(run, results=tuple(results), findings=(*others, *findings))
