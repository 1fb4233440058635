"""What to do and what to beware of, in words for a reader who knows no statistics."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.common import words
from engine.common.class_words import some_members
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.results import WorseThanValidated
from engine.evaluation.comparison import against_baseline
from engine.evaluation.decision import findings_of
from engine.evaluation.sample_size import sample_size
from engine.prediction.profit import cases_text
from engine.reporting import statements
from engine.reporting.inputs import ReportInputs
from engine.reporting.results.caveats import MANY_TRIES
from engine.stats.metrics import AUC

_LONGEST_NAME = 30


class Note(NamedTuple):
    topic: str
    text: str


# By the code of a finding. Any other is given in its own words.
_DOUBTS = {
    "leak": "The answer may be given away by {columns}, which might not be known in time.",
    "identifier": "It learned from {columns}, which may only be a name or a serial number.",
    "existing-score": "It learned from earlier predictions, in {columns}.",
    "repeated-subjects": "It was tested on some of the same {columns} that it learned from.",
    "duplicates": "Some {rows} are copies, so it was tested on some that it had already seen.",
    "synthetic-rows": "Many of the {rows} look made up by a program, and were used to test it.",
    "date": "Outcomes change over time, by {columns}, and the test did not allow for that.",
    "too-good": "A result so near to perfect is suspect. It comes from {columns}.",
    "reversed-score": "{columns} does worse than guessing, and is probably the wrong way round.",
}
_ABOUT_THE_LIST = {
    "worse-than-validated": "It does worse on the {rows} of this list, so expect less.",
    "miscalibrated": "Its chances are off for the {rows} of this list, so the gain may be too.",
    "training-rows": "It learned from some {rows} of this list, which makes the gain look larger.",
    "drift": "The {rows} of this list differ from those it learned from, so the gain is less sure.",
}


def short_name(name: str) -> str:
    return words.quoted(words.clipped(name, _LONGEST_NAME))


def beats_guessing(inputs: ReportInputs) -> bool:
    """Whether the selected result does, on the score that ranks or else in ordering the rows."""
    analysis, chosen = inputs.analysis, inputs.selection.chosen
    if chosen.is_baseline or not analysis.has_signal:
        return False
    if chosen in analysis.beat_baseline:
        return True
    by_auc = against_baseline(analysis.ranked, analysis.baseline, AUC)
    return any(each.first is chosen and each.is_clear for each in by_auc)


def falls_in_test(inputs: ReportInputs) -> bool:
    findings = inputs.test.run.findings if inputs.test else ()
    key = inputs.selection.chosen.key
    return any(isinstance(each, WorseThanValidated) and each.key == key for each in findings)


def grave_doubts(inputs: ReportInputs) -> list[str]:
    """Return a sentence for each reason not to believe the figures."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings_of(inputs.analysis):
        if finding.severity == Severity.WARNING:
            by_code.setdefault(finding.code, []).append(finding)
    doubts = []
    for code, findings in by_code.items():
        names = dict.fromkeys(name for each in findings for name in each.columns)
        columns = words.listed((short_name(inputs.selection.title(name)) for name in names), 3)
        if code in _DOUBTS:
            doubts.append(_DOUBTS[code].format(columns=columns, rows=inputs.wording.rows))
        else:
            doubts.append(findings[0].seen_without_cells)
    if falls_in_test(inputs):
        doubts.append(f"It did clearly worse in a separate test on other {inputs.wording.rows}.")
    if inputs.selection.chosen.result.is_miscalibrated:
        doubts.append("Its chances are far from what came true, so only its order can be used.")
    return doubts


def about_the_list(inputs: ReportInputs) -> list[str]:
    """Return what qualifies the gain from a list of new rows."""
    codes = {each.code for each in inputs.new_profit.findings} if inputs.new_profit else set()
    rows = inputs.wording.rows
    return [text.format(rows=rows) for code, text in _ABOUT_THE_LIST.items() if code in codes]


