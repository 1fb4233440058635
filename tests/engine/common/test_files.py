import os
import stat
from pathlib import Path

import pytest

from engine.common.errors import InputError
from engine.common.files import Guard, replacing

posix = pytest.mark.skipif(os.name != "posix", reason="links and permissions differ on Windows")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    Path("a.csv").write_text("old")
    return Path("a.csv")


@posix
def test_an_input_is_known_under_any_spelling_or_link(data):
    Path("soft.csv").symlink_to(data)
    Path("hard.csv").hardlink_to(data)
    Path("here").symlink_to(".")
    for name in (
        data.resolve(),
        "sub/../a.csv",
        "new/../a.csv",
        "soft.csv",
        "hard.csv",
        "here/a.csv",
    ):
        with pytest.raises(InputError, match="was made from"):
            Guard((data,)).require_safe(Path(name))
    Guard((data,)).require_safe(Path("sub/a.csv"), Path("new/a.csv"))


def test_an_input_whose_folder_is_unknown_is_known_by_its_name(data):
    with pytest.raises(InputError, match="was made from"):
        Guard(names=("a.csv",)).require_safe(data)
    Guard(names=("a.csv",)).require_safe(Path("sub/a.csv"))


@pytest.mark.parametrize(
    ("names", "message"),
    [(["sub"], "a folder"), (["a.csv/b.csv"], "not a folder"), (["b", "sub/../b"], "Two things")],
)
def test_an_output_that_cannot_be_written_is_refused(data, names, message):
    with pytest.raises(InputError, match=message):
        Guard().require_safe(*map(Path, names))


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_saving_keeps_permissions_and_links(data, mode):
    data.chmod(mode)
    link = Path("sub/link.csv")
    link.symlink_to(data.resolve())
    with replacing(link) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == mode
        draft.write_text("new")
    assert link.is_symlink() and data.read_text() == "new"
    assert stat.S_IMODE(data.stat().st_mode) == mode


def held(monkeypatch, times):
    """Replacing a file fails so many times, as when antivirus or OneDrive holds it."""
    replace, refusals = Path.replace, iter(range(times))

    def replace_unless_held(draft, path):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", replace_unless_held)
    monkeypatch.setattr("time.sleep", lambda seconds: None)


def test_a_file_that_is_held_for_a_moment_is_saved(data, monkeypatch):
    held(monkeypatch, 3)
    with replacing(data) as draft:
        draft.write_text("new")
    assert data.read_text() == "new" and set(Path().iterdir()) == {data, Path("sub")}


def test_a_file_that_stays_held_loses_neither_copy(data, monkeypatch):
    held(monkeypatch, 100)
    Path("a (2).csv").write_text("other")
    with pytest.raises(InputError, match=r"as “a \(3\).csv”"), replacing(data) as draft:
        draft.write_text("new")
    contents = {path.name: path.read_text() for path in Path().glob("*.csv")}
    assert contents == {"a.csv": "old", "a (2).csv": "other", "a (3).csv": "new"}
