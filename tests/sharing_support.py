"""Models to share, new cases for them, and the outside programs that run what was shared."""

import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from engine import workflows
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common.files import Guard
from engine.data.reading.files import read_pasted
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction.trained_model import TrainedModel
from engine.stats.thresholds import Threshold
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, skip_without

SMALL = {"trees": 6, "rounds": 8, "centres": 8, "units": 4}


@dataclass(frozen=True)
class Trial:
    """A model, and new cases as the texts of a file."""

    saved: TrainedModel
    cases: pd.DataFrame

    @cached_property
    def predictions(self):
        table = self.cases.assign(**{"row number": "x"}).to_csv(index=False)
        dataset = read_pasted(table, self.saved.import_options)
        return workflows.predict(self.saved, dataset, InProcess(), Control()).predictions

    def shared(self, path):
        workflows.share(self.saved, path, Guard(), InProcess(), Control())
        return path

    def check(self, answers):
        """Each answer is a prediction and the probabilities, for the first cases."""
        expected = self.predictions
        given = np.array([probabilities for _, probabilities in answers], float)
        np.testing.assert_allclose(given, expected.probabilities[: len(given)], rtol=0, atol=1e-4)
        ordered = np.sort(given, axis=1)
        is_clear = ordered[:, -1] - ordered[:, -2] > 1e-6
        predicted = np.array(self.saved.card.classes)[expected.predicted[: len(given)]]
        assert (np.array([name for name, _ in answers]) == predicted)[is_clear].all()


def fitted(table, keys, threshold=None, settings=None, **plan):
    """Small models, by their keys. A threshold is for the first."""
    wanted = SMALL | (settings or {})
    choices = []
    for key in keys:
        own = [setting.key for setting in CLASSIFIERS[key].settings if setting.key in wanted]
        choices.append(Choice(key, tuple((name, wanted[name]) for name in own)))
    analysis = analysed(InProcess(), table, choices, scheme=Scheme("holdout"), **plan)
    if threshold:
        moved = analysis.run.plan.with_threshold(keys[0], Threshold("fixed", threshold))
        analysis = Analysis(analysis.run, analysis, moved)
    return {key: workflows.fit(analysis, key, InProcess(), Control()) for key in keys}


def typed(text):
    """As a spreadsheet or a typed table would hold it."""
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return float(text)
    return text or None


def in_sqlite(
    query, cases, convert=typed, without=("exp", "ln", "log", "pow", "sin", "cos", "floor")
):
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in cases)

    def authorise(action, _, name, *__):
        is_lacking = action == sqlite3.SQLITE_FUNCTION and name in without
        return sqlite3.SQLITE_DENY if is_lacking else sqlite3.SQLITE_OK

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE people ({names})")
        database.execute("CREATE VIEW cases AS SELECT * FROM people")
        rows = [list(map(convert, row)) for row in cases.to_numpy()]
        database.executemany(f"INSERT INTO people VALUES ({', '.join('?' * cases.shape[1])})", rows)
        database.set_authorizer(authorise)
        cursor = database.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])


def sql_answers(table, classes):
    probabilities = table[[f"probability_{name}" for name in classes]].to_numpy()
    return list(zip(table["prediction"], probabilities, strict=True))


def _program(purpose, *names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        skip_without(purpose)
    return found


_FILLING = """
function enter(page, field, text) {
  const [list, other] = field.querySelectorAll("select, input, textarea");
  const boxes = field.querySelectorAll("[type=checkbox]");
  if (boxes.length) {
    boxes.forEach((box) => (box.checked = text.split(/; */).includes(box.value)));
  } else if (list.type === "date") {
    [list.value, other.value = ""] = text.split(" ");
  } else {
    list.value = text;
    if (list.selectedIndex === -1) {
      list.selectedIndex = list.length - 1;
      other.value = text;
    }
  }
}
function answer(page, cells) {
  for (const field of page.querySelectorAll(".field")) {
    enter(page, field, cells[field.querySelector(".name").textContent]);
  }
  page.querySelector("form").dispatchEvent(new Event("input"));
  const chances = [...page.querySelectorAll("output")].map((each) => ({ ...each.dataset }));
  return {
    chances,
    chosen: page.querySelector(".chosen span")?.textContent,
    remarks: page.getElementById("remarks").textContent,
  };
}
addEventListener("load", () => {
  const pages = [...document.querySelectorAll("iframe")].map((frame, place) => ({
    answers: CASES[place].map((cells) => answer(frame.contentDocument, cells)),
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
    tags: [...new Set([...frame.contentDocument.all].map((each) => each.localName))],
  }));
  document.body.textContent = JSON.stringify(pages);
});
"""


def in_chromium(folder, jobs):
    """Types each job's cases into its page. A job is a page in `folder`, and a table."""
    chromium = _program("Chromium", "chromium", "chromium-browser", "google-chrome")
    cases = json.dumps([table.to_dict("records") for _, table in jobs])
    (folder / "driver.js").write_text(f"const CASES = {cases};{_FILLING}")
    frames = "".join(f'<iframe src="{path.name}"></iframe>' for path, _ in jobs)
    (folder / "driver.html").write_text(f'<script src="driver.js"></script><body>{frames}')
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom "
    flags += "--disable-background-networking --disable-component-update "
    flags += "--allow-file-access-from-files"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [chromium, *flags.split(), f"--user-data-dir={folder / 'profile'}"]
    command.append((folder / "driver.html").as_uri())
    dumped = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dumped, re.DOTALL)[1]))


