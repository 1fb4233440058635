"""Converts a project of format 2 to format 3."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.problem import build_problem
from engine.data.steps.sequence import stage_before
from engine.stats.calibration import with_prior
from engine.storage.archive import Archive, Json
from engine.storage.migrations.steps_2 import may_differ, upgrade_steps
from engine.storage.schemas.project import DATA, TEST, history_prefix, read_manifest, table_part
from engine.storage.schemas.run import StoredRun

_TEST_ROWS = "test"  # In the place of a digest.


def migrate(archive: Archive) -> Archive:
    archive = replace(archive, manifest=upgrade_steps(archive.manifest))
    content = archive.manifest
    runs: list[Json] = [*filter(None, [content["run"]]), *content.get("history", ())]
    if any(run["plan"]["selection"].get("steps") for run in runs):
        _mark_outdated_runs(archive)
    if content["run"]:
        _correct_thresholds((content["plan"], content["run"]["plan"]), content["run"], archive, "")
    for index, run in enumerate(content.get("history", ())):
        _correct_thresholds((run["plan"],), run, archive, history_prefix(index))
    return _with_test_rows(archive) if content.get("test") and content["run"] else archive


def _mark_outdated_runs(archive: Archive) -> None:
    manifest, content = read_manifest(archive), archive.manifest
    dataset = manifest.dataset.restore(archive.read_table(DATA))
    if manifest.run:
        content["run"]["is_outdated"] = _is_outdated(manifest.run, dataset, archive, "")
    for index, run in enumerate(manifest.history):
        prefix = history_prefix(index)
        content["history"][index]["is_outdated"] = _is_outdated(run, dataset, archive, prefix)


def _is_outdated(run: StoredRun, dataset: Dataset, archive: Archive, prefix: str) -> bool:
    """Tell whether the steps may now make another table than the run was made from.

    Which rows a filter kept is stored, so a filter is judged by what it does today.
    """
    selection = run.plan.selection
    try:
        problem = build_problem(dataset, selection)
    except InputError:
        return True
    doubted = [
        step
        for position, step in enumerate(selection.steps)
        if may_differ(step, stage_before(dataset, selection.steps, position, selection.kinds))
    ]
    if not all(step.is_filter for step in doubted):
        return True
    used = np.flatnonzero(archive.read_table(f"{prefix}rows.parquet")["class"].to_numpy() >= 0)
    return bool(doubted) and not np.array_equal(used, problem.rows)


def _correct_thresholds(plans: Sequence[Json], run: Json, archive: Archive, prefix: str) -> None:
    """A prevalence now corrects the chances, so a threshold set by hand moves along with them."""
    fitted = {result["key"] for result in run["results"] if result["source"] == "fitted"}
    for plan in plans:
        if not plan["prevalence"] or plan["positive"] not in run["classes"]:
            continue
        codes = archive.read_table(f"{prefix}rows.parquet")["class"].to_numpy()
        share = np.mean(codes[codes >= 0] == run["classes"].index(plan["positive"]))
        factors = np.array([(1 - plan["prevalence"]) / (1 - share), plan["prevalence"] / share])
        for key, threshold in plan["thresholds"]:
            if key in fitted and threshold["rule"] == "fixed":
                chances = np.array([[1 - threshold["value"], threshold["value"]]])
                threshold["value"] = float(with_prior(chances, factors)[0, 1])


def _with_test_rows(archive: Archive) -> Archive:
    """Format 2 kept a test's rows with the target as the steps left it.

    They can test another model only if no step changed its values.
    """
    manifest, content = read_manifest(archive), archive.manifest
    assert manifest.run is not None
    selection = manifest.run.plan.selection
    is_renamed = any(step.renames and selection.target in step.makes for step in selection.steps)
    altered = {name for step in selection.steps for name in (*step.alters, step.derives)}
    if is_renamed or selection.target in altered:
        return archive
    test = content["test"]
    tables = content.get("tables", {}) | {
        _TEST_ROWS: {"dataset": test["dataset"], "source": test.get("source")}
    }
    rows: Json = {"table": _TEST_ROWS, "renamed": {}, "classes": {}, "joined": {}}
    parts = {**archive.added_parts, table_part(_TEST_ROWS): archive.read(TEST + DATA)}
    return Archive(content | {"tables": tables, "test_rows": rows}, archive.file, parts)
