"""What the selected classifier goes by: its columns ranked, and a sentence on the strongest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import defined_mean
from engine.inspection.drivers import own_importance
from engine.inspection.effects import Trend, partial_dependence, telling_words
from engine.inspection.explainer import Explainer
from engine.stats.intervals import corrected_t
from engine.validation.studies.study import Study

_NAMED = 3
_SLIGHT = 0.002  # A smaller fall of a score is no driver, however sure.
_PLAIN = 0.02  # A fall of this much in every fold is one, however the folds differ.
_MINOR = 0.04  # Of the strongest driver.
_LONGEST_NAME = 40
_NUMBERS: dict[Trend, str] = {
    "rises": "high {}",
    "falls": "low {}",
    "valley": "{} at either extreme",
    "peak": "middling {}",
}
_DATES: dict[Trend, str] = {"rises": "a late {}", "falls": "an early {}"}


@dataclass(frozen=True)
class RankedDriver:
    columns: tuple[str, ...]  # One, or several that are judged together, the strongest first.
    value: float
    low: float = math.nan
    high: float = math.nan
    least: float = math.nan  # In any one fold.

    def label(self, title: Callable[[str], str]) -> str:
        if len(self.columns) > 2:
            return f"{title(self.columns[0])} + {len(self.columns) - 1} more"
        return " + ".join(map(title, self.columns))

    @property
    def is_clear(self) -> bool:
        """Whether it is more than luck. Few folds give wide intervals, so half of one will do."""
        return self.least > _PLAIN or (self.value > _SLIGHT and not self.value + self.low < 0)


def ranking(study: Study, together: bool = False) -> list[RankedDriver]:
    """Strongest first. `together` puts each set of related columns in the place of its members."""
    singles: list[tuple[str, ...]] = [(str(name),) for name in study.points]
    falls = dict(zip(singles, study.held_out, strict=True))
    if together:
        members = {name for each in study.sets for name in each}
        falls = {names: each for names, each in falls.items() if names[0] not in members}
        alone = [each.columns[0] for each in ranking(study)]
        for names, each in zip(study.sets, study.together, strict=True):
            falls[tuple(sorted(names, key=alone.index))] = each
    found = []
    for names, each in falls.items():
        scores = np.array(each, float)
        estimate = corrected_t(scores, study.test_to_train)
        low, high = estimate.interval if estimate else (math.nan, math.nan)
        least = float(np.fmin.reduce(scores))
        found.append(RankedDriver(names, float(defined_mean(scores)), low, high, least))
    return sorted(found, key=lambda each: -np.nan_to_num(each.value, nan=-1))


def own_ranking(explainer: Explainer) -> list[RankedDriver]:
    """For a table too wide to be measured on held-out rows."""
    sizes = own_importance(explainer)
    order = np.argsort(-sizes, kind="stable")
    return [RankedDriver((explainer.columns[at].name,), float(sizes[at])) for at in order]


def drivers_sentence(
    explainer: Explainer,
    ranked: Sequence[RankedDriver],
    code: int,
    target: str,
    title: Callable[[str], str] = str,
) -> tuple[str, str]:
    """The answer, and what to know about it. A set of related columns goes by its strongest."""
    places = {known.name: place for place, known in enumerate(explainer.columns)}
    clear = [each for each in ranked if each.is_clear][:_NAMED]
    names = [each.columns[0] for each in clear if each.value > _MINOR * clear[0].value]
    if not names:
        return (
            "No single column stands out as a driver.",
            "Shuffling any one lowers the score by no more than luck could.",
        )
    phrases = [_raising(explainer, places[name], code, _short(title(name))) for name in names]
    sides = target, explainer.model.classes[code]
    outcome = " = ".join(words.clipped(each, _LONGEST_NAME) for each in sides)
    return (
        f"The chance of {outcome} is highest with {words.listed(phrases)}.",
        "This shows what the model goes by, not what causes the outcome.",
    )


def _short(name: str) -> str:
    return words.quoted(words.clipped(name, _LONGEST_NAME))


def _raising(explainer: Explainer, place: int, code: int, name: str) -> str:
    """The values of a column that give the class its highest chance."""
    known = explainer.columns[place]
    if known.kind == "text":
        telling = [word for word, weight in telling_words(explainer, place, code, 3) if weight > 0]
        return f"words like {words.named(telling)} in {name}" if telling else f"certain {name}"
    effect = partial_dependence(explainer, place)
    if effect is None:
        return f"certain values of {name}"
    blank = explainer.summaries[place].blank
    if effect.when_blank is not None:
        # Whether more of its sway comes from being filled in than from what is filled in.
        lead = effect.when_blank[code] - effect.chances[:, code].mean()
        if blank * lead**2 > effect.chances[:, code].var():
            return f"{name} left blank" if lead > 0 else f"{name} filled in"
    highest = effect.values[effect.chances[:, code].argmax()]
    if known.kind == "category":
        return f"{name} = {words.clipped(known.levels[int(highest)], _LONGEST_NAME)}"
    if known.kind == "number" and len(effect.values) == 2 and known.places == 0:
        return f"{name} = {words.number(highest)}"
    phrases = _DATES if known.kind == "date" else _NUMBERS
    return phrases.get(effect.shape(code), "certain values of {}").format(name)


def related_note(study: Study, title: Callable[[str], str]) -> str:
    """Empty where no columns are related."""
    sets = [each.columns for each in ranking(study, together=True) if len(each.columns) > 1]
    if not sets:
        return ""
    named = [words.listed((_short(title(name)) for name in each), 4) for each in sets[:3]]
    more = f"; and {words.counted(len(sets) - 3, 'more set')}" if len(sets) > 3 else ""
    return f"These carry much the same information: {'; '.join(named)}{more}."
