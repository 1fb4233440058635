"""Applying the reported model to the rows and the case that the user last had on show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.charts.focus import Focus
from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field, table_of
from engine.data.dataset import Dataset
from engine.documents.dossier import Listed, Told
from engine.door.models import SavedModel, joined_tables
from engine.door.opening import read
from engine.door.predicting import predict, reasons
from engine.explaining.case import Case
from engine.explaining.explainer import Explainer
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.predicting.listing import REASON_NAMES, validated_listing

_TOP = 25
TYPICAL_CASE = "A typical case"


@dataclass(frozen=True, eq=False)
class NewRows:
    source: Dataset | Path
    rows: Array | None = None  # None for all.
    renamed: Mapping[str, str] = field(default_factory=dict)
    classes: Mapping[str, str | None] = field(default_factory=dict)
    tables: Mapping[str, Dataset] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class OnShow:
    """What Predict and Explain were last asked about. A project does not keep it."""

    rows: NewRows | None = None  # None for the validated ones.
    case: Case | None = None  # None for the typical one.
    case_name: str = TYPICAL_CASE


def listed(
    focus: Focus, saved: SavedModel | None, new: NewRows | None, pool: Pool, control: Control
) -> Listed:
    """An existing score has no model, so it lists the validated rows, without reasons."""
    analysis = focus.analysis
    applied = None
    if saved and new:
        dataset = new.source
        if isinstance(dataset, Path):
            dataset = read(dataset, saved.options, pool, control)
        tables = {**joined_tables(analysis.run.problem), **new.tables}
        applied = predict(saved, dataset, pool, control, new.rows, new.renamed, new.classes, tables)
        listing = applied.predictions.listing(analysis.positive)
    else:
        listing = validated_listing(analysis, focus.chosen, analysis.positive)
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
        return Listed(source, listing.summary(), table)
    table = replace(listing.shown(top, fields), title=title)
    catch = None if listing.code is None else applied.catch(listing, None)
    return Listed(source, listing.summary(catch), table, applied.findings, applied.changes)


def told(focus: Focus, saved: SavedModel, shown: OnShow, pool: Pool, control: Control) -> Told:
    """A case that was put to a model of other columns gives way to the typical one."""
    from engine.charts.explaining import waterfall

    explainer = saved.content.explainer
    case, name = shown.case, shown.case_name
    if case is None or case.known != explainer.columns:
        case, name = Case.typical(explainer), TYPICAL_CASE
    raw = explainer.raw(case.cells)
    chances = explainer.chances(raw)[0]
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
    return Told(
        f"{name}: the model gives a {words.percent(chances[code])} chance of {outcome}.",
        table,
        waterfall(explainer, case, values, outcome, caption),
    )
