"""Tells a category of people's names or addresses from one of places or things."""

import re

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.names import name_words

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


def holds_names(column: Column, counts: Array) -> bool:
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
