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
_NOT_PROSE |= {"이름", "성명", "주소", "اسم", "الاسم", "العنوان", "نام", "שם", "כתובת"}
# Scripts without capitals give no sign of a name, so these go by words.
_HANGUL = re.compile("[가-힣]")
_KOREAN_PLACE = re.compile(r"[시도군구동읍면로길]$")
_NAME_PARTS = re.compile(r"\b(عبد\w*|بن|بنت|[أا]بو|محمد|[أا]حمد|علي|حسن|حسين|فاطمة|בן|כהן|לוי)\b")
_SMALL_WORDS = re.compile(r"\b(جد[اً]+|في|من|لا|لم|غير|كان|ليس|شكر[اً]+|ممتاز\w?|جيد\w?|לא|מאוד)\b")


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
    if not spelled or len(spelled) < 0.6 * len(every):
        return False
    if np.mean([word.lower() == word.upper() for word in spelled]) > 0.5:
        return _is_caseless_prose(texts, spelled)
    if length < 2.5:
        return False
    lower = np.mean([word[0].islower() for word in spelled])
    upper = np.mean([word[0].isupper() for word in spelled])
    return bool(lower >= 0.35 or length >= (6 if upper > 0.5 else 4))


def _is_caseless_prose(texts: list[str], spelled: list[str]) -> bool:
    """Tell comments from names in such scripts as Korean, Arabic and Hebrew."""

    def share(pattern: re.Pattern[str], among: list[str]) -> float:
        return sum(bool(pattern.search(each)) for each in among) / len(among)

    length = len(spelled) / len(texts)
    if share(_HANGUL, spelled) > 0.5:  # A Korean name has two to four syllables.
        syllables = sum(map(len, spelled)) / len(texts)
        return syllables > 4 and length >= 1.5 and share(_KOREAN_PLACE, spelled) < 0.5
    if share(_SMALL_WORDS, texts) >= 0.15:
        return True
    return length >= (6 if share(_NAME_PARTS, texts) >= 0.15 else 2.5)
