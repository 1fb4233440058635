import numpy as np
import pandas as pd
import pytest

from engine import workflows
from engine.classifiers.catalogue import CLASSIFIERS
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from tests.sharing_support import Trial, fitted
from tests.support import AWKWARD, FIXTURES

NAME = "a \"b\" 'c'; -- </script>"
LEVELS = [*AWKWARD, "O'Neil", 'say "hi"', "a*", "Émile", "SORT(x)", "</script><img src=x>"]
CLASSES = ["=1+1", "<i>it's</i>", "3"]
SENTENCE = "the straße was late! very good 東京 café can’t pay 12345 € ΟΔΟΣ broken"
FORMULAS = (
    "[weight] / ([height] / 100) ^ 2",
    'IF([age] >= 50, "old", "young") & "-" & LEFT(UPPER([plan]), 2)',
    'IF(OR([plan] = "BASIC.", AND([age] < 45, NOT([weight] > 70))), 1, -1) * ABS([age] - 50)',
    "IFBLANK([weight], 60) + ISBLANK([weight]) + MOD(INT([age]), 7) + ROUND([age] / 4, 1)",
    'ONEOF([plan], "plus", "pro") + ([age] <> 50) + ([age] <= [weight]) + -[age] / ([visits] - 2)',
    "MIN([age], [weight]) + MAX([age], 55) + SUM([age], 1) + AVERAGE([age], [height])",
    'LEN(TRIM(SUBSTITUTE([code], "-", " "))) + VALUE(RIGHT([code], 2)) + FIND("-", [code])',
    'CONCAT(MID([code], 2, 1), CONCATENATE(LOWER([plan]), CONTAINS([code], "ab")))',
    'IFBLANK(SEARCH("B", [code]), 0) + DAYS([seen], DATE(2020, 1, [visits])) / 100',
    'DATEDIF("2019-05-17", [seen], "M") + YEAR([seen]) + MONTH([seen]) + DAY([seen])',
    'WEEKDAY([seen]) + HOUR([seen]) + ([seen] >= "2023-06-01") + ([seen] + 3 - [seen])',
    'IF([visits] > 1, [visits] & "x", LEFT([seen], 4))',
    "SQRT([age] - 40) + EXP([age] / 50) + LN([age]) + LOG10([age]) + LOG([age], 2)",
    "POWER([visits], 0.5) + ([weight] = [height] - 100)",
)


def customers(rows, seed):
    random = np.random.default_rng(seed)
    moments = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 9**6 * 2, rows), "m")
    frame = pd.DataFrame(
        {
            "age": random.normal(50, 10, rows).round(1),
            "weight": random.normal(75, 12, rows).round(),
            "height": random.normal(172, 9, rows).round(),
            "visits": random.integers(0, 5, rows),
            "plan": random.choice(["basic", "plus", "pro"], rows),
            "code": random.choice(["AB-12", "ab-07", "X-45", "QBC-30"], rows),
            "seen": moments.strftime("%Y-%m-%d %H:%M"),
            NAME: random.choice(LEVELS, rows),
            "=SUM(A1)": random.choice(["Yes", "No"], rows),
            "travel": [
                "; ".join(random.choice(["Bus", "Car", "Night train", "Foot"], size, False))
                for size in random.integers(1, 4, rows)
            ],
        }
    )
    risk = (frame["age"] - 50) / 6 + (frame["plan"] == "basic") + frame[NAME].isin(LEVELS[::2])
    risk += moments.day_of_week / 3 + random.logistic(size=rows) - 2
    # So that a blank weight is estimated from a number and a category.
    frame["weight"] += (frame["height"] - 172 + 15 * (frame["plan"] == "pro")).round()
    frame = frame.astype(str)
    frame.loc[[5, 7], "code"] = ""  # Too few to be a level.
    for name in ("age", "weight", "plan", "seen"):
        frame.loc[random.random(rows) < 0.08, name] = ""
    return frame, risk


