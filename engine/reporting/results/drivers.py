"""Sentences on the columns that the selected classifier goes by."""

from collections.abc import Callable, Sequence

from engine.common import words
from engine.common.class_words import outcome
from engine.common.wording import Wording
from engine.evaluation.studies import RankedDriver, rank_drivers
from engine.inspection.drivers import Trend, partial_dependence, top_terms
from engine.inspection.explainer import Explainer
from engine.validation.studies.study import Study

_NAMED = 3
_MINOR = 0.04  # Of the strongest driver.
_LONGEST_NAME = 40
_NUMBERS: dict[Trend, str] = {
    "rises": "high {}",
    "falls": "low {}",
    "valley": "{} at either extreme",
    "peak": "middling {}",
}
_DATES: dict[Trend, str] = {"rises": "a late {}", "falls": "an early {}"}


def drivers_sentence(
    explainer: Explainer,
    ranked: Sequence[RankedDriver],
    code: int,
    wording: Wording,
    title: Callable[[str], str] = str,
) -> tuple[str, str]:
    """Return the sentence and a note on it. A set of related columns goes by its strongest."""
    places = {schema.name: place for place, schema in enumerate(explainer.columns)}
    # The folds of a short model may have chosen columns that the final one lacks.
    clear = [each for each in ranked if each.is_clear and places.keys() & each.columns][:_NAMED]
    major = (each for each in clear if each.value > _MINOR * clear[0].value)
    names = [next(name for name in each.columns if name in places) for each in major]
    if not names:
        return (
            "No single column stands out as a driver.",
            "Shuffling any one lowers the score by no more than luck could.",
        )
    phrases = [_raising(explainer, places[name], code, _short(title(name))) for name in names]
    of_class = outcome(wording, explainer.model.classes[code])
    return (
        f"The chance of {of_class} is highest with {words.listed(phrases)}.",
        "This shows what the model goes by, not what causes the outcome.",
    )


def _short(name: str) -> str:
    return words.quoted(words.clipped(name, _LONGEST_NAME))


def _raising(explainer: Explainer, place: int, code: int, name: str) -> str:
    """Describe the values of a column that give the class its highest chance."""
    schema = explainer.columns[place]
    if schema.kind == "text":
        terms = [word for word, weight in top_terms(explainer, place, code, 3) if weight > 0]
        return f"words like {words.named(terms)} in {name}" if terms else f"certain {name}"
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
    if schema.kind == "category":
        return f"{name} = {words.clipped(schema.levels[int(highest)], _LONGEST_NAME)}"
    if schema.kind == "number" and len(effect.values) == 2 and schema.places == 0:
        return f"{name} = {words.number(highest)}"
    phrases = _DATES if schema.kind == "date" else _NUMBERS
    return phrases.get(effect.shape(code), "certain values of {}").format(name)


def related_note(study: Study, title: Callable[[str], str]) -> str:
    """Name the sets of related columns, if there are any."""
    sets = [each.columns for each in rank_drivers(study, together=True) if len(each.columns) > 1]
    if not sets:
        return ""
    named = [words.listed((_short(title(name)) for name in each), 4) for each in sets[:3]]
    more = f"; and {words.counted(len(sets) - 3, 'more set')}" if len(sets) > 3 else ""
    return f"These carry much the same information: {'; '.join(named)}{more}."
