"""What the user says about acting on a list."""

from dataclasses import dataclass, field

_USUAL_SHARE = 0.1


@dataclass(frozen=True)
class Money:
    """How an amount is written. The window takes this from the user's locale."""

    before: str = ""
    after: str = ""
    thousands: str = ","
    decimal: str = "."

    @property
    def symbol(self) -> str:
        return (self.before + self.after).strip()

    def exact(self, amount: float) -> str:
        places = 0 if round(amount, 2) == round(amount) else 2
        digits = f"{abs(amount):,.{places}f}"
        digits = digits.translate({ord(","): self.thousands, ord("."): self.decimal})
        sign = "−" if round(amount, 2) < 0 else ""
        return f"{sign}{self.before}{digits}{self.after}"

    def rough(self, amount: float) -> str:
        """Write an amount to three digits, since an estimate has no more."""
        return self.exact(float(f"{amount:.3g}"))


@dataclass(frozen=True)
class CostBenefit:
    budget: int | None = None  # How many rows can be acted on. None goes by the share.
    share: float = _USUAL_SHARE
    action_cost: float = 0.0
    case_value: float = 1.0
    value_column: str | None = None  # Takes the place of `case_value`.
    success: float = 1.0  # How often acting on a case works.
    money: Money = field(default_factory=Money, compare=False)

    @property
    def is_priced(self) -> bool:
        """Whether any amount has been given. Until then, gains are counted in cases."""
        return bool(self.action_cost or self.value_column or self.case_value != 1)

    @property
    def has_own_share(self) -> bool:
        return self.share != _USUAL_SHARE

    def acted(self, rows: int) -> int:
        wanted = max(1, round(self.share * rows)) if self.budget is None else self.budget
        return min(wanted, rows)
