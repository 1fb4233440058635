"""Headers of several rows, as survey tools and Orange export them. The first row has the names."""

import re

import numpy as np

from engine.data.dataset import Kind
from engine.data.reading.cells.choices import part_name
from engine.data.reading.layout.heading import Header
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import Grid

_SEARCHED_ROWS = 6
_WIDEST = 2000
_PLAIN_ANSWERS = ("response", "open-ended response")
_ORANGE_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(("c", "continuous", "t", "time", "basket", ""), None),
    **dict.fromkeys(("d", "discrete"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
}
_ORANGE_ROLE = re.compile(r"(c|class|m|meta|i|ignore|w|weight|\S+=\S*| )*")
_NO_INPUT = frozenset({"m", "meta", "i", "ignore", "w", "weight"})


def exported_header(grid: Grid, profile: RowProfile, rows: list[int]) -> Header | None:
    columns = np.arange(min(grid.width, _WIDEST))
    for row in rows[:_SEARCHED_ROWS]:
        if row + 2 >= len(grid) or profile.filled[row] < 2:
            continue
        first, second, third = (
            [text.casefold() for text in grid.row(each, columns)] for each in range(row, row + 3)
        )
        if any(text.startswith('{"importid"') for text in third):
            return Header(row, row + 3, captions=row + 1)
        if profile.evidence(grid, row).values:
            continue
        if _is_orange(second, third) and not profile.evidence(grid, row + 1).familiar:
            return Header(row, row + 3, types=row + 1)
        if _is_survey_monkey(first, second, third) and not profile.evidence(grid, row + 1).values:
            return Header(row, row + 2, answers=row + 1)
    return None


def _is_orange(types: list[str], roles: list[str]) -> bool:
    """A discrete column's type may be the list of its values."""
    named = [text for text in types if text and text in _ORANGE_KINDS]
    listed = [text for text in types if " " in text]
    return (
        len(named) > len(listed)
        and len(named) + len(listed) == sum(map(bool, types))
        and all(map(_ORANGE_ROLE.fullmatch, roles))
    )


def _is_survey_monkey(questions: list[str], answers: list[str], case: list[str]) -> bool:
    if questions[0].replace(" ", "") == "respondentid" and not answers[0] and case[0]:
        return any(answers)
    plain = [place for place, text in enumerate(answers) if text in _PLAIN_ANSWERS]
    spanned = any(
        answer and not question for question, answer in zip(questions, answers, strict=True)
    )
    is_heading = all(questions[place] and case[place] != answers[place] for place in plain)
    return is_heading and (len(plain) > 1 or (len(plain) == 1 and spanned))


def answer_names(questions: list[str], answers: list[str]) -> list[str]:
    """A question spans the columns up to the next, and the row below names each of its parts."""
    names = []
    question = ""
    for own, answer in zip(questions, answers, strict=True):
        question = own or question
        is_part = answer and answer.casefold() not in _PLAIN_ANSWERS
        names.append(part_name(question, answer) if is_part else own)
    return names


def orange_kind(declared: str, role: str) -> Kind | None:
    if not _NO_INPUT.isdisjoint(role.casefold().split()):
        return "text"
    return _ORANGE_KINDS.get(declared.casefold(), "category")
