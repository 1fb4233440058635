"""The forms in which a model can be shared, and why one may not suit it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import replacing
from engine.deployment.calculator import model_sheet
from engine.deployment.calculator.workbook import calculator
from engine.deployment.page import page
from engine.deployment.shared_model import SharedModel, UnsupportedModel, core_of
from engine.deployment.sql import query
from engine.prediction.screening import screened
from engine.prediction.trained_model import TrainedModel


def _require_no_rows(shared: SharedModel) -> None:
    if CLASSIFIERS[shared.card.choice.classifier].keeps_rows:
        raise UnsupportedModel("it needs its training rows, and the file would give them away")


def _require_for_calculator(shared: SharedModel) -> None:
    _require_no_rows(shared)
    members = shared.model.members
    if len(members) > 1 or not model_sheet.suits(core_of(members[0])[0]):
        raise UnsupportedModel(
            "only logistic regression, the additive model and a single tree fit in one"
        )
    shared.require_no_words()


def _require_for_query(shared: SharedModel) -> None:
    _require_no_rows(shared)
    if not all(query.suits(core_of(each)[0]) for each in shared.model.members):
        raise UnsupportedModel("only logistic regression, the additive model and trees fit in one")
    shared.require_no_words()


@dataclass(frozen=True)
class ExportFormat:
    suffix: str
    name: str
    noun: str
    purpose: str
    require: Callable[[SharedModel], None]
    content: Callable[[SharedModel], bytes]

    def suits(self, shared: SharedModel) -> bool:
        """Return whether the format can hold the model, as far as can be told without making it."""
        try:
            self.require(shared)
        except UnsupportedModel:
            return False
        return True

    def refusal(self, shared: SharedModel) -> str:
        try:
            self.require(shared)
        except UnsupportedModel as error:
            return self.refusal_for(shared, error)
        return ""

    def refusal_for(self, shared: SharedModel, error: UnsupportedModel) -> str:
        advice = error.advice or _suggest_others(shared, self)
        return f"{shared.card.name} cannot be shared as {self.noun}: {error}. {advice}"


FORMATS = (
    ExportFormat(
        ".html",
        "Web page",
        "a web page",
        "A form for one case at a time. It opens in any browser, and uses no network.",
        _require_no_rows,
        page,
    ),
    ExportFormat(
        ".xlsx",
        "Excel calculator",
        "an Excel calculator",
        "A sheet for one case at a time, with live formulas and no macros.",
        _require_for_calculator,
        calculator,
    ),
    ExportFormat(
        ".sql",
        "SQL query",
        "a SQL query",
        "One SELECT that scores a whole table, in a SQLite database.",
        _require_for_query,
        query.query,
    ),
)


def format_for(path: Path) -> ExportFormat:
    for each in FORMATS:
        if each.suffix == path.suffix.lower():
            return each
    endings = " or ".join(f"{each.suffix} for {each.noun}" for each in FORMATS)
    raise InputError(f"{words.quoted(path.name)} must end in {endings}.")


class ExportOption(NamedTuple):
    """A format, as it is offered for one model."""

    suffix: str
    name: str
    purpose: str
    refusal: str  # Why it does not suit the model, and what does. Empty if it suits.


def export_options(trained: TrainedModel) -> list[ExportOption]:
    shared = SharedModel(trained.card, trained.model)
    return [
        ExportOption(each.suffix, each.name, each.purpose, each.refusal(shared)) for each in FORMATS
    ]


def export_model(trained: TrainedModel, path: Path) -> None:
    """Write the model in the format that the path's ending names."""
    trained = screened(trained)
    shared = SharedModel(trained.card, trained.model)
    chosen = format_for(path)
    try:
        chosen.require(shared)
        content = chosen.content(shared)
    except UnsupportedModel as error:
        raise InputError(chosen.refusal_for(shared, error)) from None
    with replacing(path) as draft:
        draft.write_bytes(content)


def _suggest_others(shared: SharedModel, refused: ExportFormat) -> str:
    others = [each for each in FORMATS if each is not refused and each.suits(shared)]
    if not others:
        return (
            "The RBF network also goes by closeness, and can be shared as a web page. Logistic "
            "regression can be shared in every way."
        )
    return f"It can be shared as {' or '.join(f'{e.noun} ({e.suffix})' for e in others)}."
