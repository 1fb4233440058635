"""Follows columns through steps: what each is called later, and what it was made from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from engine.data.steps.base import Step


@dataclass(frozen=True)
class AppliedStep:
    """A step's lineage in the table's own spelling, which the user's may only resemble."""

    step: Step
    reads: tuple[str, ...]

    @property
    def alters(self) -> tuple[str, ...]:
        return self.reads[: len(self.step.alters)]

    @property
    def renames(self) -> tuple[str, str] | None:
        renames = self.step.renames
        return renames and (self.reads[0], renames[1])

    @property
    def writes(self) -> tuple[str, ...]:
        return (*self.step.makes, *self.alters)


def follow_renames(
    name: str,
    steps: Sequence[Step | AppliedStep],
    backwards: bool = False,
    key: Callable[[str], str] = str,
) -> list[str]:
    """Return a column's name at the start, and then on the far side of each step.

    Going `backwards`, `name` is its name after the last step. Names are compared by `key`.
    """
    names = [name]
    for step in reversed(steps) if backwards else steps:
        if renames := step.renames:
            start, end = reversed(renames) if backwards else renames
            if key(start) == key(name):
                name = end
        names.append(name)
    return names


def final_names(names: Iterable[str], later: Sequence[AppliedStep]) -> tuple[str, ...]:
    return tuple(follow_renames(name, later)[-1] for name in names)


def parents(steps: Sequence[AppliedStep]) -> dict[str, tuple[str, ...]]:
    """Map each column that a step added to those that it read, all by their final names."""
    found: dict[str, tuple[str, ...]] = {}
    for position, applied in enumerate(steps):
        if not applied.renames:
            later = steps[position + 1 :]
            made = final_names(applied.step.makes, later)
            found |= dict.fromkeys(made, final_names(applied.reads, later))
    return found


def ancestors(steps: Sequence[AppliedStep]) -> dict[str, set[str]]:
    """Map each column that a step added to all that went into it, however indirectly."""
    found: dict[str, set[str]] = {}
    for name, sources in parents(steps).items():
        found[name] = set(sources).union(*(found.get(source, ()) for source in sources))
    return found
