"""What Windows and pipes ask of the program."""

import errno
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from engine.cli import dispatch
from engine.jobs.pool import Pool
from tests.support import ROOT, people


def test_piped_output_is_utf8_whatever_the_code_page(tmp_path):
    people().rename(columns={"age": "年齢 é"}).to_csv(tmp_path / "a.csv", index=False)
    done = subprocess.run(
        [sys.executable, ROOT / "main.py", "inspect", tmp_path / "a.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "年齢 é" in done.stdout.decode()


@pytest.mark.parametrize(
    ("code", "status"), [(errno.EPIPE, 0), (errno.EINVAL, 0), (errno.ENOSPC, 2)]
)
def test_a_closed_pipe_is_no_fault_but_a_full_disk_is(tmp_path, monkeypatch, code, status):
    people().to_csv(tmp_path / "a.csv", index=False)

    def fail(text):
        raise OSError(code, os.strerror(code))

    with (tmp_path / "out").open("w") as out, monkeypatch.context() as patch:
        patch.setattr(out, "write", fail)
        patch.setattr(sys, "stdout", out)
        assert dispatch.run_command(["inspect", str(tmp_path / "a.csv")]) == status


def test_no_more_workers_than_windows_can_wait_on():
    assert Pool(256).size < 63


def test_every_kind_of_cell_is_read_and_written(tmp_path):
    frame = people(60)
    pyreadstat.write_sav(frame.assign(empty=np.nan), tmp_path / "a.sav")
    nanoseconds = pd.to_timedelta(np.arange(60) * 3_600_000_000_001)
    moments = pd.Timestamp("2024-07-15 20:30", tz="Europe/Paris") + nanoseconds
    table = pa.Table.from_pandas(frame.assign(seen=moments, took=nanoseconds))
    pq.write_table(table, tmp_path / "a.parquet")
    for line in (
        "run a.sav --target left --classifiers naive-bayes --folds 2 --save-model m",
        "predict m a.parquet --out a.csv",
    ):
        command = [sys.executable, ROOT / "main.py", *line.split()]
        subprocess.run(command, cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "a.csv").seen[1] == "2024-07-15 21:30:00"


_WITHOUT = """
import importlib, pkgutil, sys
from unittest.mock import Mock

def refuse(name, *_):
    if name in sys.argv:
        raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Mock(find_spec=refuse, spec=["find_spec"]))
for package in ("engine", "gui"):
    for module in pkgutil.walk_packages([package], f"{package}."):
        importlib.import_module(module.name)
from engine.data.examples import EXAMPLES, load_example
print(*(len(load_example(each)) for each in EXAMPLES if each.loader))
"""


def test_nothing_needs_what_the_built_program_leaves_out():
    _, names = (ROOT / "resources" / "standalone" / "left-out.txt").read_text().split("\n", 1)
    command = [sys.executable, "-c", _WITHOUT, *names.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["569", "178", "1797"], done.stderr
