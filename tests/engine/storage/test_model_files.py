"""Model files: what they hold, and how a damaged one is refused."""

import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common.errors import InputError
from engine.storage.model_file import open_model
from engine.validation.plan import Scheme
from engine.validation.runner import make_workload
from tests.support import FIXTURES, ROOT, analysed, blobs, final_model, people, saved_model


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts, file):
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file


def test_every_classifier_survives_saving_and_holds_rows_only_if_it_says_so(
    pool, tmp_path, raw_chances
):
    frame = blobs(["a", "b", "c"])
    frame = pd.concat([frame, frame[:20], frame[:20]], ignore_index=True)
    keys = [key for key, entry in CLASSIFIERS.items() if entry.form != "unfilled"][1:]
    analysis = analysed(pool, frame, keys, scheme=Scheme(folds=2))
    run, rows = analysis.run, np.arange(len(frame))
    features = make_workload(run.problem, run.plan, run.folds).training(rows).features
    for key, each in analysis.evaluations.items():
        path = saved_model(pool, analysis, key, tmp_path)
        model = open_model(path).model
        expected = pool.call(final_model, run, each.result.choice).of_features(features)
        assert model.predict_proba(run.problem.inputs, rows) == approx(expected, abs=1e-6), key
        stored, prepared = parts_of(path)["arrays.bin"], features.matrix("scaled")
        holds_rows = any(row.astype(kind).tobytes() in stored for row in prepared for kind in "fd")
        assert holds_rows == CLASSIFIERS[key].keeps_rows, key
        if key == "rbf-network":
            units = model.members[0].predictor.terms
            gaps = np.abs(units.centres[:, None] - units.points(prepared)).max(axis=2)
            assert gaps.min() > 1e-3


def test_a_calibration_is_saved(pool, tmp_path, raw_chances):
    frame = people(300)
    for copy in range(6):
        frame.insert(1, f"age {copy}", frame.age + copy)
    sureness = []
    for on in (False, True):
        analysis = analysed(pool, frame, ["naive-bayes"], scheme=Scheme(folds=2), calibrate=on)
        model = open_model(saved_model(pool, analysis, "naive-bayes", tmp_path)).model
        sureness.append(model.predict_proba(analysis.run.problem.inputs, np.arange(300)).max(1))
    assert sureness[0].mean() > 0.88 and sureness[1].mean() < 0.82


@pytest.fixture(scope="module")
def tree(pool, tmp_path_factory):
    analysis = analysed(pool, people(), [Choice("tree")], scheme=Scheme(folds=2))
    return parts_of(saved_model(pool, analysis, "tree", tmp_path_factory.mktemp("tree")))


@pytest.mark.parametrize(
    ("field", "value"), [("children", 0), ("children", 10**6), ("features", 99), ("features", -1)]
)
def test_a_tree_that_loops_or_points_outside_is_refused(tree, tmp_path, field, value):
    stored = json.loads(tree["manifest.json"])["members"][0]["predictor"][field]
    arrays = bytearray(tree["arrays.bin"])
    np.frombuffer(arrays, stored["type"], 4, stored["start"])[3] = value
    with pytest.raises(InputError, match="damaged"):
        open_model(packed(tree | {"arrays.bin": bytes(arrays)}, tmp_path / "m"))


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m["check_outputs"].reverse(),
        lambda m: m["members"][0].update(part="os.system"),
        lambda m: m["members"][0]["learned"].update(type="|O"),
        lambda m: m["members"][0]["learned"].update(shape=[10**12]),
        lambda m: m["encoding"]["encoders"].pop(),
        lambda m: m.update(members=[]),
    ],
)
def test_a_model_that_is_not_as_it_was_saved_is_refused(tree, tmp_path, change):
    manifest = json.loads(tree["manifest.json"])
    change(manifest)
    with pytest.raises(InputError, match="damaged"):
        open_model(packed(tree | {"manifest.json": json.dumps(manifest)}, tmp_path / "m"))


@pytest.mark.parametrize(("key", "field"), [("tree", "left_child"), ("boosting", "right")])
def test_a_looping_tree_of_format_1_is_refused(tmp_path, key, field):
    outer = parts_of(FIXTURES / "version-1" / f"{key}.foldwise-model")
    inner = parts_of(io.BytesIO(outer["estimator.skops"]))
    for name in (name for name in inner if name.endswith(".npy")):
        array = np.load(io.BytesIO(inner[name]))
        if field in (array.dtype.names or ()):
            array[field][0] = 0
            np.save(file := io.BytesIO(), array)
            inner[name] = file.getvalue()
    outer["estimator.skops"] = packed(inner, io.BytesIO()).getvalue()
    with pytest.raises(InputError, match="damaged"):
        open_model(packed(outer, tmp_path / "m"))


def test_both_formats_predict_with_scikit_learn_absent(tree, tmp_path):
    for name in ("sklearn", "skops"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    people(5).to_csv(tmp_path / "new.csv", index=False)
    old = FIXTURES / "version-1"
    for model, data in (
        (old / "boosting.foldwise-model", old / "new.csv"),
        (packed(tree, tmp_path / "m.foldwise-model"), tmp_path / "new.csv"),
    ):
        command = [sys.executable, ROOT / "main.py", "predict", model, data, "--out", "out.csv"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        assert len(pd.read_csv(tmp_path / "out.csv")) == len(pd.read_csv(data))
