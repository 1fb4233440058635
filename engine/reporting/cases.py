"""Works out the report's parts about single rows: the top of the list, and one case."""

from dataclasses import replace

from engine.common import class_words, words
from engine.common.table import Field, table_of
from engine.inspection.case import Case
from engine.inspection.explainer import Explainer
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.ranking import REASON_NAMES, validated_list
from engine.prediction.result import PredictionResult
from engine.prediction.trained_model import TrainedModel
from engine.reporting.charts.by_hand import case_note
from engine.reporting.charts.explaining import waterfall
from engine.reporting.inputs import TYPICAL_CASE, CaseExplanation, TopRows, ViewState
from engine.reporting.selection import ResultSelection

_TOP = 25


def top_rows(
    selection: ResultSelection,
    model: TrainedModel | None,
    result: PredictionResult | None,
    pool: Pool,
    control: Control,
    value_column: str | None = None,
) -> TopRows:
    """List the top of the new rows in `result`, or else of the validated rows.

    An existing score has no model, and so gives no reasons.
    """
    analysis = selection.analysis
    if result:
        ranked = result.predictions.ranked_list(analysis.positive, value_column)
    else:
        ranked = validated_list(analysis, selection.chosen, analysis.positive, value_column)
    top = ranked.order[:_TOP]
    fields = []
    if model:
        reasons = model.reasons(ranked, top, len(REASON_NAMES), pool, control)
        for name, texts in zip(REASON_NAMES, reasons, strict=True):
            fields.append(Field(name, [texts[row] for row in range(len(top))]))
    source = ranked.dataset.name
    title = f"The top {len(top):,} of {ranked.wording.counted(len(ranked))} of {source}"
    table = replace(ranked.shown(top, fields), title=title)
    if result is None:
        note = "Each is ranked by a model that did not learn from it." if model else ""
        return TopRows(source, ranked.summary(), replace(table, note=note))
    gains = None if ranked.code is None else result.gains(ranked, None)
    return TopRows(source, ranked.summary(gains), table, result.findings, result.changes)


def explain_case(
    selection: ResultSelection, model: TrainedModel, view: ViewState, pool: Pool, control: Control
) -> CaseExplanation:
    """Explain the case on show, or the typical one if that was put to a model of other columns."""
    explainer = model.explainer
    case, name = view.case, view.case_name
    if case is None or not case.is_for(explainer):
        case, name = Case.typical(explainer, selection.analysis.run.problem), TYPICAL_CASE
    raw = explainer.raw(case.cells)
    chances = explainer.predict_proba(raw)[0]
    code = int(chances.argmax()) if selection.analysis.positive is None else selection.code
    wording = selection.wording
    outcome = class_words.outcome(wording, model.card.classes[code])
    values = pool.call(Explainer.shapley, explainer, raw, code, control=control)
    rows = [
        (selection.title(field.name), case.text(place), case.remark(place))
        for place, field in enumerate(case.fields)
    ]
    table = table_of(f"The {wording.singular or 'case'}", ["Column", "Value", "Remark"], rows)
    if not any(remark for *_, remark in rows):
        table = replace(table, fields=table.fields[:-1])
    caption = f"{name}. {model.card.name}, fitted on {wording.counted(model.card.rows)}."
    chance = f"{name}: the model gives a {words.percent(chances[code])} chance of {outcome}."
    return CaseExplanation(
        f"{chance} {case_note(explainer, raw, code)}".strip(),
        table,
        waterfall(explainer, case, values, outcome, caption, wording, selection.title),
    )
