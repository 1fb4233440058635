"""Light and dark colours. They follow the application's palette, which follows the system."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from engine.common.files import RESOURCES
from gui.widgets import preferences

THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    line: str
    ink: str
    muted: str
    accent: str
    link: str
    selected: str
    good: str
    caution: str
    button: str


LIGHT = Colours(
    "#f3f5f7", "#ffffff", "#dde1e6", "#1c2128", "#5d6672", "#0b63ce", "#0b57b8", "#dbe9fb",
    "#e8f1fd", "#fff4d9", "#f7f8fa",
)  # fmt: skip
DARK = Colours(
    "#181b20", "#22262d", "#3a414b", "#e6e9ed", "#a0a9b5", "#2f7be0", "#8bbcff", "#2b4466",
    "#22344c", "#463b1e", "#333943",
)  # fmt: skip


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def choose(name: str) -> None:
    preferences.remember("theme", name)
    scheme = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(scheme.get(name, Qt.ColorScheme.Unknown))
    # Not every platform heeds the scheme, so a forced theme brings its own palette too.
    forced = {"light": LIGHT, "dark": DARK}.get(name)
    QApplication.setPalette(_palette(forced) if forced else QPalette())


def _palette(c: Colours) -> QPalette:
    palette, role = QPalette(QColor(c.button), QColor(c.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), c.card),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), c.ink),
        ((role.Highlight, role.Accent), c.accent),
        ((role.HighlightedText,), "#ffffff"),
        ((role.Link,), c.link),
        ((role.PlaceholderText,), c.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#858d98"))
    return palette


def style_sheet() -> str:
    c, size = colours(), QApplication.font().pointSizeF()
    # Fusion draws an empty box darker than its ground, which in the dark is invisible.
    boxes = f"""
    QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked,
    QRadioButton::indicator:unchecked {{
        border: 1px solid {c.muted}; border-radius: 2px; width: 12px; height: 12px; }}
    QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
        border: 1px solid {c.accent}; border-radius: 2px; width: 12px; height: 12px;
        background: {c.accent}; image: url("{(RESOURCES / "tick.svg").as_posix()}"); }}
    QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
    QRadioButton::indicator:checked {{ border: 4px solid {c.accent}; border-radius: 7px;
        width: 6px; height: 6px; background: white; }}
    QCheckBox, QRadioButton {{ min-height: 19px; }}
    """
    return f"""{boxes if c is DARK else ""}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QMainWindow, QDialog, #ground {{ background: {c.window}; }}
    #card {{ background: {c.card}; border: 1px solid {c.line}; border-radius: 8px; }}
    #step {{ background: {c.button}; border: 1px solid {c.line}; border-radius: 6px; }}
    #step:hover, #step:focus {{ border-color: {c.accent}; }}
    QLabel[look="heading"] {{ font-weight: 600; }}
    #band {{ background: {c.good}; border-radius: 8px; }}
    #band[look="caution"] {{ background: {c.caution}; }}
    QLabel[look="headline"] {{ font-size: {1.4 * size:.1f}pt; font-weight: 600; }}
    QLabel[look="figure"] {{ font-size: {1.8 * size:.1f}pt; font-weight: 600; color: {c.link}; }}
    QLabel[look="small"], QLabel[look="small muted"] {{ font-size: {0.94 * size:.1f}pt; }}
    QLabel[look="title"] {{ font-size: 20pt; font-weight: 600; }}
    QLabel[look="muted"], QLabel[look="small muted"] {{ color: {c.muted}; }}
    QLabel[look="good"], QLabel[look="caution"] {{ border-radius: 6px; padding: 7px 9px; }}
    QLabel[look="good"] {{ background: {c.good}; }}
    QLabel[look="caution"] {{ background: {c.caution}; }}
    QPushButton[look="primary"] {{ background: {c.accent}; color: white; font-weight: 600;
        border: 2px solid {c.accent}; border-radius: 6px; padding: 7px 22px; }}
    QPushButton[look="primary"][narrow="true"] {{ padding: 7px 0; }}
    QPushButton[look="primary"]:hover {{ background: #2272d6; }}
    QPushButton[look="primary"]:focus {{ border-color: {c.ink}; }}
    QPushButton[look="primary"]:disabled {{ background: {c.line}; border-color: {c.line};
        color: {c.muted}; }}
    QPushButton[look="link"] {{ color: {c.link}; border: 1px solid transparent; padding: 3px 6px;
        text-align: left; border-radius: 4px; }}
    QPushButton[look="link"]:disabled {{ color: {c.muted}; }}
    QPushButton[look="link"]:hover, QPushButton[look="link"]:focus {{ background: {c.selected}; }}
    QPushButton[look="urged"] {{ background: {c.accent}; color: white; font-weight: 600;
        border: 1px solid {c.accent}; border-radius: 5px; padding: 3px 12px; margin: 0 6px; }}
    QPushButton[look="urged"]:disabled {{ background: {c.line}; border-color: {c.line};
        color: {c.muted}; }}
    QPushButton[look="urged"]:focus {{ border-color: {c.ink}; }}
    QPushButton[look="fold"] {{ border: none; border-radius: 4px; padding: 3px 4px;
        text-align: left; font-weight: 600; }}
    QPushButton[look="rail"] {{ background: {c.card}; border: 1px solid {c.line};
        border-radius: 8px; }}
    QPushButton[look="fold"]:hover, QPushButton[look="fold"]:focus,
    QPushButton[look="rail"]:hover, QPushButton[look="rail"]:focus {{ background: {c.selected}; }}
    QPushButton[look="page"] {{ background: {c.card}; border: 1px solid {c.line};
        border-radius: 6px; padding: 4px 0; min-width: 96px; font-weight: 600; }}
    QPushButton[look="page"]:hover {{ background: {c.selected}; }}
    QPushButton[look="page"]:checked {{ background: {c.accent}; border-color: {c.accent};
        color: white; }}
    QPushButton[look="page"]:focus {{ border-color: {c.ink}; }}
    QTabWidget::pane {{ background: {c.card}; border: 1px solid {c.line}; border-radius: 8px; }}
    QTabBar::tab {{ padding: 5px 12px; color: {c.muted}; border-bottom: 2px solid transparent; }}
    QTabBar::tab:selected {{ color: {c.link}; border-bottom-color: {c.accent}; }}
    QTabBar::tab:selected:focus {{ background: {c.selected}; }}
    QTableView, QListWidget, QTextBrowser {{ background: {c.card}; border: none; }}
    QTableView, QListWidget {{ selection-background-color: {c.selected};
        selection-color: {c.ink}; }}
    QTableView::item {{ padding: 0 6px; }}
    QTableView::item:selected, QListWidget::item:selected {{ background: {c.selected};
        color: {c.ink}; }}
    QListWidget::item {{ padding: 5px 6px; border-radius: 4px; }}
    QHeaderView {{ background: {c.card}; font-weight: 600; }}
    QHeaderView::section {{ background: {c.card}; border: none; padding: 4px 8px;
        border-bottom: 1px solid {c.line}; }}
    QSplitter::handle {{ background: transparent; }}
    QProgressBar {{ border: none; background: {c.line}; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
    """
