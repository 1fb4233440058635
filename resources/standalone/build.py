"""Builds the program in dist/Foldwise, and packs it as this system's users expect."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DIST, WORK = ROOT / "dist", ROOT / "build"
FOLDER = DIST / "Foldwise"


def run(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout


def removals() -> str:
    """The instructions that delete each installed file, and then each folder that is empty."""
    lines = []
    for path in sorted(FOLDER.rglob("*"), reverse=True):
        name = "\\".join(path.relative_to(FOLDER).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def pack_for_windows() -> Path:
    output, icon, listing = DIST / "Foldwise-Setup.exe", WORK / "icon.ico", WORK / "removals.nsh"
    Image.open(ROOT / "resources" / "icon.png").save(icon)
    listing.write_text(removals(), encoding="utf-8")
    version = run(sys.executable, "main.py", "--version").split()[-1]
    given = {"VERSION": version, "FOLDER": FOLDER, "OUTPUT": output, "ICON": icon}
    defines = [f"-D{name}={value}" for name, value in (given | {"REMOVALS": listing}).items()]
    run("makensis", "-V2", *defines, HERE / "installer.nsi")
    return output


def pack_for_macos() -> Path:
    output, content = DIST / "Foldwise.dmg", WORK / "image"
    shutil.rmtree(content, ignore_errors=True)
    run("ditto", DIST / "Foldwise.app", content / "Foldwise.app")
    (content / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "Foldwise", "-srcfolder", content, output)
    return output


def pack_for_linux() -> Path:
    # Stripping can break the libraries that wheels carry in .libs, which were already patched.
    libraries = (path for path in FOLDER.rglob("*.so*") if not path.is_symlink())
    run("strip", *(path for path in libraries if path.parent.suffix != ".libs"))
    return Path(shutil.make_archive(str(FOLDER), "gztar", DIST, FOLDER.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wine", metavar="PYTHON", help="build for Windows with this launcher")
    wine = parser.parse_args().wine
    spec = (HERE / "foldwise.spec").relative_to(ROOT)
    run(wine or sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", spec)
    packers = {"win32": pack_for_windows, "darwin": pack_for_macos, "linux": pack_for_linux}
    package = packers["win32" if wine else sys.platform]()
    files = [path for path in FOLDER.rglob("*") if path.is_file() and not path.is_symlink()]
    installed = sum(path.stat().st_size for path in files)
    print(f"{package}: {package.stat().st_size / 1e6:.0f} MB, installed {installed / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
