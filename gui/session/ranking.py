"""The ranked list on show, with what its top should hold and the reasons known so far."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.prediction.new_rows import NewRows
from engine.prediction.profit import ExpectedProfit, validated_gains
from engine.prediction.ranking import REASON_NAMES, RankedList, validated_list
from engine.prediction.result import PredictionResult
from engine.stats.gains import GainsCurve
from gui.session.predicting import PredictionController, SelectedResult
from gui.session.state import Session
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel

REASONS = len(REASON_NAMES)
_LANE = "list"
_REASONS_LANE = "reasons"
ReasonsByPosition = dict[int, tuple[str, ...]]  # Reasons, by position in the list.


@dataclass(frozen=True)
class RankingRequest:
    source: PredictionResult | SelectedResult  # New rows, or a classifier's validated ones.
    code: int | None
    value_column: str | None


@dataclass(frozen=True, eq=False)
class RankingState:
    asked: RankingRequest
    ranked_list: RankedList
    gains: GainsCurve | None
    error: str = ""  # Why there is no catch.
    reasons: ReasonsByPosition = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ListedCase:
    """A row of a list of new rows, as it is in their file."""

    row: Dataset
    matches: NewRows
    saved: TrainedModel | None  # None follows the session's selected classifier.
    name: str


@dataclass(frozen=True, eq=False)
class ReasonColumn:
    """One column of reasons, as the values of a table's Field. They fill in as they are found."""

    known: ReasonsByPosition
    positions: Array
    rank: int

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, row: int) -> str:
        found = self.known.get(int(self.positions[row]))
        return found[self.rank] if found else ""


