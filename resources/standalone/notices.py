"""Collects the licences of everything that a build bundles into one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
_OURS = "foldwise"
_QT = ("pyside6_essentials", "shiboken6")
_QT_NOTICE = """\
Qt and Qt for Python (PySide6, Shiboken) are copyright The Qt Company Ltd. and other contributors.
Foldwise uses them, unchanged, under the GNU Lesser General Public License, version 3. They are
separate files in the folder PySide6, which you may replace with builds of your own.
Their source: https://download.qt.io/official_releases/
The notices of the parts inside Qt: https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(sources: Iterable[Path]) -> str:
    """Return the text for a program that is made of these files."""
    bundled = {source.resolve() for source in sources}
    sections = [_python(), _qt(), *_packages(bundled), *_system_libraries(bundled)]
    rule = "=" * 78
    texts = [f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections]
    return "\n".join(["Foldwise includes the following software.\n", *texts])


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _python() -> tuple[str, str]:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    path = next(each / "LICENSE.txt" for each in folders if (each / "LICENSE.txt").exists())
    return f"Python {sys.version.split()[0]}", _read(path)


def _qt() -> tuple[str, str]:
    """Qt's wheels hold no licence. python-bidi's holds the same two, the LGPL and the GPL."""
    files = {file.name: Path(file.locate()) for file in metadata.files("python-bidi") or ()}
    texts = [_QT_NOTICE, _read(files["COPYING.LESSER"]), _read(files["COPYING"])]
    return f"Qt {metadata.version(_QT[0])}", "\n".join(texts)


def _packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        if package.name.lower().replace("-", "_") in (_OURS, *_QT):
            continue
        files = [Path(file.locate()).resolve() for file in package.files or ()]
        if bundled.isdisjoint(files):
            continue
        licences = [
            path
            for path in files
            if _LICENCE_FILE.match(path.name) and path.suffix not in (".py", ".pyc")
        ]
        if not licences:
            raise SystemExit(f"{package.name} is bundled, but its wheel has no licence text.")
        texts = dict.fromkeys(map(_read, licences))
        yield f"{package.name} {package.version}", "\n\n".join(texts)


def _system_libraries(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    """The Linux archive also holds libraries of the system that built it."""
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{path.name}" for path in bundled if path.is_relative_to("/usr/lib")]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    names = sorted({line.split(":")[0] for line in found.stdout.splitlines()})
    texts = {name: Path("/usr/share/doc", name, "copyright") for name in names}
    referred_to = set()
    for name, path in texts.items():
        if path.exists():
            yield f"{name} (system library)", _read(path)
            referred_to.update(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", _read(path)))
    for name in sorted(referred_to):
        if Path(name).exists():
            yield f"{name}, to which system libraries refer", _read(Path(name))
