"""How often Automatic departs from plain k-fold, on clean tables and on ones that need it.

python -m tests.benchmarks.automatic [TRIALS]
"""

import sys
from collections import Counter

from engine.validation.plan import AUTOMATIC
from tests import tables
from tests.support import reviewed

CLEAN = {
    "2 measures": lambda seed: tables.measured(seed, columns=2, signal=4),
    "6 measures and a date, 150 rows": lambda seed: tables.with_dates(tables.measured(seed, 150)),
    "6 measures and a date, rare class": lambda seed: tables.with_dates(
        tables.measured(seed, 800, shift=-3)
    ),
    "3 measures to one decimal": lambda seed: tables.measured(seed, 1000, 3, 3, places=1),
    "4 categories": tables.categories,
    "8 categories": lambda seed: tables.categories(seed, columns=8),
    "Mixed columns, an ID and a date": tables.clinic,
}
FLATTERED = {
    "Rare class tripled": tables.copied,
    "The same, with jitter": lambda seed: tables.copied(seed, jitter=0.05),
    "Texts with other references": tables.notes,
    "SMOTE": lambda seed: tables.oversampled(tables.measured(seed, signal=0, shift=-2), seed),
    "Repeated visits": tables.visits,
    "Dated visits, with no drift": tables.dated_visits,
    "The share drifts": tables.drifting,
    "A slope drifts": lambda seed: tables.drifting(seed, rate=0, slope=3),
}


def main(trials):
    for name, make in (CLEAN | FLATTERED).items():
        chosen = Counter()
        for seed in range(trials):
            checked = reviewed(make(seed), scheme=AUTOMATIC)
            chosen[checked.scheme.key + ", rows set aside" * bool(checked.problem.set_aside)] += 1
        print(f"{name}: {dict(chosen)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
