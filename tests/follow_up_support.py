import numpy as np
import pandas as pd


def cohort(rows=400, seed=0, longest=3000):
    """Status 1 is the event, 2 competes with it, and 0 is censored."""
    random = np.random.default_rng(seed)
    marker = random.normal(size=rows).round(3)
    ends = np.ceil(
        [
            random.uniform(0, longest, rows),
            random.exponential(1500 * np.exp(-marker)),
            random.exponential(6000, rows),
        ]
    )
    return pd.DataFrame(
        {
            "marker": marker,
            "age": random.integers(30, 80, rows),
            "days": ends.min(axis=0).astype(int),
            "status": ends.argmin(axis=0),
        }
    )


def aalen_johansen(frame, limit):
    free, risk = 1.0, 0.0
    for day in sorted(set(frame.days[frame.days <= limit])):
        at_risk, ended = (frame.days >= day).sum(), frame.status[frame.days == day]
        risk += free * (ended == 1).sum() / at_risk
        free *= 1 - (ended > 0).sum() / at_risk
    return risk
