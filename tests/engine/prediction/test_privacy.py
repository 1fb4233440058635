"""No person leaves in a shared file: marks are planted in a table, and looked for in each file."""

import base64
import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from reportlab.pdfgen.textobject import PDFTextObject

from engine import workflows
from engine.common.files import Guard
from engine.data.privacy import blurred, rough_range
from engine.data.steps.attachments import Attachment
from engine.data.steps.formula import Formula
from engine.data.steps.join import make_join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.inspection.drivers import partial_dependence
from engine.inspection.odds import equation_of
from engine.jobs.control import Control
from engine.model import preprocessor, summaries, words
from engine.prediction.screening import contents, screened
from engine.reporting import exports
from engine.reporting.contents import USUAL_SECTIONS
from engine.reporting.selection import ResultSelection
from engine.storage import model_file
from engine.storage.project import Project
from engine.validation.plan import Scheme
from tests.sharing_support import fitted
from tests.support import FIXTURES, InProcess, analysed, dataset_of, noise, people, reviewed

MARK = "zq"
EXTREME, EXCLUDED_EXTREME = 912_345.0, 7_654_321.0


def names(random, count):
    letters = random.choice(list("abdegiklmnoprstu"), (count, 6))
    return [f"{MARK}{''.join(each)}".title() for each in letters]


def planted(seed, rows=150):
    """Return a table and its selection. Whatever is one person's own has the mark in it."""
    random = np.random.default_rng(seed)
    frame = people(rows, seed).drop(columns=["id", "spend"])
    who = names(random, rows)
    if seed % 2:  # Addresses that repeat are read as categories.
        who = random.choice(who[:25], rows)
    frame = frame.assign(
        name=[f"{each} {each[::-1].title()}" for each in who],
        email=[f"{each.lower()}@{random.choice(['a', 'b'])}.example" for each in who],
        doctor=random.choice(names(random, 4), rows),
        salary=random.lognormal(10.5, 0.4, rows).round(-2),
        weight=random.normal(75, 9, rows).round().astype(str),
        consent="yes",
    )
    rare, refusing, unread = np.split(random.permutation(rows)[:12], [3, 11])
    frame.loc[rare, "plan"] = [f"{MARK}-rare", f"{MARK}-pair", f"{MARK}-pair"]
    frame.loc[rare[0], "salary"] = EXTREME
    frame.loc[refusing, ["consent", "plan"]] = ["no", f"{MARK}-excluded"]
    frame.loc[refusing[0], "salary"] = EXCLUDED_EXTREME
    frame.loc[unread, "weight"] = f"ask {MARK}"
    staff = pd.DataFrame({"name": frame["name"].unique()[3:]})
    staff["grade"] = random.choice(["junior", "senior"], len(staff))
    table = Attachment("staff.csv", "0", dataset_of(staff))
    steps = (
        make_join(dataset_of(frame), "name", table),
        Recode("plan", (("plus", "pro"),)),
        Formula('MID([email], FIND("@", [email]) + 1, 30)', name="domain"),
        Formula("LEN([doctor]) + [salary] / 1000 + [age]", name="made"),
        Keep('[consent] = "yes"'),
        Keep(f'[name] <> "{frame["name"].iloc[-1]}"'),
    )
    steps += (Recode("name", ((frame["name"].iloc[0], "Someone"),)),)
    selection = {"steps": steps, "excluded": ("doctor",)}
    return frame, {"target": "left", "selection": selection}


