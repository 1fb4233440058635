"""Applying the reported model to the rows and the case that the user last had on show."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.table import Field, table_of
from engine.data.dataset import Dataset
from engine.inspection.case import Case
from engine.inspection.explainer import Explainer
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.ranking import REASON_NAMES, validated_list
from engine.reporting.inputs import CaseExplanation, ReportInputs, TopRows
from engine.reporting.results.history import history_table
from engine.reporting.selection import ResultSelection
from engine.storage.project import Project
from engine.validation.studies.study import Study, StudyKind
from engine.workflows.explaining import can_test_drivers
from engine.workflows.models import fit, joined_tables
from engine.workflows.opening import read
from engine.workflows.predicting import predict, reasons
from engine.workflows.running import study

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel

_TOP = 25
TYPICAL_CASE = "A typical case"
SLIDE_SECTIONS = ("drivers",)
_OF_THE_MODEL = frozenset({"model", "drivers", "case", "list", "changes"})
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class NewRows:
    source: Dataset | Path
    rows: Array | None = None  # None for all.
    renamed: Mapping[str, str] = field(default_factory=dict)
    classes: Mapping[str, str | None] = field(default_factory=dict)
    tables: Mapping[str, Dataset] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ViewState:
    """What Predict and Explain were last asked about. A project does not keep it."""

    rows: NewRows | None = None  # None for the validated ones.
    case: Case | None = None  # None for the typical one.
    case_name: str = TYPICAL_CASE


def listed(
    focus: ResultSelection,
    saved: TrainedModel | None,
    new: NewRows | None,
    pool: Pool,
    control: Control,
) -> TopRows:
    """An existing score has no model, so it lists the validated rows, without reasons."""
    analysis = focus.analysis
    applied = None
    if saved and new:
        dataset = new.source
        if isinstance(dataset, Path):
            dataset = read(dataset, saved.import_options, pool, control)
        tables = {**joined_tables(analysis.run.problem), **new.tables}
        applied = predict(saved, dataset, pool, control, new.rows, new.renamed, new.classes, tables)
        listing = applied.predictions.listing(analysis.positive)
    else:
        listing = validated_list(analysis, focus.chosen, analysis.positive)
    top = listing.order[:_TOP]
    found = reasons(saved, listing, top, len(REASON_NAMES), pool, control) if saved else []
    fields = [
        Field(name, [texts[row] for row in range(len(top))])
        for name, texts in zip(REASON_NAMES, found, strict=False)
    ]
    source = listing.dataset.name
    title = f"The top {len(top):,} of {words.counted(len(listing), 'row')} of {source}"
    if applied is None:
        note = "Each is ranked by a model that did not learn from it." if saved else ""
        table = replace(listing.shown(top, fields), title=title, note=note)
        return TopRows(source, listing.summary(), table)
    table = replace(listing.shown(top, fields), title=title)
    catch = None if listing.code is None else applied.catch(listing, None)
    return TopRows(source, listing.summary(catch), table, applied.findings, applied.changes)


def told(
    focus: ResultSelection, saved: TrainedModel, shown: ViewState, pool: Pool, control: Control
) -> CaseExplanation:
    """A case that was put to a model of other columns gives way to the typical one."""
    from engine.reporting.charts.explaining import waterfall

    explainer = saved.explainer
    case, name = shown.case, shown.case_name
    if case is None or case.known != explainer.columns:
        case, name = Case.typical(explainer), TYPICAL_CASE
    raw = explainer.raw(case.cells)
    chances = explainer.predict_proba(raw)[0]
    code = int(chances.argmax()) if focus.analysis.positive is None else focus.code
    outcome = f"{focus.target} = {explainer.model.classes[code]}"
    values = pool.call(Explainer.shapley, explainer, raw, code, control=control)
    rows = [
        (focus.title(known.name), case.text(place), case.remark(place))
        for place, known in enumerate(case.known)
    ]
    table = table_of("The case", ["Column", "Value", "Remark"], rows)
    if not any(remark for *_, remark in rows):
        table = replace(table, fields=table.fields[:-1])
    caption = f"{name}. {saved.card.name}, fitted on {saved.card.rows:,} rows."
    return CaseExplanation(
        f"{name}: the model gives a {words.percent(chances[code])} chance of {outcome}.",
        table,
        waterfall(explainer, case, values, outcome, caption),
    )


def gather(
    work: Project,
    focus: ResultSelection,
    sections: Collection[str],
    pool: Pool,
    control: Control,
    shown: ViewState | None = None,
) -> ReportInputs:
    """What cannot be worked out is left out, and the dossier says why."""
    shown = shown or ViewState()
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
    model = saved if saved else None
    return ReportInputs(
        focus, work.publishing, work.test, work.cost_benefit, model, runs, tuple(gaps), top, case
    )


def _settings(focus: ResultSelection) -> list[str]:
    entry = focus.chosen.result.classifier
    return list(entry.ladders) if entry else []


def _lacking_studies(focus: ResultSelection, sections: Collection[str]) -> list[StudyKind]:
    kinds: list[StudyKind] = []
    if "drivers" in sections and can_test_drivers(focus):
        kinds.append("importance")
    if "fit" in sections:
        kinds.append("learning")
        if _settings(focus):
            kinds.append("complexity")
    return [kind for kind in kinds if focus.study(kind) is None]


def _study(kind: StudyKind, focus: ResultSelection, pool: Pool, control: Control) -> Study:
    if kind == "complexity":
        focus = replace(focus, setting=_settings(focus)[0])
    return study(kind, focus, pool, control)
