"""Invented logs, in which how often someone comes says whether they will come again."""

import numpy as np
import pandas as pd


def orders(customers=150, days=400, seed=0, start="2023-01-01"):
    """Each customer joins on some day, orders at a rate of their own, and may stop for good."""
    random = np.random.default_rng(seed)
    joined = random.integers(0, days * 3 // 4, customers)
    stopped = np.minimum(joined + random.exponential(days / 1.5, customers), days - 1)
    counts = 1 + random.poisson(random.gamma(1.5, 0.015, customers) * (stopped - joined))
    who = np.repeat(np.arange(customers), counts)
    day = np.floor(random.uniform(joined[who], stopped[who])).astype(int)
    day[[0, -1]] = 0, days - 1
    frame = pd.DataFrame(
        {
            "customer": [f"C{number:05}" for number in who],
            "date": (pd.Timestamp(start) + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d"),
            "amount": random.gamma(2, 20, len(who)).round(2),
            "channel": random.choice(["web", "shop", "phone"], len(who), p=[0.5, 0.3, 0.2]),
            "region": np.array(["North", "South", "East"])[who % 3],
        }
    )
    return frame.sort_values("date", kind="stable", ignore_index=True)


def frame_of(dataset):
    """Return numbers and days as they are, and anything else as its text."""
    return pd.DataFrame(
        {
            each.name: [each.text(row) for row in range(len(dataset))]
            if each.is_coded
            else each.values
            for each in dataset.columns
        }
    )
