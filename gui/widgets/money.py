"""Amounts of money, as the user's locale writes them."""

import re

from PySide6.QtCore import QLocale

from engine.prediction.cost_benefit import Money


def local_money() -> Money:
    locale = QLocale()
    before, *_, after = re.split(r"\d+", locale.toCurrencyString(1))
    return Money(before, after, locale.groupSeparator(), locale.decimalPoint())
