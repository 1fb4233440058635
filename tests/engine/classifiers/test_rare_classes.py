"""No inner sample loses a rare class."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.training import Training, fit_model
from engine.data.dataset import Column
from engine.stats.sample import Sample


def fitted_to_rare_cases(key, seed, **settings):
    """Return a model's chances and the true ones, with about 130 cases in 40,000 rows."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(40_000, 6))
    risks = expit(-6 + 0.55 * X[:, 0] + 0.5 * X[:, 1])
    sample = Sample((random.random(len(X)) < risks).astype(np.int32), 2)
    columns = [Column(f"x{at}", "number", values) for at, values in enumerate(X.T)]
    training = Training.of(columns, np.arange(len(X)), sample, ("no", "yes"))
    model = fit_model(CLASSIFIERS[key], settings, training, seed)
    return model.of_features(training.features.take(np.arange(5000)))[:, 1], risks[:5000]


def test_a_draw_keeps_all_of_a_rare_class_and_knows_the_true_shares():
    sample = Sample(np.repeat([0, 1, 3], [49_000, 990, 10]), 4)
    rows, class_weights = draw_inner_sample(sample, 3000, 0)
    counts = sample.take(rows).class_counts
    assert counts[1] >= 500 and counts[3] == 10 and 2990 < len(set(rows)) <= 3000
    assert counts * class_weights / len(rows) == approx(sample.class_shares)
    assert draw_inner_sample(Sample(np.arange(9000) % 2, 2), 3000, 0).class_weights is None


def test_the_penalty_does_not_flatten_a_rare_classs_chances():
    fits = (fitted_to_rare_cases("logistic", seed) for seed in range(8))
    slopes = [np.polyfit(logit(chances), logit(risks), 1)[0] for chances, risks in fits]
    assert np.median(slopes) == approx(1, abs=0.15) and max(slopes) < 2.5


@pytest.mark.parametrize(
    ("key", "settings"),
    [("additive", {}), ("polynomial", {"degree": 1}), ("svm", {"most_rows": 600})],
)
def test_chances_come_back_to_the_true_share(key, settings):
    chances, risks = fitted_to_rare_cases(key, 0, **settings)
    assert chances.mean() == approx(risks.mean(), rel=0.3)
    assert np.corrcoef(logit(chances), logit(risks))[0, 1] > 0.3
