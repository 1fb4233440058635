"""How often Refresh says to renew: `python -m tests.benchmarks.renewal [TRIALS]`."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tests.monthly_support import first_month, log_plan, members, next_month, table_plan, until


def steady_log(seed, is_changed):
    """Customers come and go at a steady pace. The change: from day 330, the web's stop at once."""
    random, n = np.random.default_rng(seed), 1500
    joined, is_web = random.uniform(-400, 480, n), random.random(n) < 0.4
    stopped = np.minimum(joined + random.exponential(300, n), 481)
    if is_changed:
        stopped = np.where(is_web, np.minimum(stopped, np.maximum(joined + 5, 330)), stopped)
    who = np.repeat(np.arange(n), random.poisson(random.gamma(2, 0.015, n) * (stopped - joined)))
    day = np.floor(random.uniform(joined[who], stopped[who]))
    columns = {
        "customer": [f"C{number}" for number in who],
        "date": (pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d"),
        "channel": np.where(is_web[who], "web", "shop"),
    }
    return pd.DataFrame(columns)[day >= 0]


def main(trials):
    changes = {"none": {}, "half a driver": {"turn": 0.5}, "a driver": {"turn": 1}}
    changes["odds doubled"] = {"shift": 0.7}
    said = {name: Counter() for name in (*changes, "log, none", "log, a channel stops")}
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for seed in range(trials):
            old = members(1000, 2 * seed)
            project = first_month(old, path, table_plan())
            for name, change in changes.items():
                frame = pd.concat([old, members(1000, 2 * seed + 1, month=2, **change)])
                said[name][next_month(project, frame).advice.ground] += 1
            for name in list(said)[-2:] if seed < trials / 2 else ():
                log = steady_log(seed, "stops" in name)
                project = first_month(until(log, 330), path, log_plan())
                said[name][next_month(project, until(log, 480)).advice.ground] += 1
    for name, grounds in said.items():
        print(f"{name}: renew {1 - grounds['as-good'] / grounds.total():.0%}", dict(grounds))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