def new_customers():
    frame = customers(12, 1)[0]
    frame.loc[0, ["plan", NAME]] = ["gold", "ab"]
    frame.loc[1, :] = ""
    frame.loc[2, ["plan", NAME, "=SUM(A1)"]] = [" PRO ", "ÉMILE", "1"]
    frame.loc[3, ["age", "weight", "visits"]] = ["900", "n/a", "2"]
    frame.loc[4, ["weight", "height"]] = ["-99", "refused"]
    return frame


def _with_steps(frame, outcome):
    frame = frame.assign(y=outcome)
    frame.loc[::9, "weight"] = "-99"
    frame.loc[::31, "height"] = "refused"
    steps = (
        Blank("weight", ("-99",)),
        Recode("height", (("refused", "170"),)),
        *(Formula(each, name=f"made {place}") for place, each in enumerate(FORMULAS)),
        Rename("plan", "tariff"),
        Recode("tariff", (("plus", "pro"), ("", "none given"))),
        Cut("age", (45.0, 55.5), "band"),
        Recode("visits", (("0", "never"), ("4", "often"))),
        Keep("[height] > 150"),
    )
    made = tuple(f"made {place}" for place in range(len(FORMULAS)))
    return fitted(
        frame, ("logistic", "tree"), selection={"steps": steps, "included": made}, target="y"
    )


def _with_text():
    random = np.random.default_rng(0)
    vocabulary = SENTENCE.split()
    notes = [" ".join(random.choice(vocabulary, 8)) for _ in range(150)]
    frame = pd.DataFrame({"note": notes, "x": random.integers(0, 9, 150).astype(str)})
    outcome = [("late" in note) + ("good" in note) for note in notes]
    saved = fitted(frame.assign(y=np.array(["a", "b", "c"])[outcome]), ("logistic",))["logistic"]
    frame.loc[:2, "note"] = ["", "Never-seen WORDS, Straße: LATE!", "?"]
    return Trial(saved, frame[:12])


@pytest.fixture(scope="session")
def trials():
    frame, risk = customers(240, 0)
    new = new_customers()
    outcome = np.where(risk > 0, "Yes", "No")
    keys = [key for key, entry in CLASSIFIERS.items() if not entry.keeps_rows]
    keys.sort(key=lambda key: key != "logistic")
    two = fitted(frame.assign(y=outcome), keys, 0.3)
    few = ("additive", "tree", "random-forest", "boosting", "naive-bayes")
    three = fitted(frame.assign(y=np.array(CLASSES)[np.digitize(risk, [-1, 1])]), few)
    # Training values lie closest to the trees' thresholds.
    cases = pd.concat([new, frame[:20]], ignore_index=True)
    found = {key: Trial(saved, cases) for key, saved in two.items()}
    found |= {f"{key} of three": Trial(saved, cases) for key, saved in three.items()}
    found |= {
        f"{key} with steps": Trial(s, cases) for key, s in _with_steps(frame, outcome).items()
    }
    narrow = fitted(
        frame.assign(y=np.digitize(risk, [-1, 1])),
        ("logistic", "tree"),
        None,
        {"most_columns": 9},
        calibrate=True,
    )
    found |= {f"{key}, calibrated": Trial(saved, cases) for key, saved in narrow.items()}
    rare = fitted(frame.assign(y=outcome), ("logistic", "tree", "blend"), prevalence=0.03)
    found |= {f"{key} at a prevalence": Trial(saved, cases) for key, saved in rare.items()}
    found["text"] = _with_text()
    old = FIXTURES / "version-1"
    rows = pd.read_csv(old / "new.csv", dtype=str, keep_default_na=False)
    for path in sorted(old.glob("*.foldwise-model")):
        saved = workflows.open_model(path)
        if not CLASSIFIERS[saved.card.choice.classifier].keeps_rows:
            found[f"old {path.stem}"] = Trial(saved, rows)
    return found
