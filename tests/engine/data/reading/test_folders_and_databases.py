"""A folder of like files, and a SQLite database, wherever a file would do."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.common.errors import InputError
from engine.common.files import Guard, stamp_of
from engine.data import limits
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file, sheet_names
from tests.log_support import frame_of, orders
from tests.support import dataset_of, people

QUICK = "--classifiers logistic --workers 1"


def split_into(folder, frame, count):
    """Every other file is written the German way, with its columns turned round."""
    folder.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), count), 1):
        part, path = frame.iloc[rows], folder / f"part {number}.csv"
        if number % 2:
            part.to_csv(path, index=False)
        else:
            part.iloc[:, ::-1].to_csv(path, index=False, sep=";", decimal=",")
    return folder


def database_of(path, script="", **tables):
    with closing(sqlite3.connect(path)) as database:
        for name, frame in tables.items():
            frame.to_sql(name, database, index=False)
        database.executescript(script)
    return path


@pytest.mark.parametrize("count", [1, 12, 40])
def test_a_folder_is_its_files_end_to_end(tmp_path, count):
    log = orders()
    folder = split_into(tmp_path / "orders", log, count)
    for name in (".hidden.csv", "~$part 1.xlsx", "Thumbs.db", "about.txt", "report.pdf"):
        (folder / name).write_text("Exported on the first of each month.")
    dataset = read_file(folder)
    pd.testing.assert_frame_equal(frame_of(dataset), frame_of(dataset_of(log)))
    raised = [note.message for note in dataset.notes if not note.quiet]
    assert raised == ["Not read from the folder: “about.txt” and “report.pdf”."]


def test_daily_files_are_read_in_the_order_of_day_and_month_that_any_shows(tmp_path):
    days = pd.date_range("2024-01-01", periods=70)
    for at, day in enumerate(days):
        (tmp_path / f"{at}.csv").write_text(f"day,size\n{day:%m/%d/%Y},1\n{day:%m/%d/%Y},2\n")
    column = read_file(tmp_path).column("day")
    assert [column.label(day) for day in column.values[::2]] == list(days.strftime("%Y-%m-%d"))


def test_a_file_that_does_not_belong_is_named(tmp_path):
    folder = split_into(tmp_path / "orders", orders(), 3)
    stray = folder / "stray.csv"
    stray.write_bytes((folder / "part 2.csv").read_bytes())
    with pytest.raises(InputError, match=r"“part 2\.csv” and “stray\.csv” hold the same rows"):
        read_file(folder)
    people().to_csv(stray, index=False)
    with pytest.raises(InputError, match=r"“stray\.csv” has other columns than “part 1\.csv”"):
        read_file(folder)
    orders(seed=1).drop(columns="channel").to_csv(stray, index=False)
    (note,) = [note for note in read_file(folder).notes if not note.quiet]
    assert "“channel”" in note.message and "“stray.csv”" in note.message


def test_a_folder_changes_with_its_data_files_and_takes_no_output_that_it_would_read(tmp_path):
    folder = split_into(tmp_path / "orders", orders(), 3)
    stamps = [stamp_of(folder)]
    for change in (
        lambda: (folder / "part 1.csv").write_text("a,b\n1,2\n"),
        lambda: (folder / "part 2.csv").rename(folder / "part 9.csv"),
        (folder / "part 3.csv").unlink,
        (folder / "work.foldwise").touch,
    ):
        change()
        stamps.append(stamp_of(folder))
    assert len(set(stamps)) == 4 and stamps[-1] == stamps[-2]
    guard = Guard((folder,))
    guard.require_safe(folder / "report.pdf", folder / "lists" / "list.csv")
    with pytest.raises(InputError, match="read as data"):
        guard.require_safe(folder / "lists" / ".." / "list.XLSX")


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_table_or_a_view_is_read_and_nothing_is_written(tmp_path, journal):
    log, script = orders(), f"PRAGMA journal_mode = {journal};"
    script += """CREATE VIEW "big ""ones"" ?" AS SELECT *, x'00ff' AS photo FROM orders
        WHERE amount > 50;"""
    path = database_of(tmp_path / "shop #1?.db", script, customers=people(20), orders=log)
    before = path.read_bytes()
    assert sheet_names(path) == ["orders", "customers", 'big "ones" ?']
    pd.testing.assert_frame_equal(frame_of(read_file(path)), frame_of(dataset_of(log)))
    view = read_file(path, ImportOptions(sheet='BIG "ones" ?'))
    assert view.column("amount").values == approx(log.amount[log.amount > 50].to_numpy())
    assert path.read_bytes() == before and list(tmp_path.glob("shop*")) == [path]


def test_rows_that_another_program_has_just_written_count(tmp_path):
    path = database_of(tmp_path / "a.db", "PRAGMA journal_mode = wal;", people=people(20))
    with closing(sqlite3.connect(path)) as writer:
        before = stamp_of(path)
        writer.executescript("INSERT INTO people SELECT * FROM people;")
        assert stamp_of(path) != before and len(read_file(path)) == 40


def test_what_is_too_large_or_broken_is_refused(tmp_path, monkeypatch):
    script = """CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1
        FROM n) SELECT i FROM n; CREATE VIEW broken AS SELECT * FROM gone;"""
    path = database_of(tmp_path / "a.db", script, people=people(20))
    monkeypatch.setattr(limits, "MOST_ROWS", 100)
    for sheet, cause in (("endless", "limit"), ("broken", "no such table"), ("x", "“people”")):
        with pytest.raises(InputError, match=cause):
            read_file(path, ImportOptions(sheet=sheet))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="could not be read"):
        read_file(path)
    with pytest.raises(InputError, match="limit"):
        read_file(split_into(tmp_path / "orders", orders(), 3))


def test_the_commands_take_either_for_a_file(foldwise, tmp_path):
    log = orders(200, 460)
    log.to_csv("log.csv", index=False)
    split_into(tmp_path / "months", log, 5)
    database_of(tmp_path / "shop.sqlite", orders=log)
    foldwise(f"run months --cases customer date --ahead 60 {QUICK} --save-model m")
    chances = []
    for source in ("log.csv", "months", "shop.sqlite --sheet orders"):
        foldwise(f"predict m {source} --out o.csv")
        chances.append(pd.read_csv("o.csv").set_index("customer").probability_yes.to_dict())
    assert chances[1] == approx(chances[0]) and chances[2] == approx(chances[0])
    assert "read as data" in foldwise("predict m months --out months/list.csv", 2)
    split_into(tmp_path / "more", people(60, 1), 2)
    made = foldwise(f"run a.csv --append more --test more {QUICK} --json")
    assert (made["rows"], made["test"]["rows"]) == (300, 60)
