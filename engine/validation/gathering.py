"""Puts the folds of a run together as they arrive, and passes over those of other repeats."""

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS, PLAIN_LOGISTIC
from engine.classifiers.entry import Choice
from engine.stats.metrics import ACCURACY, AUC
from engine.validation.fitting import FoldResult
from engine.validation.fold_jobs import Arrival
from engine.validation.forecast import shape_of
from engine.validation.recalibration import (
    Recalibrated,
    are_far_off,
    recalibrate,
    starting_thresholds,
)
from engine.validation.run import FoldFacts, Result, Run


class Gathering:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._folds: dict[Choice, dict[int, tuple[FoldResult, FoldFacts]]] = {
            choice.bare: {} for choice in run.unfinished
        }

    def take(self, arrival: Arrival) -> None:
        if (folds := self._folds.get(arrival.fit)) is None:
            return
        count = len(self.run.folds)
        folds |= {at: (own, _facts(own)) for at, own in arrival.folds.items() if at < count}
        if arrival.error is None and len(folds) < count:
            return
        del self._folds[arrival.fit]
        for choice in [each for each in self.run.unfinished if each.bare == arrival.fit]:
            if arrival.error is None:
                result = self._result(choice, [folds[at] for at in range(count)])
            else:
                result = Result(choice.key, "fitted", choice, error=arrival.error)
            self.run = self.run.adding(result)

    def _result(self, choice: Choice, folds: list[tuple[FoldResult, FoldFacts]]) -> Result:
        run, sample = self.run, self.run.test_design.sample
        shape = shape_of(run.problem_of(choice), choice, int(np.median(run.folds.train_sizes)))
        settings = CLASSIFIERS[choice.classifier].values(dict(choice.settings), shape)
        if settings.get("most_columns", 0) >= shape.columns:
            del settings["most_columns"]  # It had no effect.
        held_out = Recalibrated(np.vstack([fold.held_out for fold, _ in folds]), ())
        # Plain logistic regression is left as it is, since its odds ratios must stay its own.
        is_plain = choice.classifier == PLAIN_LOGISTIC
        if not (is_plain or run.plan.calibrate):
            held_out = recalibrate(held_out.predictions, run.test_design)
        return Result(
            choice.key,
            "fitted",
            choice,
            predictions=held_out.predictions,
            facts=tuple(facts for _, facts in folds),
            settings=tuple(settings.items()),
            calibration=held_out.calibration,
            is_miscalibrated=is_plain and are_far_off(held_out.predictions, sample),
            starting_thresholds=starting_thresholds(held_out.predictions, sample),
        )


def _facts(fold: FoldResult) -> FoldFacts:
    auc = AUC.of_probabilities(fold.training_sample, fold.on_training)
    return FoldFacts(
        seconds=fold.seconds,
        train_accuracy=ACCURACY.of_probabilities(fold.training_sample, fold.on_training),
        train_auc=None if np.isnan(auc) else auc,
        tuned=fold.tuned,
        chosen=fold.chosen,
        weights=fold.weights,
    )
