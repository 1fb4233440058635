"""The invented examples: customers, an order log and a clinical cohort. They describe nobody.

Each is a list of rows, with the column names first. Every draw comes from `Random.random`, the one
method whose sequence Python promises to keep, so the tables are the same on every machine.
"""

import math
from datetime import date, timedelta
from random import Random
from statistics import NormalDist

Row = tuple[str, ...]

_FIRST_DAY = date(2024, 1, 1)
_DAYS_OF_ORDERS = 731
_USUAL_AMOUNTS = {"Groceries": 38, "Home": 55, "Clothing": 62, "Garden": 47, "Electronics": 120}


class _Dice:
    def __init__(self, seed: int) -> None:
        self.uniform = Random(seed).random

    def normal(self, mean: float = 0, deviation: float = 1) -> float:
        return NormalDist(mean, deviation).inv_cdf(self.uniform())

    def skewed(self, median: float, spread: float) -> float:
        return median * math.exp(self.normal(0, spread))

    def wait(self, mean: float) -> float:
        return -mean * math.log(1 - self.uniform())

    def count(self, mean: float) -> int:
        """Draw from a Poisson distribution."""
        events, elapsed = 0, self.wait(1)
        while elapsed < mean:
            events, elapsed = events + 1, elapsed + self.wait(1)
        return events

    def choice(self, weights: dict[str, int]) -> str:
        tickets = [name for name, weight in weights.items() for _ in range(weight)]
        return tickets[int(self.uniform() * len(tickets))]

    def yes_or_no(self, log_odds: float) -> str:
        return "Yes" if self.uniform() < 1 / (1 + math.exp(-log_odds)) else "No"

    def blanked(self, cell: str, share: float) -> str:
        return "" if self.uniform() < share else cell


def customers() -> list[Row]:
    """Risk is high at both ends of use, and a high bill matters only without a long contract."""
    dice = _Dice(1)
    rows: list[Row] = [
        (
            *("Customer ID", "Age", "Region", "Contract", "Months as customer", "Monthly value"),
            *("Hours of use", "Support calls", "Satisfaction", "Payment", "Left"),
        )
    ]
    for number in range(10_001, 12_001):
        age = 18 + int(32 * (dice.uniform() + dice.uniform()))
        region = dice.choice({"North": 3, "South": 3, "East": 2, "West": 2})
        contract = dice.choice({"Monthly": 5, "One year": 3, "Two years": 2})
        months = 1 + int(72 * dice.uniform() ** (1.6 if contract == "Monthly" else 0.9))
        value = dice.skewed(55, 0.35)
        use = dice.normal()
        calls = dice.count(1.3)
        satisfaction = min(10, max(1, round(dice.normal(7.2 - 0.4 * calls, 1.7))))
        payment = dice.choice({"Direct debit": 5, "Card": 3, "Invoice": 2})
        log_odds = (
            {"Monthly": -1.9, "One year": -2.8, "Two years": -3.5}[contract]
            + 2.0 * math.exp(-months / 9)
            + (3.4 * math.log(value / 55) if contract == "Monthly" else 0)
            + 0.75 * min(use**2, 4)
            - 0.3 * use
            + (1.3 if calls >= 3 else 0)
            - 0.3 * (satisfaction - 7)
            + (0.5 if payment == "Invoice" else 0)
            - 0.6
        )
        rows.append(
            (
                *(f"C{number}", dice.blanked(str(age), 0.02), region, contract, str(months)),
                *(f"${value:.2f}", f"{30 * math.exp(0.45 * use):.1f}", str(calls)),
                *(dice.blanked(str(satisfaction), 0.04), payment, dice.yes_or_no(log_odds)),
            )
        )
    return rows


def orders() -> list[Row]:
    """Each customer orders at a pace of their own, until a day on which they stop for good."""
    dice = _Dice(2)
    placed = []
    for number in range(20_001, 21_501):
        channel = dice.choice({"Web": 5, "App": 2, "Shop": 3})
        favourite = dice.choice(dict.fromkeys(_USUAL_AMOUNTS, 1))
        gap = dice.skewed(48 if favourite == "Groceries" else 75, 0.45)
        spending = dice.skewed(1, 0.3)
        day = dice.wait(gap) % 365 if dice.uniform() < 0.5 else dice.uniform() * _DAYS_OF_ORDERS
        last_day = min(day + dice.wait(2400 if channel == "App" else 1200), _DAYS_OF_ORDERS)
        while day < last_day:
            category = dice.choice(dict.fromkeys(_USUAL_AMOUNTS, 1) | {favourite: 6})
            amount = dice.skewed(_USUAL_AMOUNTS[category] * spending, 0.4)
            through = dice.choice({"Web": 1, "App": 1, "Shop": 1} | {channel: 8})
            when = _FIRST_DAY + timedelta(days=int(day))
            placed.append((f"C{number}", when.isoformat(), f"${amount:.2f}", category, through))
            day += 1 + dice.wait(gap)
    placed.sort(key=lambda row: row[1])
    return [("Customer ID", "Order date", "Amount", "Category", "Channel"), *placed]


def patients() -> list[Row]:
    """The outcome follows a logistic model, in which sex and body mass play no part."""
    dice = _Dice(3)
    rows: list[Row] = [
        (
            *("Patient ID", "Age", "Sex", "BMI", "Smoker", "Stage", "Tumour size (mm)"),
            *("Marker (ng/mL)", "Treatment", "Relapse"),
        )
    ]
    for number in range(1, 901):
        age = 32 + int(19 * (dice.uniform() + dice.uniform() + dice.uniform()))
        sex = dice.choice({"Female": 1, "Male": 1})
        body_mass = dice.skewed(26, 0.15)
        smoker = dice.choice({"No": 3, "Yes": 1})
        stage = dice.choice({"I": 8, "II": 7, "III": 5})
        size = round(dice.skewed({"I": 19, "II": 24, "III": 29}[stage], 0.35))
        marker = dice.skewed(6, 0.45)
        treatment = dice.choice({"Surgery": 1, "Surgery and chemotherapy": 1})
        log_odds = (
            {"I": -1.6, "II": -0.9, "III": -0.2}[stage]
            + 0.035 * (age - 60)
            + (0.6 if smoker == "Yes" else 0)
            + 0.025 * (size - 24)
            + 0.16 * (marker - 6)
            - (0 if treatment == "Surgery" else 0.7)
        )
        rows.append(
            (
                *(f"P{number:04}", str(age), sex, dice.blanked(f"{body_mass:.1f}", 0.04), smoker),
                *(stage, str(size), dice.blanked(f"{marker:.1f}", 0.03), treatment),
                dice.yes_or_no(log_odds),
            )
        )
    return rows


TABLES = {"customers": customers, "orders": orders, "patients": patients}
