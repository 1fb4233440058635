"""Sorts findings by what they ask of the user: an answer, nothing, or only to know."""

from collections.abc import Collection, Iterable
from typing import Literal

from engine.data.checks.classes import BlankLikeClass, RowsSetAside
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.follow_up import LooksLikeFollowUp
from engine.data.checks.log_offer import LooksLikeLog
from engine.data.checks.logs import KnownAtTheTime
from engine.data.checks.repeats import Heeded, SyntheticRowsSetAside
from engine.data.checks.values import ImpossibleZeros, MissingCode
from engine.data.checks.weights import LooksLikeWeights
from engine.data.selection import Selection

Standing = Literal["question", "mended", "information"]
HEADINGS: dict[Standing, str] = {
    "question": "Needs your answer",
    "mended": "Mended for you",
    "information": "For your information",
}
# Only the user can know these. The first kinds have a remedy for every answer.
_WITH_ALL_ANSWERS = LooksLikeWeights | KnownAtTheTime
_ASKED = LooksLikeLog | LooksLikeFollowUp | MissingCode | ImpossibleZeros | BlankLikeClass
_MENDED = Heeded | SyntheticRowsSetAside | RowsSetAside


def key_of(finding: Finding) -> str:
    """Return what a Plan remembers a question by, once the user has said to leave things be."""
    return "\n".join([finding.code, *finding.columns])


def can_be_left(finding: Finding) -> bool:
    return not isinstance(finding, _WITH_ALL_ANSWERS)


def standing_of(finding: Finding, selection: Selection, answered: Collection[str]) -> Standing:
    is_insisted = bool(finding.columns) and selection.insisted.issuperset(finding.columns)
    is_doubt = finding.severity == Severity.WARNING and not is_insisted
    is_asked = is_doubt or isinstance(finding, _WITH_ALL_ANSWERS | _ASKED)
    if is_asked and finding.remedies and key_of(finding) not in answered:
        return "question"
    if (finding.leaves_out and not is_insisted) or isinstance(finding, _MENDED):
        return "mended"
    return "information"


def by_standing(
    findings: Iterable[Finding], selection: Selection, answered: Collection[str]
) -> dict[Standing, list[Finding]]:
    found: dict[Standing, list[Finding]] = {standing: [] for standing in HEADINGS}
    for finding in findings:
        found[standing_of(finding, selection, answered)].append(finding)
    return found
