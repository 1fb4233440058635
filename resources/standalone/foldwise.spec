# PyInstaller's recipe for dist/Foldwise, which build.py runs.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parents[1]
sys.path[:0] = [str(root), SPECPATH]
from engine import __version__
from engine.data.reading.cells.calendar_names import LANGUAGES
from notices import notices

resources = root / "resources"
icon = str(resources / "icon.png")

# Workers import by name, which the analysis cannot see.
hidden = [
    *collect_submodules("engine"),
    *collect_submodules("gui"),
    *collect_submodules("pyreadstat"),
    *collect_submodules("chardet"),
    "zoneinfo",
    *(f"babel.{name}" for name in ("dates", "numbers", "plural")),  # Its data is made of these.
    *collect_submodules("sklearn", lambda name: ".tests" not in name and "array_api" not in name),
    *collect_submodules("sklearn.externals.array_api_compat.numpy"),
    *(f"matplotlib.backends.backend_{name}" for name in ("agg", "svg", "pdf")),
]
data = [
    (str(path), f"resources/{path.name}" if path.is_dir() else "resources")
    for path in resources.iterdir()
    if path.name not in ("standalone", "constraints.txt")
]
for library in ("scikit-learn", "numpy", "scipy"):
    data += copy_metadata(library)
for library in ("chardet", "docx", "pptx"):
    data += collect_data_files(library)

_, *lines = (Path(SPECPATH) / "left-out.txt").read_text().splitlines()
excluded = " ".join(lines).split()
found = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    datas=data,
    hiddenimports=hidden,
    excludes=excluded,
    optimize=2,  # Docstrings are a third of the code, which Windows needs in two programs.
    module_collection_mode={"docx": "pyz+py", "pptx": "pyz+py"},  # They find templates by "../".
)

unused = [
    r"arrow.*(flight|s3|gcs|azure|hdfs)",
    r"pyarrow/(include|includes|src|tests)/",
    r"pyarrow/.*\.(lib|pyx|pxd|pxi|h)$",
    r"pyarrow/arrow_(substrait|dataset|acero)\.dll",  # Elsewhere, Arrow's core links to these.
    r"libarrow_python\w*\.so(\.\d+\.0\.0)?$",  # Copies of the one that is loaded.
    r"pyarrow/_(dataset|acero|orc|substrait)",
    r"Qt6Network.dll|qdirect2d|PySide6/.*/styles/",  # The window's style is built in.
    r"mpl-data/(images|fonts/(afm|pdfcorefonts|ttf/(DejaVuSerif|DejaVuSansMono|cm)))|sklearn/datasets/(images|tests)",
    r"opengl32sw|Qt6?(Quick|Qml|Pdf|VirtualKeyboard)",
    r"PySide6/.*(translations|/tls|networkinformation|generic|egldeviceintegrations)/",
    r"PySide6/.*(qgtk3|qpdf|qwebp|qtiff|qvnc|qeglfs|qlinuxfb|virtualkeyboard)",
    r"^lib(gtk-3|gdk|cairo|pango|epoxy|atk|atspi|pixman)",  # Only that GTK theme needs them.
    r"lib(readline|history)",  # Under the GPL, and only an interactive Python uses them.
    rf"babel/locale-data/(?!(root|{'|'.join(LANGUAGES)})\.dat|LICENSE)",
    r"libavif|mpl-data/sample_data",
    r"resources/docs/development/",  # Help does not show these.
]
is_unused = re.compile("|".join(unused)).search
binaries, datas = (
    [each for each in part if not is_unused(Path(each[0]).as_posix())]
    for part in (found.binaries, found.datas)
)
code = PYZ(found.pure)

licences = Path(workpath) / "licences.txt"
sources = [Path(source) for _, source, _ in (*found.pure, *binaries, *datas)]
licences.write_text(notices(sources), encoding="utf-8")
datas.append(("resources/licences.txt", str(licences), "DATA"))


def program(name, console):
    parts = code, found.scripts, [("O", None, "OPTION")] * 2
    return EXE(*parts, exclude_binaries=True, name=name, console=console, icon=icon)


def document_type(name, suffixes, role, rank):
    return {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": suffixes,
        "CFBundleTypeRole": role,
        "LSHandlerRank": rank,
    }


# On Windows a program has a console or has none, so the commands get one of their own.
programs = [program("foldwise", sys.platform == "linux")]
if sys.platform == "win32":
    programs.append(program("foldwise-cli", True))
folder = COLLECT(*programs, binaries, datas, name="Foldwise")
if sys.platform == "darwin":
    tables = ["csv", "tsv", "xlsx", "xls", "ods", "sav", "dta", "sas7bdat", "parquet", "arff"]
    BUNDLE(
        folder,
        name="Foldwise.app",
        icon=icon,
        bundle_identifier="org.foldwise.Foldwise",
        version=__version__,
        info_plist={
            "CFBundleVersion": __version__,
            "LSMinimumSystemVersion": "14.4",
            "CFBundleDocumentTypes": [
                document_type("Foldwise project", ["foldwise"], "Editor", "Owner"),
                document_type("Foldwise model", ["foldwise-model"], "Viewer", "Owner"),
                document_type("Table", tables, "Viewer", "Alternate"),
            ],
        },
    )