class RankingController(QObject):
    changed = Signal()
    reasons_arrived = Signal()

    def __init__(self, session: Session, predictor: PredictionController) -> None:
        super().__init__(session)
        self._session = session
        self._predictor = predictor
        self._class: str | None = None
        self._asked: RankingRequest | None = None
        self._made: RankingState | None = None
        self._unexplained: RankedList | None = None  # Its reasons failed, or were cancelled.

    @property
    def _wanted(self) -> RankingRequest | None:
        predictor, request = self._predictor, self._predictor.request
        column = self._session.project.cost_benefit.value_column
        if request.rows is None and isinstance(request.model, SelectedResult):
            run = request.model.analysis.run
            return RankingRequest(
                request.model, self._code(run.problem.classes, run.plan.positive), column
            )
        prediction = predictor.answer.prediction if predictor.is_answered else None
        if prediction is None:
            return None
        card = prediction.predictions.card
        return RankingRequest(prediction, self._code(card.classes, card.plan.positive), column)

    def _code(self, classes: tuple[str, ...], positive: str | None) -> int | None:
        name = positive or self._class
        return classes.index(name) if name is not None and name in classes else None

    @property
    def ranked(self) -> RankingState | None:
        """The list on show, which is never that of other rows or of another model."""
        made, wanted = self._made, self._wanted
        return made if made and wanted and made.asked.source == wanted.source else None

    @property
    def profit(self) -> ExpectedProfit | None:
        ranked = self.ranked
        if ranked is None or ranked.gains is None or ranked.asked != self._wanted:
            return None
        ranked_list = ranked.ranked_list
        assert ranked_list.code is not None
        name = ranked_list.classes[ranked_list.code]
        source, cost_benefit = ranked.asked.source, self._session.project.cost_benefit
        if isinstance(source, SelectedResult):
            return ExpectedProfit(
                ranked.gains, cost_benefit, name, wording=ranked.ranked_list.wording
            )
        return ExpectedProfit(
            ranked.gains,
            cost_benefit,
            name,
            is_new=True,
            wording=ranked.ranked_list.wording,
            findings=source.findings,
            as_of=ranked_list.as_of,
        )

    @property
    def is_current(self) -> bool:
        """Whether the list on show is in the order that was last asked for."""
        return self._made is not None and self._made.asked == self._wanted

    @property
    def chosen_class(self) -> str | None:
        """The class that the user picked to rank by, where none is the positive one."""
        return self._class

    def rank_by(self, name: str | None) -> None:
        self._class = name
        self.update()

    def update(self) -> None:
        wanted, earlier = self._wanted, self._made
        if wanted == self._asked:
            return
        self._asked = wanted
        if wanted is None:
            self._made = None
            self._session.tasks.drop(_LANE, _REASONS_LANE)
        else:
            self._session.tasks.start(_LANE, Task(lambda _: _ranked(wanted, earlier), self._done))

    def _done(self, ranked: RankingState) -> None:
        if self._made is None or self._made.ranked_list is not ranked.ranked_list:
            self._session.tasks.forget(_REASONS_LANE)
        self._made = ranked
        self.changed.emit()

    @property
    def model(self) -> TrainedModel | None:
        """The one behind the list, once it is fitted."""
        return self._predictor.answer.model if self._predictor.is_answered else None

    def case_at(self, position: int) -> ListedCase | int | None:
        """Return a row of the list. One that was validated is its place in the run's dataset."""
        ranked, predictor = self.ranked, self._predictor
        if ranked is None or self.model is None:
            return None
        dataset, row = ranked.ranked_list.dataset, int(ranked.ranked_list.rows[position])
        if predictor.answer.given is None:
            return row
        name = f"Row {dataset.row_numbers[row]} of {dataset.name}"
        saved = self.model if predictor.saved else None
        return ListedCase(dataset.take(np.array([row])), predictor.answer.given, saved, name)

    def find_reasons(self, positions: Array) -> None:
        """Find the reasons of the rows in view, unless others are still on their way."""
        ranked, model, session = self.ranked, self.model, self._session
        if not (ranked and model) or ranked.ranked_list is self._unexplained:
            return
        wanted = np.array([each for each in positions.tolist() if each not in ranked.reasons], int)
        if not len(wanted) or session.tasks.busy(_REASONS_LANE):
            return

        def done(columns: list[list[str]]) -> None:
            ranked.reasons.update(zip(wanted.tolist(), zip(*columns, strict=True), strict=True))
            self.reasons_arrived.emit()

        def stopped() -> None:
            self._unexplained = ranked.ranked_list

        task = Task(
            lambda control: [
                [texts[row] for row in range(len(wanted))]
                for texts in model.reasons(
                    ranked.ranked_list, wanted, REASONS, session.io_pool, control
                )
            ],
            done,
            label="Finding the reasons…",
            stopped=stopped,
        )
        session.tasks.start(_REASONS_LANE, task)


def _listed(asked: RankingRequest) -> RankedList:
    source = asked.source
    if isinstance(source, SelectedResult):
        return validated_list(source.analysis, source.evaluation, asked.code, asked.value_column)
    return source.predictions.ranked_list(asked.code, asked.value_column)


def _ranked(asked: RankingRequest, earlier: RankingState | None) -> RankingState:
    source = asked.source
    reasons: ReasonsByPosition = {}
    if earlier and (earlier.asked.source, earlier.asked.code) == (source, asked.code):
        reasons = earlier.reasons
    try:
        ranked_list = _listed(asked)
    except InputError as error:  # The rows lack the column of values.
        return RankingState(asked, _listed(replace(asked, value_column=None)), None, str(error))
    ranked_list.ranks  # noqa: B018  (sorted here, and not on the GUI thread)
    if asked.code is None:
        return RankingState(
            asked, ranked_list, None, "Choose the class that counts as a case.", reasons
        )
    try:
        if isinstance(source, SelectedResult):
            gains = validated_gains(
                source.analysis, source.evaluation, asked.code, asked.value_column
            )
        else:
            gains = source.gains(ranked_list, asked.value_column)
    except InputError as error:
        return RankingState(asked, ranked_list, None, str(error), reasons)
    return RankingState(asked, ranked_list, gains, "", reasons)
