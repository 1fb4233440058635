"""What the Explain page's tabs are about, or why there is nothing yet."""

from dataclasses import dataclass, replace

from engine.evaluation.studies import RankedDriver, rank_drivers
from engine.inspection.explainer import Explainer
from engine.prediction.trained_model import TrainedModel
from engine.reporting.selection import ResultSelection
from gui.pages.display import Offer
from gui.session.explaining import ExplanationController
from gui.session.running import Runner
from gui.session.state import Session


@dataclass(eq=False)
class ExplainContext:
    session: Session
    runner: Runner
    explaining: ExplanationController
    one_class: int | None = None  # Of many, the one whose chance is explained; else the commonest.

    @property
    def selection(self) -> ResultSelection | None:
        selection = self.session.results.selection
        if selection is None:
            return None
        counts = selection.analysis.run.problem.counts
        if self.one_class is None or self.one_class >= len(counts):
            return replace(selection, one_class=int(counts.argmax()))
        return replace(selection, one_class=self.one_class)

    @property
    def model(self) -> TrainedModel | None:
        return self.explaining.model

    @property
    def explainer(self) -> Explainer | None:
        return self.model.explainer if self.model else None

    @property
    def ranked(self) -> list[RankedDriver]:
        """The single columns, strongest first. Empty until that is known."""
        study = self.selection.study("importance") if self.selection else None
        return rank_drivers(study) if study else self.explaining.own_ranking

    def waiting(self) -> tuple[str, Offer | None]:
        """Return what to show in the place of anything that is not ready."""
        selection, stop = self.selection, self.explaining.stop
        if selection is None or not selection.is_fitted:
            return "This needs a classifier that was fitted here. Choose one above.", None
        if stop:
            again = "Try again" if stop.error else "Work it out"
            return stop.error or "Cancelled.", (again, self.explaining.try_again)
        if not self.explaining.is_busy:
            return "This starts when the other fitting has ended.", None
        doing = "Testing each column on held-out rows…" if self.model else "Fitting on all rows…"
        return doing, ("Cancel", self.explaining.cancel)
