"""What Windows and pipes ask of the program."""

import errno
import os
import subprocess
import sys

import pytest

from engine.commands import dispatch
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
