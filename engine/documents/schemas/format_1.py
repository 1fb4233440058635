"""Turns the manifests of format 1 into those of format 2."""

from typing import Any

Json = dict[str, Any]

# Format 1 said in words why rows were set aside: how each reason began and ended.
_REASONS = (
    ("no-score", "with no “", "” score"),
    ("no-target", "with no “", "”"),
    ("filter", "filtered out by “", "”"),
    ("class", "in a class that was set aside", ""),
    ("unknown-class", "with no class that the model knows", ""),
)


def migrated_project(manifest: Json) -> Json:
    run = manifest["run"]
    if run is None:
        return manifest
    changed = {
        "findings": [_finding(each) for each in run["findings"]],
        "set_aside": [_set_aside(phrase, count) for phrase, count in run["set_aside"]],
    }
    return manifest | {"run": run | changed}


def _finding(old: Json) -> Json:
    severity = ("note", "advice", "warning")[old["weight"]]
    return old | {"variant": "", "figures": None, "severity": severity}


def _set_aside(phrase: str, count: int) -> Json:
    for reason, start, end in _REASONS:
        if phrase.startswith(start) and phrase.endswith(end):
            column = phrase.removeprefix(start).removesuffix(end)
            return {"reason": reason, "count": count, "columns": [column] if column else []}
    raise ValueError(f"Format 1 never set rows aside as {phrase}.")
