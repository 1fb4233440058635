"""Turns a project of version 1 into one of version 2."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.common.errors import DamagedFile
from engine.data.dataset import date_text
from engine.data.steps.base import Step
from engine.data.steps.cut import Cut
from engine.data.steps.formulas.conditions import Condition, Conditions
from engine.data.steps.keep import Keep, drop_values
from engine.data.steps.recode import Recode, merge_values
from engine.data.target import guess_positive
from engine.storage.archive import Archive, Json, checked_codes
from engine.storage.codec import from_json, to_json
from engine.storage.schemas.run import UNLABELLED

# Version 1 said in words why rows were set aside: how each reason began and ended.
_REASONS = (
    ("no-score", "with no “", "” score"),
    ("no-target", "with no “", "”"),
    ("filter", "filtered out by “", "”"),
    ("class", "in a class that was set aside", ""),
    ("unknown-class", "with no class that the model knows", ""),
)


def migrate(archive: Archive) -> Archive:
    manifest = migrate_manifest(archive.manifest)
    if manifest["run"] is not None:
        manifest["run"] = _with_positive_class(manifest["run"], archive)
    return replace(archive, manifest=manifest)


def migrate_manifest(manifest: Json) -> Json:
    texts = {each["name"] for each in manifest["dataset"]["columns"] if each["kind"] == "text"}
    manifest = manifest | {"plan": _without_words(migrate_plan(manifest["plan"]), texts)}
    run = manifest["run"]
    if run is None:
        return manifest
    changed = {
        "plan": _without_words(migrate_plan(run["plan"]), texts),
        "findings": [_finding(each) for each in run["findings"]],
        "set_aside": [_set_aside(phrase, count) for phrase, count in run["set_aside"]],
    }
    return manifest | {"run": run | changed}


def migrate_plan(plan: Json) -> Json:
    """Its cuts, dropped classes, filters and merges become steps, in the order that they worked."""
    selection = plan["selection"]
    return plan | {"selection": selection | {"steps": to_json(list(_steps(selection)))}}


def _without_words(plan: Json, texts: set[str]) -> Json:
    """Version 1 never learned from words: text was left out or, if insisted on, a category."""
    selection = plan["selection"]
    kinds = dict.fromkeys(texts, "text") | dict(selection["kinds"])
    texts = {name for name, kind in kinds.items() if kind == "text"}
    insisted = sorted(texts.intersection(selection["included"]))
    unused = texts.difference(insisted, selection["excluded"], [selection["target"]])
    unused = unused.difference(selection["left_out"]) | unused.intersection(
        dict(selection["kinds"])
    )
    changed = {
        "kinds": list((dict(selection["kinds"]) | dict.fromkeys(insisted, "category")).items()),
        "excluded": [*selection["excluded"], *sorted(unused)],
    }
    return plan | {"selection": selection | changed}


def _with_positive_class(run: Json, archive: Archive) -> Json:
    """Version 1 could run a plan whose positive class had not been settled."""
    classes = from_json(run["classes"], tuple[str, ...])
    if run["plan"]["positive"] in (classes if len(classes) == 2 else [None]):
        return run
    codes = checked_codes(archive.read_table("rows.parquet")["class"], UNLABELLED, len(classes))
    positive = guess_positive(classes, np.bincount(codes[codes >= 0], minlength=len(classes)))
    # The thresholds and the prevalence were not about this class.
    settled: Json = {"positive": positive, "thresholds": [], "prevalence": None}
    return run | {"plan": run["plan"] | settled}


def _steps(selection: Json) -> Iterator[Step]:
    target = selection["target"]
    if selection["cuts"]:
        yield Cut(target, tuple(selection["cuts"]))
    if selection["dropped"]:
        yield drop_values(target, selection["dropped"])
    for rule in selection["filters"]:
        yield Keep(_conditions(rule).expression())
    if selection["merges"]:
        yield Recode(target, tuple((old, new) for old, new in selection["merges"]))


def _conditions(rule: Json) -> Conditions:
    column, least, most = rule["column"], rule["least"], rule["most"]
    if rule["values"] is not None:
        return Conditions((Condition(column, "one-of", tuple(rule["values"])),))
    # A range of dates, in days since 1970, ended a moment before midnight. Numbers had 4 decimals.
    if most is not None and abs(most % 1 - 0.99999) < 1e-7:
        least, most = date_text(least), date_text(most // 1)
    bounds = []
    if least is not None:
        bounds.append(Condition(column, ">=", (least,)))
    if most is not None:
        bounds.append(Condition(column, "<=", (most,)))
    return Conditions(tuple(bounds) or (Condition(column, "filled"),))


def _finding(old: Json) -> Json:
    severity = ("note", "advice", "warning")[old["weight"]]
    remedies = [_remedy(remedy, old["columns"]) for remedy in old["remedies"]]
    return old | {"variant": "", "figures": None, "severity": severity, "remedies": remedies}


def _remedy(old: Json, columns: list[str]) -> Json:
    step_for = {"drop-classes": drop_values, "merge-classes": merge_values}.get(old["action"])
    if step_for is None:
        return old
    step = to_json(step_for(columns[0], old["names"]))
    return old | {"action": "add-steps", "names": [], "steps": [step]}


def _set_aside(phrase: str, count: int) -> Json:
    for reason, start, end in _REASONS:
        if phrase.startswith(start) and phrase.endswith(end):
            column = phrase.removeprefix(start).removesuffix(end)
            return {"reason": reason, "count": count, "columns": [column] if column else []}
    raise DamagedFile(f"Version 1 never set rows aside as {phrase}.")