def recommendation(inputs: ReportInputs) -> str:
    """Return what to do, in a sentence without its full stop."""
    analysis, rows = inputs.analysis, inputs.wording.rows
    if not analysis.ranked:
        return "Do not act yet: no model has a result"
    if not analysis.is_testable:
        return "Do not act yet: there is too little data to tell whether the predictions work"
    if not beats_guessing(inputs):
        return "Do not act on these predictions: they do not clearly beat guessing"
    if grave_doubts(inputs):
        return "Check before acting: there is a doubt about these results"
    if analysis.positive is not None:
        return _about_acting(inputs)
    share, right = statements.when_sure(inputs.selection, statements.SURE)
    if not share:
        return f"Use the model only to suggest an answer: it is sure of none of the {rows}"
    if right < statements.SURE - 0.05:
        return f"Check each answer: even when sure, it gets {words.of_hundred(right)} right"
    return f"Use the model for the {words.share(share)} of {rows} that it is sure of"


def _about_acting(inputs: ReportInputs) -> str:
    profit = inputs.profit
    plan, top = profit.chosen, inputs.wording.counted(profit.chosen.acted)
    if not profit.cost_benefit.is_priced:
        found = some_members(
            inputs.wording, profit.class_name, cases_text(plan.caught), follows_noun=True
        )
        return f"Start with the top {top}: they should include about {found}"
    amount = profit.amount(abs(plan.gain))
    if plan.gain <= 0:
        return f"Do not act on the top {top} at these amounts: it would lose about {amount}"
    if plan.gain_interval[0] <= 0:
        return f"Acting on the top {top} may gain about {amount}, but could make a loss"
    if plan.gain <= plan.at_random:
        return f"Acting on {top} should gain about {amount}, but the list adds nothing to that"
    return f"Act on the top {top}, for a gain of about {amount}"


def cautions(inputs: ReportInputs) -> Iterator[Note]:
    """Yield what to keep in mind, the weightiest first."""
    analysis, run, wording = inputs.analysis, inputs.analysis.run, inputs.wording
    yield from (Note("In doubt", each) for each in grave_doubts(inputs))
    yield from (Note("This list", each) for each in about_the_list(inputs))
    rarest = int(run.problem.counts.argmin())
    size = sample_size(analysis, inputs.selection.chosen)
    if 0 < run.problem.counts[rarest] < statements.FEW_ROWS:
        few = wording.members(run.problem.classes[rarest])
        count = run.problem.counts[rarest]
        yield Note("Little data", f"The {few} number only {count}: too few for firm figures.")
    elif size and not size.is_enough:
        yield Note("Little data", f"There are few {wording.rows} for so many columns.")
    if run.tries >= MANY_TRIES:
        text = f"{run.tries} set-ups were tried on this data, so the best may owe some to luck."
        yield Note("Many tries", text)
    if run.unfinished:
        count = len(run.unfinished)
        yield Note("Unfinished", f"The comparison was stopped with {count} of its methods to go.")
    if inputs.test:
        text = "The separate test speaks only for the place and time that its data came from."
        yield Note("One test", text)
    elif run.folds.in_time_order:
        yield Note("One source", "It has not been tested on data from another place.")
    else:
        yield Note("One source", "It has not been tested on data from another place or time.")
    if not beats_guessing(inputs):
        text = "This does not prove that nothing can be predicted, only that this data cannot yet."
        yield Note("Not proof", text)
        yield Note("Luck", "Trying more methods on the same data will in the end find a lucky one.")
        return
    if analysis.positive is not None:
        text = "It shows where to look, not whether acting helps. A small trial would show that."
        yield Note("Effect unknown", text)
    yield Note("Not causes", "It goes by patterns. Changing a column need not change the outcome.")
    text = f"As the {wording.rows} change it may do worse, so test it again on new outcomes."
    yield Note("Things change", text)
