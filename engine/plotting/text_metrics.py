"""Fonts that have the user's characters, and text measured and fitted to a width."""

import logging
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import matplotlib.style
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from engine.common.files import RESOURCES
from engine.common.words import printable

BUNDLED = "DejaVu Sans"
LINE = 1.25  # The height of a line, in font sizes.

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # Few fallbacks have a bold.
matplotlib.style.use(RESOURCES / "chart.mplstyle")
_installed = {font.name for font in font_manager.fontManager.ttflist}
_preferred = [name for name in ("Arial", "Liberation Sans") if name in _installed]
matplotlib.rcParams["font.family"] = [*_preferred[:1], BUNDLED]


def bundled_font(bold: bool = False) -> str:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", name))


@cache
def _system_fonts() -> list[str]:
    """Return the installed fonts, with plain sans-serif faces first."""

    def oddness(path: str) -> tuple[int, str]:
        name = Path(path).name.lower()
        marks = ("bold", "italic", "oblique", "light", "thin", "black", "serif", "mono", "emoji")
        return sum(mark in name for mark in marks) + ("sans" not in name), name

    return sorted(font_manager.findSystemFonts(), key=oddness)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = FT2Font(path)
        return frozenset(font.get_charmap() if font.scalable else ())
    except (OSError, RuntimeError):
        return frozenset()


def fonts_with(character: str) -> Iterator[str]:
    """The bundled font comes first, so most text never waits for the system's to be listed."""
    if ord(character) in _characters(bundled_font()):
        yield bundled_font()
    yield from (path for path in _system_fonts() if ord(character) in _characters(path))


@cache
def _cover(character: str) -> bool:
    """matplotlib only falls back on fonts that are listed, so list one that has this."""
    path = next(fonts_with(character), None)
    if path and path != bundled_font():
        family = FT2Font(path).family_name
        if family not in matplotlib.rcParams["font.family"]:
            font_manager.fontManager.addfont(path)
            matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], family]
    return path is not None


def undrawable(text: str) -> str:
    """Return the characters that no font on this computer has."""
    return "".join(c for c in dict.fromkeys(text) if ord(c) > 255 and not _cover(c))


@lru_cache(maxsize=4096)
def _advance(character: str, bold: bool) -> float:
    if undrawable(character):
        return 1.2
    font = FontProperties(size=10, weight="bold" if bold and ord(character) < 0x2E80 else "normal")
    framed, frame = (
        text_to_path.get_text_width_height_descent(text, font, False)[0]
        for text in (f"|{character}|", "||")
    )
    return (framed - frame) / 10


def width_of(text: str, size: float, bold: bool = False) -> float:
    """Return the widest line's width in points, with a little to spare for rounding."""
    return 1.03 * size * max(sum(_advance(c, bold) for c in line) for line in text.split("\n"))


def measure_common_letters() -> None:
    """Done ahead, this spares the first chart a tenth of a second."""
    for bold in (False, True):
        width_of(string.ascii_letters + string.digits + " .,:%()", 1, bold)


def height_of(text: str, size: float) -> float:
    return size * LINE * (text.count("\n") + 1) if text else 0.0


def shortened(text: str, size: float, width: float, bold: bool = False) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    text = printable(text[:150] + text[150:][-150:])
    kept = len(text)
    short = text
    while kept > 1 and width_of(short, size, bold) > width:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short


def wrapped(text: str, size: float, width: float, most: int = 3, bold: bool = False) -> str:
    """Break the text at spaces, or inside a word that is too long by itself."""
    lines: list[str] = []
    rest = " ".join(printable(text).split())[:1000]
    while len(lines) < most - 1 and width_of(rest, size, bold) > width:
        end = 1
        while width_of(rest[: end + 1], size, bold) <= width:
            end += 1
        space = rest.rfind(" ", 1, end + 1)
        end = space if space > 0 else end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return "\n".join([*lines, shortened(rest, size, width, bold)])
