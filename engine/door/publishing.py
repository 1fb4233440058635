"""Working out whatever a report or slides need, and the results do not yet hold."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from engine.analysis.history import history_table
from engine.charts.focus import Focus
from engine.common.errors import InputError
from engine.documents.dossier import Dossier
from engine.documents.work import Work
from engine.door.explaining import can_test_drivers
from engine.door.models import fit
from engine.door.publishing_rows import OnShow, listed, told
from engine.door.running import study
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.studies.study import Study, StudyKind

SLIDE_SECTIONS = ("drivers",)
_OF_THE_MODEL = frozenset({"model", "drivers", "case", "list", "changes"})
T = TypeVar("T")


def gather(
    work: Work,
    focus: Focus,
    sections: Collection[str],
    pool: Pool,
    control: Control,
    shown: OnShow | None = None,
) -> Dossier:
    """What cannot be worked out is left out, and the dossier says why."""
    shown = shown or OnShow()
    gaps: list[str] = []

    def attempt(name: str, find: Callable[..., T], *arguments: object) -> T | None:
        try:
            return find(*arguments, pool, control)
        except InputError as error:
            gaps.append(f"The {name} is left out. {error}")
            return None

    saved = top = case = runs = None
    is_fitted = focus.chosen.result.source == "fitted"
    if is_fitted and _OF_THE_MODEL.intersection(sections):
        saved = attempt("model", fit, focus.analysis, focus.chosen.key)
    for kind in _lacking_studies(focus, sections) if is_fitted else ():
        if found := attempt(f"{kind} chart", _study, kind, focus):
            focus = replace(focus, studies=(*focus.studies, found))
    wants_list = "list" in sections or ("changes" in sections and shown.rows)
    if wants_list and not focus.chosen.is_baseline:
        top = attempt("list", listed, focus, saved, shown.rows)
    if saved and "case" in sections:
        case = attempt("case", told, focus, saved, shown)
    if "runs" in sections and work.history:
        runs = history_table([*work.history, focus.analysis.run])
    model = saved.content if saved else None
    return Dossier(
        focus, work.publishing, work.test, work.stakes, model, runs, tuple(gaps), top, case
    )


def _settings(focus: Focus) -> list[str]:
    entry = focus.chosen.result.classifier
    return list(entry.ladders) if entry else []


def _lacking_studies(focus: Focus, sections: Collection[str]) -> list[StudyKind]:
    kinds: list[StudyKind] = []
    if "drivers" in sections and can_test_drivers(focus):
        kinds.append("importance")
    if "fit" in sections:
        kinds.append("learning")
        if _settings(focus):
            kinds.append("complexity")
    return [kind for kind in kinds if focus.study(kind) is None]


def _study(kind: StudyKind, focus: Focus, pool: Pool, control: Control) -> Study:
    if kind == "complexity":
        focus = replace(focus, setting=_settings(focus)[0])
    return study(kind, focus, pool, control)
