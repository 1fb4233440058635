"""Working out whatever a report or slides need, and the results do not yet hold."""

from collections.abc import Collection
from dataclasses import replace

from engine.analysis.history import history_table
from engine.charts.focus import Focus
from engine.common.errors import InputError
from engine.documents.dossier import Dossier
from engine.documents.work import Work
from engine.door.explaining import can_test_drivers
from engine.door.models import fit
from engine.door.running import study
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.studies.study import Study, StudyKind

SLIDE_SECTIONS = ("drivers",)


def gather(
    work: Work, focus: Focus, sections: Collection[str], pool: Pool, control: Control
) -> Dossier:
    """What cannot be worked out is left out, and the dossier says why."""
    model = None
    gaps = []
    is_fitted = focus.chosen.result.source == "fitted"
    if is_fitted and {"model", "drivers"} & set(sections):
        try:
            model = fit(focus.analysis, focus.chosen.key, pool, control).content
        except InputError as error:
            gaps.append(f"The model is left out. {error}")
    for kind in _lacking_studies(focus, sections) if is_fitted else ():
        try:
            focus = replace(focus, studies=(*focus.studies, _study(kind, focus, pool, control)))
        except InputError as error:
            gaps.append(f"The {kind} chart is left out. {error}")
    runs = None
    if "runs" in sections and work.history:
        runs = history_table([*work.history, focus.analysis.run])
    return Dossier(focus, work.publishing, work.test, work.stakes, model, runs, tuple(gaps))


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
