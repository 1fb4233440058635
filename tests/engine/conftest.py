import json

import pytest

from engine.cli import dispatch
from engine.reporting import exports
from engine.validation import recalibration
from tests.support import people


@pytest.fixture(autouse=True)
def charts_in_one_format(monkeypatch):
    """The other two take ten seconds a folder. The window's test writes them all."""
    monkeypatch.setattr(exports, "_CHART_SUFFIXES", (".svg",))


@pytest.fixture
def raw_chances(monkeypatch):
    """Leaves each classifier's chances as it gave them, however far off they are."""
    monkeypatch.setattr(recalibration, "_needed_calibration", lambda *_: None)


@pytest.fixture
def foldwise(pool, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(dispatch, "Pool", lambda *_: pool)
    monkeypatch.chdir(tmp_path)
    people().to_csv("a.csv", index=False)

    def command(line, status=0):
        assert dispatch.run_command(line.split()) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return command
