"""The flags that say what a report holds."""

from argparse import Namespace
from dataclasses import replace

from engine import workflows
from engine.common import words
from engine.common.errors import InputError


def with_report_flags(
    chosen: workflows.ReportSettings, asked: Namespace
) -> workflows.ReportSettings:
    if (asked.title or asked.sections) and not (asked.out or asked.save):
        raise InputError("--title and --sections are about the report, so they need --out.")
    if asked.title is not None:
        chosen = replace(chosen, title=asked.title)
    if asked.sections is None:
        return chosen
    wanted = [key.strip().lower() for key in asked.sections.split(",")]
    if unknown := [key for key in wanted if key not in (*workflows.SECTIONS, "all")]:
        raise InputError(
            f"The report has no section {words.named(unknown)}. Its sections are "
            f"{words.listed(workflows.SECTIONS, len(workflows.SECTIONS))}."
        )
    return replace(
        chosen, sections=tuple(k for k in workflows.SECTIONS if {k, "all"} & set(wanted))
    )