def parts_of(content):
    """Yield a file's bytes, and those of everything that is packed or encoded in it."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from parts_of(archive.read(name))
    elif not content.startswith((b"\x89PNG", b"\xff\xd8", b"%PDF")):
        yield content
        yield from map(base64.b64decode, re.findall(rb'"bytes":"([^"]*)"', content))


def leaks_in(content):
    found = []
    for part in parts_of(content):
        for kind in ("<f4", "<f8"):
            numbers = np.frombuffer(part, kind, len(part) // np.dtype(kind).itemsize)
            with np.errstate(invalid="ignore"):
                is_round = (numbers % 1 == 0) & (kind == "<f8")
                for extreme in (EXTREME, EXCLUDED_EXTREME):
                    is_near = is_round & (abs(numbers - extreme) < extreme / 50)
                    found += numbers[is_near | (numbers == extreme)].tolist()
        text = re.sub(rb"[A-Za-z0-9+/=]{40,}", b"", part).decode(errors="ignore")
        found += re.findall(rf"(?i).{{0,60}}(?:\b{MARK}[a-z-]{{4}}|ask {MARK}).{{0,20}}", text)
        found += re.findall(r".{0,60}(?<![\d.])(?:912,?[03]\d\d|7,?65\d,?\d{3})\b", text)
    return found


def model_files(trained, folder):
    paths = [folder / "m.foldwise-model"]
    workflows.save_model(trained, paths[0], Guard())
    for way in workflows.ways_to_share(trained):
        if not way.refusal:
            paths.append(folder / f"m{way.suffix}")
            workflows.share(trained, paths[-1], Guard(), InProcess(), Control())
    return {path.name: path.read_bytes() for path in paths}


def predicted(trained, frame):
    rows = dataset_of(frame.assign(grade="senior"))
    return workflows.predict(trained, rows, InProcess(), Control()).predictions.probabilities


@pytest.mark.parametrize(
    ("seed", "key", "scheme"),
    [
        (0, "logistic", Scheme("holdout")),
        (1, "additive", Scheme("grouped", folds=2, by="email")),
        (2, "tree", Scheme("holdout")),
        (3, "plain-logistic", Scheme("holdout")),
    ],
)
def test_no_model_or_export_holds_a_person(tmp_path, seed, key, scheme):
    frame, plan = planted(seed)
    analysis = analysed(InProcess(), frame, [key], scheme=scheme, **plan)
    trained = workflows.fit(analysis, key, InProcess(), Control())
    files = model_files(trained, tmp_path)
    assert len(files) == 4
    assert not {name: found for name, each in files.items() if (found := leaks_in(each))}
    opened = workflows.open_model(tmp_path / "m.foldwise-model")
    np.testing.assert_allclose(predicted(opened, frame), predicted(trained, frame), atol=1e-9)
    assert screened(opened).card == opened.card


@pytest.mark.parametrize(("seed", "key"), [(0, "plain-logistic"), (1, "tree")])
def test_no_default_report_workbook_or_deck_holds_a_person(tmp_path, monkeypatch, seed, key):
    frame, plan = planted(seed)
    analysis = analysed(InProcess(), frame, [key], scheme=Scheme(folds=2), **plan)
    project = Project(analysis.run.problem.source, analysis.run.plan).with_run(analysis.run)
    selection = ResultSelection(analysis, key)
    inputs = workflows.gather(project, selection, USUAL_SECTIONS, InProcess(), Control())
    printed, original = [], PDFTextObject._formatText
    monkeypatch.setattr(
        PDFTextObject, "_formatText", lambda pdf, text: printed.append(text) or original(pdf, text)
    )
    set_text = Text.set_text  # Charts are pictures in all three documents.
    monkeypatch.setattr(
        Text, "set_text", lambda label, text: printed.append(str(text)) or set_text(label, text)
    )
    exports.save_reports(inputs, tmp_path / "r.docx", tmp_path / "r.pdf")
    workflows.export_document(inputs, tmp_path / "r.pptx", Guard())
    workflows.export_workbook(selection, tmp_path / "r.xlsx", Guard())
    files = {path.name: path.read_bytes() for path in tmp_path.glob("r.*")}
    files["r.pdf"] = " ".join(printed).encode()
    assert b"basic" in files["r.pdf"]
    assert not {name: found for name, each in files.items() if (found := leaks_in(each))}


@pytest.fixture
def older(monkeypatch):
    """A table, and a model of it that keeps every value, as those of format 2 did."""
    frame, plan = planted(1)
    notes = np.random.default_rng(0).choice(["it was late", "all is well", "we were kept"], 150)
    frame["note"] = [f"{note} on day {row}" for row, note in enumerate(notes)]
    is_kept = (frame["consent"] == "yes") & (frame["name"] != frame["name"].iloc[-1])
    frame.loc[frame.index[is_kept][:2], "note"] = f"seen by {MARK}smith"
    with monkeypatch.context() as patch:
        patch.setattr(preprocessor, "fewest_rows", lambda _: 1)
        patch.setattr(summaries, "fewest_rows", lambda _: 1)
        patch.setattr(words, "FEWEST_PEOPLE", 2)
        trained = fitted(frame, ["plain-logistic"], **plan)["plain-logistic"]
    columns = tuple(
        replace(each, common=None, most=EXTREME if each.name == "salary" else each.most)
        for each in trained.card.columns
    )
    card = replace(trained.card, columns=columns, personal_filters=None)
    return frame, replace(trained, card=card, model=card.applied_to(trained.model))


def test_an_older_model_is_stripped_and_only_its_rare_rows_change(older, tmp_path, monkeypatch):
    frame, old = older
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "screened", lambda trained: trained)
        workflows.save_model(old, tmp_path / "old", Guard())
    content = (tmp_path / "old").read_bytes()
    assert 912_300 in leaks_in(content) and b"smith" in b"".join(parts_of(content))
    old = workflows.open_model(tmp_path / "old")
    assert not [leak for each in model_files(old, tmp_path).values() for leak in leaks_in(each)]
    new = workflows.open_model(tmp_path / "m.foldwise-model")
    is_usual = ~(frame["plan"].str.contains(MARK) | frame["note"].str.contains("seen"))
    before, after = predicted(old, frame)[is_usual], predicted(new, frame)[is_usual]
    np.testing.assert_allclose(after, before, atol=1e-6)
    assert equation_of(new.explainer, 1, False).terms


@pytest.mark.parametrize("version", ["version-1", "version-2"])
def test_an_older_model_with_nothing_rare_answers_as_before(version, tmp_path):
    old = workflows.open_model(FIXTURES / version / "logistic.foldwise-model")
    workflows.save_model(old, tmp_path / "new", Guard())
    rows = pd.read_csv(FIXTURES / version / "new.csv", dtype=str, keep_default_na=False)
    new = workflows.open_model(tmp_path / "new")
    np.testing.assert_allclose(predicted(new, rows), predicted(old, rows), atol=1e-9)


@pytest.mark.parametrize("is_saved", [False, True])
def test_rare_categories_have_one_odds_ratio_and_no_place_in_a_chart(is_saved):
    frame = people(150).assign(tick=["x", "x", *[""] * 148])
    frame.loc[:7, "plan"] = [f"{MARK} {row // 2}" for row in range(8)]
    plan = {"target": "left", "selection": {"included": ("tick",)}}
    trained = fitted(frame, ["plain-logistic"], **plan)["plain-logistic"]
    explainer = (screened(trained) if is_saved else trained).explainer
    terms = equation_of(explainer, 1, False).terms
    assert [each.level for each in terms if each.input.name == "plan"][-1] == "(any other)"
    place = [each.name for each in explainer.columns].index("plan")
    assert len(partial_dependence(explainer, place).values) == 3


def test_what_is_shown_before_sharing_has_the_words_that_rows_share():
    frame = noise(60, 1).assign(note=[f"the order was late by {row} days" for row in range(60)])
    frame.loc[:2, "note"] += " says smith"
    frame.loc[3:4, "note"] += " says jones"
    held = dict(contents(fitted(frame, ["logistic"], target="y")["logistic"]))
    listed = held["Words of “note”"]
    assert "smith" in listed and "jones" not in listed


def test_a_category_of_one_patient_is_withheld_however_many_visits_they_made():
    frame = people(120).assign(id=np.repeat([f"P{number:03}" for number in range(20)], 6))
    frame.loc[:5, "plan"] = "bespoke"
    scheme = Scheme("grouped", folds=2, by="id")
    analysis = analysed(
        InProcess(),
        frame,
        scheme=scheme,
        selection={"steps": (Recode("plan", (("plus", "pro"),)),)},
    )
    trained = workflows.fit(analysis, "logistic", InProcess(), Control())
    assert dict(contents(trained))["Categories of “plan”"] == ["basic", "pro", "plus"]
    np.testing.assert_allclose(predicted(screened(trained), frame), predicted(trained, frame))


def test_a_saved_model_knows_its_own_rows_and_sees_no_drift_in_rare_categories():
    def table(seed):
        frame = people(400, seed)
        frame.loc[::4, "plan"] = [f"{MARK} {seed} {row // 2}" for row in range(100)]
        return frame

    saved = screened(fitted(table(0), ["logistic"])["logistic"])
    result = workflows.predict(saved, dataset_of(table(1)), InProcess(), Control())
    assert not {"drift", "training-rows"} & {each.code for each in result.findings}
    result = workflows.predict(saved, dataset_of(table(0)), InProcess(), Control())
    assert "training-rows" in {each.code for each in result.findings}


@pytest.mark.parametrize("seed", range(20))
def test_no_range_or_quantile_is_one_rows_value(seed):
    random = np.random.default_rng(seed)
    values = np.sort(random.lognormal(10, 0.5, random.integers(9, 400)))
    values[-1] *= 30
    least, most = rough_range(values, 3)
    assert least <= values[2] and values[-3] <= most < values[-1] / 2
    kept = blurred(values, np.arange(len(values)), 3)
    assert not np.isin([least, most, *kept], values).any()
    assert kept.max() <= values[-3]


@pytest.mark.parametrize(
    ("heading", "distinct", "is_left_out"),
    [("Surname", 40, True), ("Nachname", 40, True), ("who", 600, True), ("town", 40, False)],
)
def test_names_that_repeat_are_left_out(heading, distinct, is_left_out):
    random = np.random.default_rng(0)
    frame = noise(600, 2).assign(**{heading: random.choice(names(random, distinct), 600)})
    assert (heading in reviewed(frame, target="y").problem.unused) == is_left_out


@pytest.mark.parametrize(
    ("vocabulary", "length", "is_prose"),
    [
        ("배송이 너무 느려요 품질 좋아요 가격이 비싸요 친절해요 환불 원해요 포장이 별로", 2, True),
        ("الخدمة ممتازة التوصيل بطيء السعر مرتفع المنتج رائع تجربة سيئة جدا", 2, True),
        ("الخدمة التوصيل بطيء السعر مرتفع المنتج رائع تجربة سيئة سريع", 3, True),
        ("محمد أحمد خالد يوسف سعيد عمر سارة ليلى الحربي القحطاني", 4, False),
        ("김 이 박 최 정 강 민수 서연 지훈 하은 도윤", 2, False),
    ],
)
def test_short_comments_without_capitals_are_told_from_names(vocabulary, length, is_prose):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(vocabulary.split(), length)) for _ in range(80)]
    problem = reviewed(noise(80, 1).assign(q=texts), target="y").problem
    assert problem.column("q").kind == "text"
    assert ("q" not in problem.unused) == is_prose
