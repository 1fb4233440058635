"""The ready-made choices of classifiers."""

from dataclasses import dataclass, replace

from engine.classifiers.catalogue import CLASSIFIERS, PLAIN_LOGISTIC, POINTS, SHORT
from engine.classifiers.entry import Choice
from engine.validation.plan import DEFAULT_CHOICES, Plan


@dataclass(frozen=True)
class LineUp:
    name: str
    about: str
    keys: tuple[str, ...]

    def choices(self, n_classes: int) -> tuple[Choice, ...]:
        keys = set(self.keys) - ({POINTS} if n_classes > 2 else set())
        return tuple(Choice(key) for key in CLASSIFIERS if key in keys)


LINE_UPS = (
    LineUp(
        "The usual seven",
        "From simple to flexible, for the best answer.",
        tuple(choice.classifier for choice in DEFAULT_CHOICES),
    ),
    LineUp(
        "Easy to explain",
        "Models that can be read, or added up by hand.",
        (POINTS, SHORT, "logistic", "additive"),
    ),
    LineUp(
        "For a paper",
        "Regression with odds ratios, and a points score.",
        (POINTS, PLAIN_LOGISTIC),
    ),
)


def line_up_of(plan: Plan) -> LineUp | None:
    """Return the one that the plan's classifiers are, or None if they are the user's own."""
    own = set(plan.classifiers)
    return next((e for e in LINE_UPS if own in (set(e.choices(2)), set(e.choices(3)))), None)


def with_line_up(plan: Plan, line_up: LineUp, n_classes: int) -> Plan:
    return replace(plan, classifiers=line_up.choices(n_classes))
