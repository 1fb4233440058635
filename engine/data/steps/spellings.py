"""Suggests categories that are probably one, spelled in several ways."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import SequenceMatcher

_MOST_COMPARED = 400
_SHORTEST = 4
_RARER = 3
_ALIKE = 0.8
_OPPOSING = ("un", "in", "im", "ir", "il", "non", "not", "no", "ab", "a", "dis", "anti", "fe", "wo")


def suggested_merges(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each doubtful spelling to the commoner one that it probably stands for."""
    commonest = sorted(filter(None, counts), key=lambda name: -counts[name])
    merges: dict[str, str] = {}
    accepted: dict[str, str] = {}
    for name in commonest:
        bare = _bare(name)
        meant = accepted.get(bare)
        if meant is None and len(commonest) <= _MOST_COMPARED:
            likely = (
                other
                for key, other in accepted.items()
                # Two common names that differ in a letter, as Gambia and Zambia do, stay two.
                if (len(key) != len(bare) or counts[other] >= _RARER * counts[name])
                and _is_typo(bare, key)
            )
            meant = next(likely, None)
        if meant is None:
            accepted[bare] = name
        elif len(bare) > len(_bare(meant)) and counts[meant] < _RARER * counts[name]:
            # Of two that are about as common, a letter is likelier to have been dropped.
            merges = {old: name if new == meant else new for old, new in merges.items()}
            merges[meant] = name
            accepted = {key: name if each == meant else each for key, each in accepted.items()}
            accepted[bare] = name
        else:
            merges[name] = meant
    return merges


def _bare(name: str) -> str:
    """Strip case, accents, spaces, and marks between letters. Those of A+, <5 and 1.5 stay."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    joined = re.sub(r"(?<=[^\W\d_])[-_.'’/\s]+(?=\w)|(?<=[^\W\d_])\.$", "", plain)
    return "".join(joined.split())


def _is_typo(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _SHORTEST or len(longer) - len(shorter) > 2:
        return False
    if re.sub(r"[^\W\d]", "", one) != re.sub(r"[^\W\d]", "", other):
        return False  # Stage 1 and stage 2.
    if any(longer == prefix + shorter for prefix in _OPPOSING):
        return False
    if sorted(one) == sorted(other) and sum(a != b for a, b in zip(one, other, strict=True)) == 2:
        return True
    matcher = SequenceMatcher(None, one, other)
    changes = [each for each in matcher.get_opcodes() if each[0] != "equal"]
    if len(changes) != 1 or matcher.ratio() < _ALIKE:
        return False
    _, start, end, other_start, other_end = changes[0]
    if end == len(one) and other_end == len(other) and len(one) == len(other):
        return False  # Group A and group B.
    return max(end - start, other_end - other_start) == 1
