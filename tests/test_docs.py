"""The docs hold together, and Help shows the part of them that is for users."""

import ast
import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from gui.pages.stack import QUESTIONS
from gui.widgets import manual
from tests.support import ROOT

DOCS = manual.DOCS.resolve()
README = ROOT / "README.md"
FILES = sorted(DOCS.rglob("*.md"))
SHOWN = [path for path in FILES if path.parent.name != "development"]


def prose(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))


def links(path):
    for target, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        yield (path.parent / target).resolve() if target else path, anchor


def anchors(path):
    return {manual.anchor_of(heading) for heading in re.findall(r"(?m)^#+ (.*)", prose(path))}


def test_every_link_and_anchor_resolves():
    broken = [
        (path.name, target.name, anchor)
        for path in (README, *FILES)
        for target, anchor in links(path)
        if not target.is_file() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(FILES) - {target for target, _ in links(README)} == set()


def test_help_lists_every_page_for_users_and_links_to_no_other():
    assert {DOCS / f"{page}.md" for page in manual.PAGES if page != manual.SETTINGS} == set(SHOWN)
    linked = {target for path in SHOWN for target, _ in links(path) if target.suffix != ".png"}
    assert linked - set(SHOWN) == set()


def test_every_picture_is_used():
    used = {target for path in (README, *FILES) for target, _ in links(path)}
    assert set((DOCS / "images").iterdir()) - used == set()


def test_every_heading_that_the_window_asks_for_is_there():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "gui").rglob("*.py"))
    keys = re.findall(r'"([a-z/-]+)#([a-z0-9-]+)"', source)
    assert keys and [key for key in keys if key[1] not in anchors(DOCS / f"{key[0]}.md")] == []


def test_what_the_guide_sets_in_bold_is_the_program_s_wording():
    def bare(text):
        return text.replace("&", "").strip(" 123…›")

    texts = {
        bare(node.value)
        for package in ("gui", "engine")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    texts |= {key.capitalize() for key in QUESTIONS}
    texts |= {f"Choose a file {purpose}" for purpose in texts if purpose.startswith("to ")}
    named = {
        bare(name)
        for page in manual.GUIDE
        for bold in re.findall(r"\*\*(.+?)\*\*", manual.page_text(page))
        for name in bold.split(" > ")
    }
    assert named and named - texts == set()


@pytest.fixture
def shown(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    manual.show_manual(window, "reference/steps")
    yield window.findChild(manual.Manual)


def test_a_link_leads_to_its_heading_in_any_folder(shown):
    shown.text.anchorClicked.emit(QUrl("exports.md#a-model-without-foldwise"))
    assert shown.pages.currentItem().text() == "Exports and privacy"
    assert shown.text.textCursor().block().text() == "A model without Foldwise"
    assert 0 <= shown.text.cursorRect().top() < 40
    shown.text.anchorClicked.emit(QUrl("#figures"))
    assert shown.text.textCursor().block().text() == "Figures"
    shown.text.anchorClicked.emit(QUrl(f"../{manual.GUIDE[0]}.md"))
    assert shown.page == manual.GUIDE[0]
    shown.text.anchorClicked.emit(QUrl("reference/glossary.md"))
    assert shown.page == "reference/glossary"


def test_every_picture_is_loaded(shown):
    loaded = []
    for page in manual.PAGES:
        for name in re.findall(r"]\(([^)]+\.png)\)", manual.page_text(page)):
            shown.turn_to(page)
            kind = QTextDocument.ResourceType.ImageResource
            loaded.append(shown.text.document().resource(kind, QUrl(name)).width() > 0)
    assert loaded and all(loaded)


def test_the_arrow_keys_pass_over_the_heading_of_the_reference(shown, qtbot):
    shown.turn_to(manual.GUIDE[-1])
    qtbot.keyClick(shown.pages, Qt.Key.Key_Down)
    assert shown.page == manual.REFERENCE[0]


def test_search_covers_only_the_pages_for_users(shown):
    assert "HKCU" in prose(DOCS / "development" / "building.md")
    for wanted, page in (("HKCU", "reference/steps"), ("FOLDWISE_HOME", "reference/exports")):
        shown.search.setText(wanted)
        shown.search.returnPressed.emit()
        assert shown.page == page
    assert shown.text.textCursor().selectedText() == "FOLDWISE_HOME"
