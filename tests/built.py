"""Tries a built program as a user would: python tests/built.py PROGRAM [WINDOWED_PROGRAM]."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pyreadstat

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support import ROOT, people

DOCUMENTS = {
    "roc.png",
    "roc.svg",
    "roc.pdf",
    "report.pdf",
    "report.docx",
    "results.xlsx",
    "slides.pptx",
}


def command(program, *arguments):
    line = [program, *arguments, "--json"]
    done = subprocess.run(line, stdout=subprocess.PIPE, check=True, timeout=900)
    return json.loads(done.stdout)


def try_commands(program, folder):
    model, out = folder / "best.foldwise-model", folder / "out"
    flags = ("--folds", "3", "--workers", "2", "--out", out, "--save-model", model)
    flags += ("--sections", "all", "--test", folder / "données.sav")
    results = command(program, "run", folder / "données.xlsx", *flags)["results"]
    assert len(results) > 5 and all(each["auc"] > 0.6 for each in results[1:]), results
    assert {path.name for path in out.iterdir()} >= DOCUMENTS
    for name in ("données.xlsx", "données.sav", "données.parquet"):
        command(program, "predict", model, folder / name, "--out", folder / f"{name}.csv")
        assert set(pd.read_csv(folder / f"{name}.csv").prediction) == {"No", "Yes"}
    assert command(program, "explain", model)["drivers"][0]["column"] == "age"
    for name in ("model.xlsx", "model.html", "model.sql"):
        command(program, "export", model, "--out", folder / name)
        assert (folder / name).stat().st_size > 1000
    for project in (ROOT / "tests" / "fixtures").glob("*/project.foldwise"):
        assert command(program, "run", project)["results"]


def try_window(program, folder):
    """The window has read a file once it lists it as recent."""
    home = folder / "home"
    settings = home / "settings.ini"
    environment = os.environ | {"FOLDWISE_HOME": str(home)}
    with subprocess.Popen([program, folder / "données.xlsx"], env=environment) as window:
        try:
            deadline = time.monotonic() + 300
            while not (settings.exists() and b".xlsx" in settings.read_bytes()):
                assert window.poll() is None and time.monotonic() < deadline
                time.sleep(0.5)
            time.sleep(3)
            assert window.poll() is None
        finally:
            window.kill()
    assert list(home.glob("matplotlib/fontlist*.json"))
    assert not (home / "foldwise.log").exists(), (home / "foldwise.log").read_text()


def check_contents(program):
    folder = program.parents[1] if sys.platform == "darwin" else program.parent
    assert not list(folder.rglob("*readline*"))
    licences = next(folder.rglob("licences.txt")).read_text("utf-8").lower()
    libraries = ("python-bidi", "pyarrow", "matplotlib", "reportlab", "pyreadstat", "babel")
    for name in ("qt", "python", *libraries):
        assert f"\n{name} " in licences, name


def main(program, windowed=None):
    with tempfile.TemporaryDirectory(" café", ignore_cleanup_errors=True) as name:
        folder, frame = Path(name), people()
        frame.to_excel(folder / "données.xlsx", index=False)
        seen = pd.Timestamp("2024-07-15 20:30", tz="Europe/Paris")
        frame.assign(seen=seen).to_parquet(folder / "données.parquet")
        pyreadstat.write_sav(frame, str(folder / "données.sav"))
        check_contents(Path(program).resolve())
        try_commands(Path(program).resolve(), folder)
        try_window(Path(windowed or program).resolve(), folder)
    print("It runs, exports, predicts and opens its window.")


if __name__ == "__main__":
    main(*sys.argv[1:])
