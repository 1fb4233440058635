"""Times each kind of step on a generated table, and the window's longest pause in each form.

python tests/benchmarks/steps.py [ROWS]
"""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
import pandas as pd
from driving import driven_window

from engine.data.reading.files import read_file
from engine.data.steps import combining, replacing  # noqa: F401  (loaded before the clock starts)
from engine.data.steps.append import Append
from engine.data.steps.attachments import make_attachment
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.join import make_join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.sequence import apply_steps


def table(rows):
    random = np.random.default_rng(0)
    days = pd.to_timedelta(random.integers(0, 20_000, rows), "D")
    columns = {
        "id": [f"C{number:07}" for number in random.permutation(rows)],
        "age": random.integers(18, 99, rows),
        "weight": random.normal(75, 12, rows).round(4),
        "income": [f"${value:,.2f}" for value in random.gamma(2, 20_000, rows)],
        "region": random.choice(["North", "South", "East", "Nrth"], rows),
        "born": pd.Timestamp("1950-01-01") + days,
        "left": random.choice(["Yes", "No"], rows),
    }
    return pd.DataFrame(columns)


def read(frame, folder, name):
    frame.to_csv(Path(folder, name), index=False)
    return read_file(Path(folder, name))


def steps_for(source, lookup):
    formulas = (
        "LN([weight]) / ([age] / 100) ^ 2",
        'IF(AND([age] >= 65, [region] = "north"), "old", "young")',
        'DATEDIF([born], "2024-01-31", "Y")',
        "LEFT([id], 4)",
        'SUBSTITUTE([id], "C", "D")',
        '[region] & "-" & [weight]',
    )
    return [
        Rename("age", "years"),
        Blank("age", ("98",)),
        Blank("income", ("0",)),
        Blank("id", ("C0000001",)),
        Recode("region", (("Nrth", "North"),)),
        Cut("weight", (60, 90)),
        *(Formula(each, name="new") for each in formulas),
        Keep("AND([age] >= 30, [age] <= 60)"),
        Keep('[id] <> "C0000001"'),
        make_join(source, "id", make_attachment(lookup)),
        Append(make_attachment(source)),
    ]


def time_steps(source, lookup):
    for step in steps_for(source, lookup):
        start, processor = time.perf_counter(), time.process_time()
        apply_steps(source, [step])
        seconds, busy = time.perf_counter() - start, time.process_time() - processor
        print(f"{seconds:5.2f} s ({busy:.2f} s of processor)  {step.describe()}")


FORMS = (
    ("rename", "id", lambda form: form.table.type_in(0, "key")),
    ("blank", "weight", lambda form: form.others.setText("75")),
    ("recode", "region", lambda form: form.suggestion.linkActivated.emit("Merge them")),
    ("cut", "weight", lambda form: form.name.setText("band")),
    ("formula", "age", lambda form: form.formula.setPlainText("[weight] / [age]")),
    ("formula", "key", lambda form: form.formula.setPlainText("LEFT([key], 4)")),
    ("where", "age", lambda form: form.rows[0].low.setText("30")),
)


def time_forms(path):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from gui.dialogs.steps.asking import ask_step

    with driven_window() as (window, wait):
        window.files.open(path)
        wait()
        beats, pulse = [], QTimer(interval=5)
        pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
        pulse.start()
        for key, column, fill in FORMS:
            beats[:] = [time.perf_counter()]
            ask_step(window, window.session, key, [column])
            wait()
            fill(QApplication.activeModalWidget().form)
            QApplication.activeModalWidget().accept()
            wait(lambda: QApplication.activeModalWidget() is None)
            wait()
            pause = max(later - earlier for earlier, later in pairwise(beats))
            print(f"{key:8} form to checked table: longest pause {1000 * pause:4.0f} ms")


if __name__ == "__main__":
    frame = table(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    other = frame[["id", "weight", "region"]][::-1].set_axis(["id", "score", "team"], axis=1)
    with tempfile.TemporaryDirectory() as folder:
        time_steps(read(frame, folder, "people.csv"), read(other, folder, "lookup.csv"))
        del frame, other
        time_forms(Path(folder, "people.csv"))
