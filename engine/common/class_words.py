"""Fits the user's words for a class to the places where a sentence, an axis or a cell needs it."""

from collections import Counter
from collections.abc import Sequence

from engine.common import words
from engine.common.wording import Wording

UNNAMED = Wording()
_LONGEST = 40
# English has no rule that leads from a past tense to its noun, so other verbs are quoted.
_DOING = {
    "left": "leaving", "stayed": "staying", "churned": "churning", "defaulted": "defaulting",
    "died": "dying", "survived": "surviving", "relapsed": "relapsing", "bought": "buying",
    "responded": "responding", "subscribed": "subscribing", "renewed": "renewing",
    "cancelled": "cancelling", "dropped out": "dropping out", "were readmitted": "readmission",
    "come back": "coming back", "do not come back": "not coming back",
}  # fmt: skip
# The word that follows the rows' noun in a class's name, and what stands for it in a statement.
_VERBS = {
    "who": "",
    "that": "",
    "with": "have ",
    "without": "do not have ",
    "marked": "are marked ",
}


def outcome(wording: Wording, name: str) -> str:
    """Return what follows “the chance of”: “leaving”, “diabetes”, or else “status = 1”."""
    return wording.timed(_untimed_outcome(wording, name))


def _untimed_outcome(wording: Wording, name: str) -> str:
    if not wording.is_named(name):
        value = words.clipped(name, _LONGEST)
        target = words.clipped(wording.target, _LONGEST)
        return f"{target} = {value}" if target else words.quoted(value)
    label = wording.label(name)
    first, _, rest = label.partition(" ")
    if rest and first in ("With", "Without"):
        return rest if first == "With" else f"no {rest}"
    return _DOING.get(label.lower()) or words.quoted(label)


def predicted(wording: Wording, positive: str | None) -> str:
    """Return what follows “We predicted”: the outcome where it has words, or else its column."""
    if positive is not None and wording.is_named(positive):
        return outcome(wording, positive)
    return words.quoted(wording.target)


def labels(wording: Wording, classes: Sequence[str]) -> tuple[str, ...]:
    """Return each class's label. One that two would share is followed by the class itself."""
    own = [wording.label(name) for name in classes]
    counts = Counter(own)
    return tuple(
        label if counts[label] == 1 or label == name else f"{label} ({name})"
        for label, name in zip(own, classes, strict=True)
    )


def some_members(wording: Wording, name: str, count: str, follows_noun: bool = False) -> str:
    """Return “12 customers who left” or, since the words are plural, “1 of the customers …”.

    Where the sentence has just named the rows, it is “12 who left”.
    """
    members = wording.members(name)
    if count == "1":
        return f"1 of the {members}"
    return f"{count} {_qualifier(wording, name) if follows_noun else members}"


def _qualifier(wording: Wording, name: str) -> str:
    members = wording.members(name)
    rest = members.removeprefix(f"{wording.rows} ")
    return rest if rest.partition(" ")[0] in _VERBS else members


def predicate(wording: Wording, name: str) -> str:
    """Return what follows “27% of the customers”: “left”, “have diabetes”, “are leavers”."""
    first, _, rest = (qualifier := _qualifier(wording, name)).partition(" ")
    return f"{_VERBS[first]}{rest}" if first in _VERBS else f"are {qualifier}"
