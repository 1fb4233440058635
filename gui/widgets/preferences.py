"""The user's preferences: what is remembered between starts, and how money is written."""

import os
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QSettings, QStandardPaths

from engine.prediction.profit import Money

_MOST_RECENT = 8


def home() -> Path:
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("FOLDWISE_HOME") or Path(shared, "Foldwise"))


def _settings() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: Any = None) -> Any:
    return _settings().value(key, default)


def remember(key: str, value: Any) -> None:
    _settings().setValue(key, value)


def recall_list(key: str) -> list[str]:
    value = recall(key) or []
    return [value] if isinstance(value, str) else list(value)  # Qt gives a list of one as its item.


def recent_files() -> list[Path]:
    return [Path(name) for name in recall_list("recent")]


def add_recent(path: Path) -> None:
    names = dict.fromkeys([str(path.resolve()), *recall_list("recent")])
    remember("recent", list(names)[:_MOST_RECENT])
    remember("folder", str(path.absolute().parent))


def decimal_mark() -> str:
    return QLocale().decimalPoint()


def local_money() -> Money:
    locale = QLocale()
    before, *_, after = re.split(r"\d+", locale.toCurrencyString(1))
    return Money(before, after, locale.groupSeparator(), locale.decimalPoint())
