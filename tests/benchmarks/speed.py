"""Foldwise against a plain scikit-learn script and, optionally, Orange, as whole processes.

python tests/benchmarks/speed.py FOLDER [--orange PYTHON SCRIPT] [--only peers|own]

FOLDER holds pendigits.csv, adult.csv and rain.csv. For Orange, give the Python of an environment
that has it, and a script that takes FILE TARGET LEARNERS and prints JSON.
"""

import argparse
import sys
from pathlib import Path

from measure import foldwise, measure

FILES = {"pendigits.csv": "digit", "adult.csv": "income"}
FIVE = "naive-bayes,logistic,random-forest,mlp,boosting"


def against_peers(folder, orange):
    for name, target in FILES.items():
        ours = foldwise(folder / name, "--target", target, "--classifiers", FIVE)
        script = measure(
            sys.executable, Path(__file__).with_name("plain_script.py"), folder / name, target
        )
        ratio = script.seconds / ours.seconds
        print(f"{name}: Foldwise {ours.seconds:.1f} s, script {script.seconds:.1f} s, {ratio:.1f}x")
        for key, theirs in script.results.items():
            own = ours.results[key]
            level = (
                own["auc"] >= theirs["auc"] - 0.002
                and own["accuracy"] >= theirs["accuracy"] - 0.004
            )
            print(
                f"  {key:14} accuracy {own['accuracy']:.4f} / {theirs['accuracy']:.4f}  "
                f"AUC {own['auc']:.4f} / {theirs['auc']:.4f}  {own['seconds']:5.1f} s of fitting  "
                f"{'level or better' if level else 'WORSE'}"
            )
        if orange:
            learners, single = "nb,logreg,rf,mlp,gb", {"OMP_NUM_THREADS": "1"}
            peer = measure(*orange, folder / name, target, learners, environment=single)
            print(f"  Orange {peer.seconds:.0f} s, {peer.seconds / ours.seconds:.1f}x")


def on_its_own(folder):
    five = "naive-bayes,polynomial,rotation-forest,mlp,rbf-network"
    for name, flags in (("pendigits.csv", ["--classifiers", five]), ("rain.csv", [])):
        run = foldwise(folder / name, *flags)
        print(f"{name} {' '.join(flags)}: {run.seconds:.1f} s")
        for key, each in run.results.items():
            print(
                f"  {key:16} {each['accuracy']:.4f}  AUC {each['auc']:.4f}  {each['seconds']:.1f} s"
            )
    for name in ("adult.csv", "rain.csv"):
        one, two = (foldwise(folder / name, "--workers", count).seconds for count in (1, 2))
        print(f"{name}, defaults: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--orange", nargs=2, metavar=("PYTHON", "SCRIPT"))
    parser.add_argument("--only", choices=("peers", "own"))
    asked = parser.parse_args()
    if asked.only != "own":
        against_peers(asked.folder, asked.orange)
    if asked.only != "peers":
        on_its_own(asked.folder)
