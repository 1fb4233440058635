"""When two spellings are the same name or no value at all, and the order of names."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\ufeff\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
# Babel has no words for yes and no.
YES_WORDS = frozenset(
    {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "sì", "sim", "tak", "ano", "áno", "da"}
    | {"igen", "kyllä", "evet", "да", "так", "ναι", "はい", "是", "예", "نعم", "כן"}
    | {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
)
NO_WORDS = frozenset(
    {"no", "n", "false", "f", "nein", "non", "não", "nao", "nee", "nej", "nei", "nie", "ne", "nu"}
    | {"nem", "ei", "hayır", "нет", "ні", "όχι", "いいえ", "否", "아니요", "لا", "לא"}
    | {"falsch", "faux", "falso", "onwaar"}
)

ERROR_CELL = "#ERROR!"
# A spreadsheet's errors, in English and then as Excel writes them in other languages.
_ERRORS = """
    #n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error!
    #nv #wert! #bezug! #zahl! #überlauf! #valeur! #nom? #nombre! #nul!
    #n/d #¡div/0! #¡valor! #¡ref! #¿nombre? #¡num! #valor! #nome? #núm! #valore! #rif!
    #n/b #deel/0! #delen.door.0! #waarde! #verw! #naam? #getal!
    #i/t #værdi! #verdi! #navn? #reference! #division/0! #saknas! #värdefel! #referens! #namn?
    #puuttuu! #jako/0! #arvo! #n/d! #dziel/0! #arg! #adr! #nazwa? #liczba!
    #není_k_dispozici #dělení_nulou! #hodnota! #hiányzik #érték! #yok #değer!
    #н/д #дел/0! #знач! #ссылка! #имя? #число! #δ/υ
"""
# No value, in any kind of column.
NEVER_A_VALUE = ("", "?", *_ERRORS.split(), "<na>", "\\n")
# No value among numbers, dates or yes and no; a category anywhere else (NA is North America).
_NO_NUMBER = (
    *("na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "none", "nil", "missing", "unknown"),
    *("n.d.", "n.d", "nd", "n/d", "k.a.", "-", "--", "–", "—", ".", "..", "...", "*"),
)
BLANK_WORDS = frozenset(NEVER_A_VALUE + _NO_NUMBER)


def tidy(text: str) -> str:
    """Remove invisible marks and stray spaces, and compose accents into one character."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def name_key(text: str) -> str:
    """Return a key for column names, by which 'Monthly charges' is 'monthly_charges'."""
    return label_key(text).replace("_", " ")


def label_key(text: str) -> str:
    """Return a key that ignores letter case, spacing and a closing full stop.

    By it 1, 1.0 and +1 are the same, but leading zeros make a code of their own.
    """
    key = tidy(unicodedata.normalize("NFKC", text)).casefold()
    key = key.removesuffix(".") or key
    if _PLAIN_NUMBER.fullmatch(key):
        key = key.lstrip("+")
        return key.removesuffix(".0").removesuffix(".00")
    return key


def match_label(label: str, labels: Iterable[str]) -> str | None:
    """Find `label` among `labels`, by exact spelling first."""
    labels = list(labels)
    if label in labels:
        return label
    return next((each for each in labels if label_key(each) == label_key(label)), None)


def nearest_name(name: str, names: Iterable[str]) -> str | None:
    """Return the name that a mistyped one most likely stands for."""
    by_key = {name_key(each): each for each in names}
    key = name_key(name[:200])
    close = get_close_matches(key, by_key, 1) or [each for each in by_key if key and key in each]
    return by_key[close[0]] if close else None


def split_names(text: str, is_name: Callable[[str], object]) -> list[str]:
    """Split names at commas. A name may hold commas, so the longest one that is known is taken."""
    pieces = text.split(",")
    names = []
    while pieces:
        runs = (count for count in range(len(pieces), 1, -1) if is_name(",".join(pieces[:count])))
        count = next(runs, 1)
        if name := ",".join(pieces[:count]).strip():
            names.append(name)
        del pieces[:count]
    return names


def natural_order(text: str) -> tuple[int, float, list[tuple[int, str]], str]:
    """Return a sort key: numbers by size, then words, with 'stage 2' before 'stage 10'."""
    if _PLAIN_NUMBER.fullmatch(text):
        return 0, float(text), [], text
    parts = re.split(r"([0-9]+)", text.casefold())
    return 1, 0, [(len(part) if i % 2 else 0, part) for i, part in enumerate(parts)], text


def name_words(name: str) -> list[str]:
    """Split a column's name into words: 'customerID' and 'customer_id' both give customer, id."""
    return re.findall(r"[^\W_\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def unique_names(names: Iterable[str]) -> list[str]:
    """Return the names, with ' (2)' and so on after any that is already taken."""
    taken: set[str] = set()
    copies: dict[str, int] = {}
    result = []
    for name in names:
        candidate = name
        while candidate in taken:
            copies[name] = copies.get(name, 1) + 1
            candidate = f"{name} ({copies[name]})"
        taken.add(candidate)
        result.append(candidate)
    return result