def page_answers(page, classes):
    answers = []
    for each in page["answers"]:
        chances = {chance["class"]: float(chance["probability"]) for chance in each["chances"]}
        answers.append((each["chosen"], [chances[name] for name in classes]))
    return answers


def sheet_rows(path, name="Calculator"):
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_name(name, load_merged_cells=False)
        .to_python(False)
    )


def answer_panel(rows):
    """Where each label of the calculator's answer is."""
    return {row[5]: place for place, row in enumerate(rows) if isinstance(row[5], str) and row[5]}


def form_rows(rows):
    """Where each of the calculator's fields is."""
    names = [row[1] for row in rows[5:]]
    return {name: place for place, name in enumerate(names[: names.index("")], 5)}


_MACRO = """
Function Shown(cell)
  If cell.FormulaResultType2 = 1 Then Shown = Str(cell.Value) Else Shown = cell.String
End Function
Sub Main
  On Error GoTo Finish
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden"
  hidden(0).Value = True
  files = createUnoService("com.sun.star.ucb.SimpleFileAccess")
  orders = createUnoService("com.sun.star.io.TextInputStream")
  orders.setInputStream(files.openFileRead("FOLDER/orders.txt"))
  out = createUnoService("com.sun.star.io.TextOutputStream")
  out.setOutputStream(files.openFileWrite("FOLDER/answers.txt"))
  Do While Not orders.isEOF()
    order = Split(orders.readLine(), Chr(9))
    Select Case order(0)
    Case "open"
      book = StarDesktop.loadComponentFromURL(order(1), "_blank", 0, hidden())
      book.enableAutomaticCalculation(False)
      sheet = book.Sheets.getByIndex(0)
    Case "number"
      sheet.getCellByPosition(2, Val(order(1))).Value = Val(order(2))
    Case "text"
      sheet.getCellByPosition(2, Val(order(1))).String = order(2)
    Case "clear"
      sheet.getCellByPosition(2, Val(order(1))).clearContents(7)
    Case "calculate"
      book.calculateAll()
    Case "read"
      out.writeString(Shown(sheet.getCellByPosition(Val(order(1)), Val(order(2)))) & Chr(10))
    Case "close"
      book.close(True)
    End Select
  Loop
  out.closeOutput()
Finish:
  StarDesktop.terminate()
End Sub
"""
_LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'
_PROFILE = {
    "registrymodifications.xcu": (
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted">'
        "<value>true</value></prop></item></oor:items>"
    ),
    "basic/script.xlc": (
        f'<library:libraries {_LIBRARY}><library:library library:name="Standard" '
        'library:link="false"/></library:libraries>'
    ),
    "basic/Standard/script.xlb": (
        f'<library:library {_LIBRARY} library:name="Standard">'
        '<library:element library:name="Typing"/></library:library>'
    ),
    "basic/Standard/Typing.xba": (
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Typing" '
        f'script:language="StarBasic">{html.escape(_MACRO)}</script:module>'
    ),
}


def _entry(row, text):
    if re.match(r"\d{4}-\d\d-\d\d", text):
        serial = (pd.Timestamp(text) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        return f"number\t{row}\t{serial!r}"
    if not text:
        return f"clear\t{row}"
    is_number = isinstance(typed(text), float) and not re.search(r"\.\d+0$", text)  # As a code.
    return f"{'number' if is_number else 'text'}\t{row}\t{text}"


def _chance(text):
    """Where the calculator gives no answer, this is NaN."""
    return float(pd.to_numeric(text.strip(), errors="coerce"))


def in_libreoffice(folder: Path, jobs):
    """Types each job's cases into its calculator. A job is a workbook, a table and its classes.

    For each job and case, gives the prediction, the probabilities and the remark.
    """
    office = _program("LibreOffice", "soffice", "libreoffice")
    for name, text in _PROFILE.items():
        path = folder / "profile" / "user" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("FOLDER", folder.as_uri()))
    orders = []
    for path, table, classes in jobs:
        rows = sheet_rows(path)
        panel = answer_panel(rows)
        remark = next(row for text, row in panel.items() if text.endswith("."))
        labels = ["Prediction", *(f"Chance of “{name}”" for name in classes)]
        reads = [*(f"read\t6\t{panel[label]}" for label in labels), f"read\t5\t{remark}"]
        orders.append(f"open\t{path.as_uri()}")
        for cells in table.to_dict("records"):
            orders += [_entry(row, cells[name]) for name, row in form_rows(rows).items()]
            orders += ["calculate", *reads]
        orders.append("close")
    (folder / "orders.txt").write_text("\n".join(orders), "utf-8")
    command = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--norestore", "macro:///Standard.Typing.Main"]
    subprocess.run(command, capture_output=True, check=True, timeout=300)
    lines = iter((folder / "answers.txt").read_text("utf-8").split("\n"))
    return [
        [
            (next(lines), [_chance(next(lines)) for _ in classes], next(lines))
            for _ in range(len(table))
        ]
        for _, table, classes in jobs
    ]
