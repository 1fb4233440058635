# The standalone folder, dist/Foldwise. From the checkout's root, with the standalone extra:
#   pyinstaller --noconfirm resources/standalone/foldwise.spec
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parents[1]
sys.path.insert(0, str(root))

# Workers import by name, which the analysis cannot see.
hidden = [
    *collect_submodules("engine"),
    *collect_submodules("gui"),
    *collect_submodules("pyreadstat"),
    *collect_submodules("chardet"),
    *collect_submodules("sklearn", lambda name: ".tests" not in name and "array_api" not in name),
    *collect_submodules("sklearn.externals.array_api_compat.numpy"),
    *(f"matplotlib.backends.backend_{name}" for name in ("agg", "svg", "pdf")),
]
data = [(root / "resources" / name, "resources") for name in ("icon.svg", "tick.svg", "chart.mplstyle")]
data += [(root / "resources" / name, f"resources/{name}") for name in ("docs", "page")]
for library in ("scikit-learn", "numpy", "scipy"):
    data += copy_metadata(library)

data += collect_data_files("chardet")
# It finds its templates by way of its own folders, so those must exist.
data += collect_data_files("pptx", include_py_files=True)
found = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    datas=[(str(source), target) for source, target in data],
    hiddenimports=hidden,
    excludes=["tkinter", "pytest", "hypothesis", "mypy", "IPython", "pyarrow.flight", "PySide6.QtQml"],
)
# pyarrow does without its network parts and C headers, which are half of its size.
unused = re.compile(r"pyarrow.*(flight|s3|gcs|azure|[/\\]include[/\\])")
binaries, datas = ([each for each in part if not unused.match(each[0])] for part in (found.binaries, found.datas))
code = PYZ(found.pure)


def program(name, console):
    return EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=str(root / "resources" / "icon.png"))


# On Windows a program has a console or has none, so the commands get one of their own.
programs = [program("foldwise", sys.platform == "linux")]
if sys.platform == "win32":
    programs.append(program("foldwise-cli", True))
folder = COLLECT(*programs, binaries, datas, name="Foldwise")
if sys.platform == "darwin":
    BUNDLE(folder, name="Foldwise.app", icon=str(root / "resources" / "icon.png"))
