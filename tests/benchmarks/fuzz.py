"""Damages our own generated files at random, and feeds them to the readers and loaders.

python tests/benchmarks/fuzz.py [CASES]

Each case has 30 s and, where the system allows a cap, 4 GiB. It passes if it is refused with a
plain message, or opens and can be used. Failing files are kept in the folder that is printed.
"""

import io
import json
import random
import sys
import tempfile
import threading
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import pyreadstat

from engine.cli.output import problem_json, results_json
from engine.common.errors import Cancelled, InputError
from engine.common.table import Field, Table
from engine.data.reading.files import read_file
from engine.data.selection import Selection
from engine.data.target import guess_target
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import CRASHED, Job, Pool
from engine.prediction.predictions import predict
from engine.prediction.result import separate_test
from engine.profiling.overview import preview_table, receipt_table
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.sheets import write_table
from engine.storage.model_file import open_model
from engine.storage.project_file import open_project
from engine.validation.checked_plan import check_plan
from engine.validation.plan import Plan
from tests.support import FIXTURES

STORED = FIXTURES / "version-1"
SCRAPS = [
    *(bytes([c]) for c in b"\"',;\t\n\r\0{}%-"),
    b"1e999",
    b"Total",
    b"\xff\xfe",
    b"31/02/2024",
    b"9" * 30,
    b"",
]
ODD = [None, -1, 0, 10**12, 1e300, "", "x", [], {}, [[]], True]


class HereAndNow:
    def call(self, function, *arguments, control):
        return function(*arguments)


def try_file(path):
    """Raises only where Foldwise would have shown a fault. Says whether it was refused."""
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    try:
        if path.suffix == ".foldwise-model":
            assert open_model(path).card.summary
            scored = predict(
                open_model(path), read_file(STORED / "new.csv"), HereAndNow(), Control()
            )
            scored.ranked_list().table().texts()
            if test := separate_test([scored])[0]:
                run = test.run
                results_json(Analysis(run))
            return "opened"
        work = open_project(path) if path.suffix == ".foldwise" else None
        dataset = work.dataset if work else read_file(path)
        preview_table(dataset).texts(), receipt_table(dataset).texts()
        checked = check_plan(dataset, work.plan if work else Plan(Selection(guess_target(dataset))))
        json.dumps(problem_json(checked.problem, checked.findings), allow_nan=False)
        if work and work.run:
            selection = ResultSelection(Analysis(work.run, plan=work.plan), "tree", work.studies)
            results_json(selection.analysis)
            for exhibit in (each for each in CHART_SPECS.values() if each.applies(selection)):
                exhibit.build(selection)
    except InputError as error:
        # A reader's own bug hides behind the message for a damaged file.
        if path.suffix == ".csv" and error.__cause__:
            raise error.__cause__ from None
        return "refused"
    return "opened"


def scrambled(data, chance):
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        scrap = chance.choice([*SCRAPS, chance.randbytes(2), data[at - 40 : at]])
        data = data[:at] + scrap + data[at + chance.choice([0, 1, len(scrap), 60]) :]
    return data[: chance.choice([None] * 9 + [chance.randrange(200)])]


def with_odd_value(node, chance):
    if isinstance(node, dict | list) and node and chance.random() < 0.9:
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        node[key] = with_odd_value(node[key], chance)
        return node
    return (
        node[1:] if isinstance(node, list | str) and chance.random() < 0.5 else chance.choice(ODD)
    )


def damaged(data, chance):
    if not data.startswith(b"PK") or chance.random() < 0.1:
        return scrambled(data, chance)
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        names = old.namelist()
        chosen = chance.choice(names + [name for name in names if name.endswith(".json")] * 4)
        for name in names:
            part = old.read(name)
            if name == chosen and name.endswith(".json"):
                part = json.dumps(with_odd_value(json.loads(part), chance))
            elif name == chosen:
                part = damaged(part, chance)
            new.writestr(name, part)
    return result.getvalue()


def samples(folder):
    import pandas as pd

    frame = pd.read_csv(STORED / "new.csv")
    frame.to_parquet(folder / "a.parquet")
    pyreadstat.write_sav(frame, str(folder / "a.sav"))
    write_table(Table("t", [Field(name, list(frame[name])) for name in frame]), folder / "a.xlsx")
    head = "".join(
        f"@attribute {name} {'{No,Yes}' if name == 'left' else 'string'}\n" for name in frame
    )
    (folder / "a.arff").write_text(
        f"@relation r\n{head}@data\n{frame.to_csv(index=False, header=False)}"
    )
    models = [STORED / f"{key}.foldwise-model" for key in ("logistic", "tree")]
    return [
        *folder.iterdir(),
        *[STORED / "new.csv"] * 4,
        *[STORED / "project.foldwise"] * 3,
        *models,
    ]


if __name__ == "__main__":
    folder, tally = Path(tempfile.mkdtemp()), Counter()
    originals = samples(folder)
    with Pool(1) as pool:
        for case in range(int(sys.argv[1]) if sys.argv[1:] else 2000):
            source, control, outcomes = originals[case % len(originals)], Control(), []
            path = folder / f"{case}{source.suffix}"
            path.write_bytes(damaged(source.read_bytes(), random.Random(case)))
            clock = threading.Timer(30, control.cancel)
            clock.start()
            with suppress(Cancelled):
                pool.run([Job(try_file, (path,))], outcomes.append, control)
            clock.cancel()
            fault = outcomes[0].error if outcomes else "too slow"
            # In the product these files are opened in a worker, whose death is a refusal.
            contained = fault == CRASHED and path.suffix != ".csv"
            tally["contained" if contained else "FAULT" if fault else outcomes[0].value] += 1
            if fault and not contained:
                print(path, fault)
            else:
                path.unlink()
    print(dict(tally), folder)
    sys.exit(bool(tally["FAULT"]))
