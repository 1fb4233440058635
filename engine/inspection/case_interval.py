"""How sure a plain logistic regression is of one case's chance."""

import numpy as np

from engine.common.arrays import Array
from engine.inspection.explainer import Explainer
from engine.stats.sample import FEWEST_GROUPS


def chance_interval(explainer: Explainer, raw: Array, code: int) -> tuple[float, float] | None:
    """Return the 95% Wald interval on the log-odds, whose variance is x'Vx, as chances.

    There is none for a calibrated model or for many classes. Nor is there for a case with a blank,
    since the covariance knows nothing of what the blank may be.
    """
    model, inference = explainer.model, explainer.training_summary.inference
    if inference is None or len(model.classes) != 2 or model.members[0].calibration is not None:
        return None
    is_unsound = inference.blanks in ("too-many-blanks", "too-few-complete")
    if is_unsound or 0 < inference.groups < FEWEST_GROUPS or np.isnan(raw).any():
        return None
    contrast = np.r_[1, model.encoding.preprocessor.transform(raw, "scaled")[0]]
    chances = explainer.predict_proba(raw)[0]
    if inference.trouble(contrast) or not chances.all():
        return None
    log_odds = float(np.log(chances[code] / chances[1 - code]))
    ends = np.array(inference.estimate(contrast, log_odds).interval)
    low, high = np.exp(-np.logaddexp(0, -ends)).tolist()
    return low, high
