"""The About box."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from engine.common.files import RESOURCES
from engine.common.libraries import library_versions
from gui.widgets import parts
from gui.widgets.asking import Dialog

_LICENCES = RESOURCES / "licences.txt"  # The build writes it. An install by pip bundles nothing.


def _open_licences() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(_LICENCES))


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About Foldwise", "tutorial", (460, 200))
        icon = QLabel()
        icon.setPixmap(QApplication.windowIcon().pixmap(72, 72))
        versions = ", ".join(f"{name} {number}" for name, number in library_versions().items())
        text = parts.column(
            parts.label("Foldwise", "title"),
            parts.label(
                "How well will a classifier work on new cases, and which one should you use?",
                wrap=True,
            ),
            parts.label(
                f"{versions}. It uses Qt for Python and python-bidi, under the LGPL.", "muted", True
            ),
            parts.label("Your data never leaves this computer.", "muted"),
        )
        if _LICENCES.exists():
            show = parts.button("Show licences", _open_licences)
            text.addLayout(parts.row(show, parts.STRETCH))
        self.arrange(parts.row(parts.column(icon, parts.STRETCH), text, spacing=16))
