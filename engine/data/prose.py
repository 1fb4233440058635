"""Free text: its words, and how it is told from names and codes."""

import re
import unicodedata

import numpy as np

from engine.common.arrays import draw_rows
from engine.data.dataset import Column
from engine.data.names import name_words

# Thai, Lao, Myanmar, Khmer, kana and Chinese characters, which are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Accents and vowel signs, which are parts of words though they are no letters.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_SIGNS = "!?$€£%\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = re.compile(rf"[{_UNSPACED}{_SIGNS}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+(?:'[a-z]+)?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_LONG_NUMBER = re.compile(r"\d{3,}")
_MOST_CHARACTERS = 20_000
_MOST_SAMPLED = 300
_NOT_PROSE = {"name", "names", "surname", "address", "street", "id", "url", "path", "code"}


def words_of(text: str) -> list[str]:
    """Split a text into words, or into characters in a script without spaces.

    A long number keeps only its length. Stored models depend on this, so a change to it is a
    change of their format.
    """
    text = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).casefold().replace("’", "'")
    return _WORD.findall(_LONG_NUMBER.sub(lambda found: "0" * len(found[0]), text))


def _some_texts(column: Column) -> list[str]:
    filled = np.flatnonzero(~column.blank)
    return [column.text(row)[:500] for row in filled[draw_rows(len(filled), _MOST_SAMPLED)]]


def has_several_words(column: Column) -> bool:
    """Return whether there could be anything to learn from its words."""
    texts = _some_texts(column)
    return sum(" " in text or bool(_IS_UNSPACED.search(text)) for text in texts) > len(texts) / 2


def is_prose(column: Column) -> bool:
    """Tell sentences from names, addresses and codes, which are short and capitalised."""
    texts = _some_texts(column)
    if not texts or not _NOT_PROSE.isdisjoint(name_words(column.name)[-1:]):
        return False
    if np.mean([len(_IS_UNSPACED.findall(text)) for text in texts]) >= 6:
        return True
    every = [word for text in texts for word in text.split()]
    spelled = [word for word in every if word[0].isalpha() and not re.search(r"[\d@/]", word)]
    length = len(spelled) / len(texts)
    if length < 2.5 or len(spelled) < 0.6 * len(every):
        return False
    lower = np.mean([word[0].islower() for word in spelled])
    upper = np.mean([word[0].isupper() for word in spelled])
    return bool(lower >= 0.35 or length >= (6 if upper > 0.5 else 4))
