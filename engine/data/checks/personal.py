"""Columns of people's names, and filters whose own text names someone."""

import re

import numpy as np

from engine.common import words
from engine.data.dataset import Column
from engine.data.names import NO_WORDS, YES_WORDS, name_words
from engine.data.privacy import fewest_rows
from engine.data.problem import Problem
from engine.data.steps.keep import filters_in
from engine.data.steps.lineage import final_names

# A word that says "a person's name" by itself, in the languages that Foldwise is most used in.
_PERSONAL_NAMES = {
    *("surname", "surnames", "forename", "lastname", "firstname", "fullname", "familyname"),
    *("fname", "lname", "nickname", "username", "nachname", "vorname", "familienname", "prénom"),
    *("prenom", "apellido", "apellidos", "cognome", "sobrenome", "achternaam", "voornaam"),
    *("efternamn", "nazwisko", "фамилия", "имя", "фио", "姓名", "氏名", "성명", "이름"),
}
_NAME_WORDS = {"name", "names", "nom", "nombre", "nome", "naam"}
_WHOSE = {
    *("first", "last", "given", "family", "middle", "maiden", "full", "contact", "customer"),
    *("patient", "client", "employee", "student", "member", "user", "de", "famille", "completo"),
}
_FEWEST_NAMES, _FEWEST_UNLABELLED_NAMES = 8, 100
_SPELLED_AS_NAME = re.compile(r"[^\W\d_]+([ '’.,-]+[^\W\d_]+){0,3}\.?")
_ADDRESS = re.compile(r"\S+@\S+\.\S+")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def holds_names(column: Column, counts: np.ndarray) -> bool:
    """Tell a category of people's names or addresses. `counts` are the rows of each level in use.

    Without a heading to go by, names are told from towns and jobs by how many occur just once.
    """
    levels = column.levels[:: 1 + len(column.levels) // 300]
    if len(counts) < _FEWEST_NAMES:
        return False
    if np.mean([bool(_ADDRESS.fullmatch(level)) for level in levels]) > 0.5:
        return True
    parts = set(name_words(column.name))
    if parts & _PERSONAL_NAMES or (parts & _NAME_WORDS and parts <= _NAME_WORDS | _WHOSE):
        return True
    are_words = [bool(_SPELLED_AS_NAME.fullmatch(each)) and each[0].isupper() for each in levels]
    is_sparse = len(counts) >= max(_FEWEST_UNLABELLED_NAMES, 0.4 * counts.sum())
    return bool(is_sparse and np.mean(are_words) > 0.9)


def personal_filters(problem: Problem) -> tuple[int, ...]:
    """Return the positions of the filters that quote what only a few people's cells hold."""
    found = []
    for position, step in filters_in(problem.selection.steps).items():
        names = final_names(problem.outcomes[position].reads, problem.outcomes[position:])
        columns = [column for column in map(problem.dataset.find, names) if column]
        texts = {text.replace('""', '"').casefold() for text in _QUOTED.findall(step.expression)}
        texts -= YES_WORDS | NO_WORDS
        if any(_singles_out(each, texts, step.expression, problem) for each in columns):
            found.append(position)
    return tuple(found)


def _singles_out(column: Column, texts: set[str], expression: str, problem: Problem) -> bool:
    import pyarrow.compute as pc

    from engine.data.checks.identifiers import is_identifier
    from engine.data.texts import texts_of

    is_id = column.name in problem.selection.left_out and is_identifier(column, problem)
    if not column.is_coded:
        return is_id and bool(re.search(r"<>|(?<![<>])=|ONEOF", expression, re.IGNORECASE))
    cells = texts_of(column)
    for text in texts:
        holds = pc.match_substring(cells.distinct, text, ignore_case=True)
        of_distinct = holds.to_numpy(zero_copy_only=False)
        people = of_distinct.sum() if is_id else cells.spread(of_distinct, False).sum()
        if 0 < people < fewest_rows(len(problem)):
            return True
    return False


def conditions_without_people(problem: Problem) -> dict[int, str]:
    """Return each filter's condition in words, by position, for a file that others will read."""
    personal = personal_filters(problem)
    return {
        position: (
            f"a rule on {words.named(step.reads)} is met, whose values are withheld"
            if position in personal
            else step.condition_text
        )
        for position, step in filters_in(problem.selection.steps).items()
    }


def steps_without_people(problem: Problem) -> list[str]:
    """Return each step in words, with its effect, for a file that others will read."""
    texts = [outcome.describe() for outcome in problem.outcomes]
    conditions = conditions_without_people(problem)
    for position in personal_filters(problem):
        effect = problem.outcomes[position].effect
        texts[position] = f"Keep rows where {conditions[position]} ({effect})"
    return texts
