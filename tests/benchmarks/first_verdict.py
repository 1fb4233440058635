"""The time from Run to the first verdict in the real window, with the default plan.

python tests/benchmarks/first_verdict.py FILE...

To time another release, copy this file into its tests/benchmarks.
"""

import sys
import time
from pathlib import Path

from driving import driven_window


def main(paths):
    with driven_window() as (window, wait):
        session = window.session
        time.sleep(5)  # The user picks a file.
        for path in paths:
            times = []
            for _ in range(3):
                session._saved = session.project  # So that opening asks nothing.
                window.files.open(path)
                wait()
                start = time.perf_counter()
                window.runner.run(anyway=True)
                wait(lambda: session.results.verdict is not None)
                times.append(time.perf_counter() - start)
                window.runner.cancel()
                wait()
                time.sleep(3)  # Cancelled workers start again.
            print(f"{path.name}: {sorted(times)[1]:.2f} s (median of 3)", flush=True)


if __name__ == "__main__":
    main([Path(each).resolve() for each in sys.argv[1:]])
