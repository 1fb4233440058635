"""Generated tables for automatic validation: clean ones, and ones that shuffling would flatter."""

import numpy as np
import pandas as pd


def labelled(frame, odds, random):
    return frame.assign(y=np.where(odds + random.logistic(size=len(frame)) > 0, "yes", "no"))


def measured(seed, rows=400, columns=6, signal=1.0, shift=0.0, places=4):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)).round(places)
    return labelled(pd.DataFrame(values).add_prefix("x"), signal * values[:, 0] + shift, random)


def with_dates(frame):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        np.arange(len(frame)) * 1400 // len(frame), "D"
    )
    return pd.concat([pd.Series(days.strftime("%Y-%m-%d"), name="seen"), frame], axis=1)


def categories(seed, rows=600, columns=4, levels=3):
    random = np.random.default_rng(seed)
    common = random.integers(levels, size=(rows, 1))
    codes = np.where(
        random.random((rows, columns)) < 0.3, common, random.integers(levels, size=(rows, columns))
    )
    frame = pd.DataFrame(np.array(list("abcdefghij"))[codes]).add_prefix("q")
    return labelled(frame, 3.0 * (codes[:, 0] == codes[:, 1]) - 1.5, random)


def clinic(seed, rows=500):
    """Whole and rounded numbers, a sum of two of them, a site, an ID and a date."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": random.permutation(rows), "age": random.integers(20, 90, rows)})
    frame["site"] = random.choice(["north", "south", "east", "west"], rows)
    frame["fee"] = (random.gamma(1, 80, rows) * (random.random(rows) < 0.6)).round(2)
    frame["tax"] = (0.2 * frame.fee).round(2)
    frame["bmi"] = random.normal(26, 4, rows).round(1)
    frame["sum"] = frame.fee + frame.tax
    return with_dates(labelled(frame, (frame.age - 65) / 15 + (frame.site == "north"), random))


def copied(seed, times=3, jitter=0.0, rows=500, columns=6):
    """Noise, in which every row of the rare class is there several times."""
    frame = measured(seed, rows, columns, signal=0, shift=-2.5)
    copies = pd.concat([frame[frame.y == "yes"]] * (times - 1))
    copies.iloc[:, :-1] += np.random.default_rng(seed + 1).normal(0, jitter, (len(copies), columns))
    return pd.concat([frame, copies.round(4)]).sample(frac=1, random_state=seed)


def oversampled(frame, seed, places=4, share=1.0):
    """Return the frame with SMOTE's rows at its end, up to this share of the larger class."""
    random = np.random.default_rng(seed)
    rare = frame[frame.y == "yes"].iloc[:, :-1].to_numpy(float)
    count = int(share * (len(frame) - len(rare))) - len(rare)
    squares = (rare**2).sum(axis=1)
    neighbours = np.argsort(squares - 2 * rare @ rare.T, axis=1)[:, 1:6]
    first = random.integers(len(rare), size=count)
    second = neighbours[first, random.integers(5, size=count)]
    blends = rare[first] + random.random((count, 1)) * (rare[second] - rare[first])
    made = pd.DataFrame(blends.round(places), columns=frame.columns[:-1]).assign(y="yes")
    return pd.concat([frame, made], ignore_index=True)


def notes(seed, count=80, times=4):
    """Noise: each text is there several times, with another reference."""
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("bakemotulis"), 6)) for _ in range(300)]
    texts = [" ".join(random.choice(words, 12)) for _ in range(count)] * times
    texts = [f"{text} (ref. AB-{random.integers(10**5)})" for text in texts]
    return pd.DataFrame({"note": texts, "y": np.tile(random.choice(["yes", "no"], count), times)})


def drifting(seed, rows=600, rate=3.0, slope=0.0, weekend=0.0):
    """The class's share, or its slope on `x0`, changes steadily through time."""
    frame = with_dates(measured(seed, rows, 4)).drop(columns="y")
    course = np.linspace(-0.5, 0.5, rows)
    odds = course * (rate + slope * frame.x0) + weekend * (
        pd.to_datetime(frame.seen).dt.day_of_week > 4
    )
    return labelled(frame, odds, np.random.default_rng(seed + 1))


def dated_visits(seed):
    """Each patient comes five times in ten months, and nothing changes through time."""
    frame, random = visits(seed, 100), np.random.default_rng(seed)
    days = np.repeat(random.integers(1400, size=100), 5) + random.integers(300, size=500)
    frame.insert(1, "seen", pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))
    return frame


def visits(seed, count=60, each=5):
    """Noise: each patient has one class and one age, and the other columns tell who it is."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(count), each)
    values = random.normal(size=(count, 4))[who] + 0.3 * random.normal(size=(len(who), 4))
    frame = pd.DataFrame(values.round(3)).add_prefix("x")
    frame.insert(0, "patient", [f"P{number:03}" for number in who])
    frame["age"] = random.uniform(30, 80, count).round(2)[who]
    return frame.assign(y=random.choice(["yes", "no"], count)[who])
