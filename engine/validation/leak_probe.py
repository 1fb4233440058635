"""When a result is nearly perfect, finds the columns behind it."""

from dataclasses import dataclass, replace

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import SettingValues
from engine.classifiers.training import Training, fit_model
from engine.common.arrays import Array, draw_rows
from engine.data.checks.finding import Finding, Severity, leave_out
from engine.data.checks.results import TooGood
from engine.model.predictors import Linear, Trees
from engine.stats.metrics import AUC
from engine.stats.splits import Split
from engine.validation.fitting import Workload
from engine.validation.run import Result, Run

NEAR_PERFECT = 0.997
_FEWEST_ROWS = 15  # Tested, of each of two classes. Fewer may be perfect by luck.
_MOST_SCORED = 20_000
_ROWS, _MOST_NAMED = 1200, 4
_ENOUGH = 0.99  # The AUC at which some columns explain the result.
_PROBES: dict[str, SettingValues] = {
    "logistic": {"regularisation": 0.1},
    "random-forest": {"trees": 15},
}


@dataclass(frozen=True)
class NearPerfect:
    result: Result
    auc: float


def near_perfect(run: Run) -> list[NearPerfect]:
    """Return the existing scores that are nearly perfect, and the best classifier if it is."""
    tested = run.test_design.sample
    if np.sort(tested.class_counts)[-2] < _FEWEST_ROWS:
        return []
    tests = draw_rows(len(tested), _MOST_SCORED)
    sample = tested.take(tests)
    scores, fitted = [], []
    for result in run.results[1:]:
        if result.predictions is None:
            continue
        values = result.predictions[tests]
        if result.score:
            auc = AUC.of_probabilities(sample, np.c_[values, values])
            scores.append(NearPerfect(result, max(auc, 1 - auc)))
        elif result.source == "fitted":
            fitted.append(NearPerfect(result, AUC.of_probabilities(sample, values)))
    best = sorted(fitted, key=lambda each: -each.auc)[:1]
    return [each for each in (*scores, *best) if each.auc >= NEAR_PERFECT]


def score_finding(found: NearPerfect) -> Finding:
    assert found.result.score
    return TooGood(found.auc, True, columns=(found.result.score.column,), severity=Severity.WARNING)


def columns_finding(work: Workload, auc: float) -> Finding:
    """In a worker, let two quick, unlike classifiers each try the columns that they use most."""
    # A draw by class says nothing of censoring, so the rows keep the weights that they have.
    work = replace(work, sample=replace(work.sample, follow_up=None))
    rows = _probe_rows(work)
    split = Split(rows, rows)  # Only where the rows cannot be parted.
    if inner := work.sample.take(rows).split(3, work.seed):
        split = Split(rows[inner[-1].train], rows[inner[-1].test])
    training = work.training(split.train)
    usage = {key: _usage(key, training) for key in _PROBES}
    enough = [_fewest_enough(work, split, key, shares) for key, shares in usage.items()]
    fewest = min(filter(None, enough), key=len, default=None)
    chosen = fewest or np.argsort(-sum(usage.values()), kind="stable")[:3].tolist()
    names = tuple(work.columns[index].name for index in chosen)
    if fewest is None:
        return TooGood(auc, False, columns=names, severity=Severity.NOTE)
    remedies = (leave_out(*names),) if len(names) < len(work.columns) else ()
    # One text holds thousands of words, and may well say all that there is to know.
    is_text = any(work.columns[index].kind == "text" for index in chosen)
    severity = Severity.ADVICE if is_text else Severity.WARNING
    return TooGood(auc, True, columns=names, remedies=remedies, severity=severity)


def _probe_rows(work: Workload) -> Array:
    """Draw equally many rows of each class, and so all of a rare one."""
    sample = work.sample
    members = [np.flatnonzero(sample.weighed(sample.y_true == c)) for c in range(sample.n_classes)]
    most = max(30, _ROWS // len(members))
    return np.sort(np.concatenate([each[draw_rows(len(each), most)] for each in members]))


def _usage(key: str, training: Training) -> Array:
    """Return each column's share of the weights, or of the trees' gain in purity."""
    (member,) = fit_model(CLASSIFIERS[key], _PROBES[key], training, 0).plain().members
    predictor = member.predictor
    owners = training.encoding.owners[training.encoding.preprocessor.sources(member.form)]
    if isinstance(predictor, Trees):
        purity = predictor.rows * (predictor.values**2).sum(axis=1)
        asks = ~predictor.is_leaf
        gains = purity[predictor.children[asks]].sum(axis=1) - purity[asks]
        used = np.bincount(owners[predictor.features[asks]], gains, owners.max() + 1)
    else:
        assert isinstance(predictor, Linear)
        spread = training.features.matrix(member.form).var(axis=0)
        used = np.sqrt(np.bincount(owners, spread * predictor.weights.var(axis=1)))
    used = np.pad(used, (0, len(training.encoding.encoders) - len(used)))
    return used / (used.sum() or 1)


def _fewest_enough(work: Workload, split: Split, key: str, usage: Array) -> list[int] | None:
    def is_enough(chosen: list[int]) -> bool:
        fold = replace(work, columns=tuple(work.columns[at] for at in chosen)).encode(*split)
        model = fit_model(CLASSIFIERS[key], _PROBES[key], fold.training, 0)
        probabilities = model.of_features(fold.test)
        return AUC.of_probabilities(work.sample.take(split.test), probabilities) >= _ENOUGH

    chosen = np.argsort(-usage, kind="stable")[:_MOST_NAMED].tolist()
    if not is_enough(chosen):
        return None
    for column in chosen[::-1]:
        rest = [each for each in chosen if each != column]
        if rest and is_enough(rest):
            chosen = rest
    return chosen
