"""Plain readings of a classifier's fit, of its curves, and of whether it had enough cases."""

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Classifier
from engine.common import words
from engine.common.class_words import UNNAMED
from engine.common.table import Table, table_of
from engine.common.wording import Wording
from engine.evaluation.analysis import Analysis
from engine.evaluation.diagnosis import Fit, diagnose, diagnosis_metric
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.sample_size import ASSUMED_SHARE, SampleSize, sample_size
from engine.evaluation.studies import fold_means, learning_gain, plateau
from engine.stats.metrics import METRICS
from engine.validation.studies.study import Study

OVER, UNDER = "Over-fitting", "Under-fitting"


def _advice(fit: Fit, entry: Classifier, rows: str) -> tuple[str, str]:
    """Return a reading, and the next step."""
    if_behind = "Tuning may help a little." if entry.ladders else entry.too_stiff
    return {
        "fits-noise": (
            OVER,
            f"It learns noise by heart. Only better columns or more {rows} can help.",
        ),
        "no-pattern": (
            "Nothing to fit",
            f"No classifier finds a pattern. Try other columns, or more {rows}.",
        ),
        "over-fits": (OVER, entry.too_flexible),
        "a-little-behind": ("A little behind", if_behind),
        "under-fits": (UNDER, entry.too_stiff),
        "at-limit": (
            "Near the data's limit",
            "Very different classifiers tie. New columns may help.",
        ),
        "unrivalled": (
            "No sign of over-fitting",
            "Run other classifiers too, to see whether more can be had.",
        ),
        "fits-well": ("Fits well", f"See the learning curve: more {rows} may help."),
    }[fit]


def diagnosis_table(analysis: Analysis) -> Table:
    rows = []
    for each in analysis.fitted:
        assert each.result.classifier
        diagnosis = diagnose(analysis, each)
        reading, step = _advice(diagnosis.fit, each.result.classifier, analysis.run.wording.rows)
        if diagnosis.better:
            step += f" Or take {analysis.name(diagnosis.better)}, which did better."
        rows.append((analysis.name(each), diagnosis.training, diagnosis.held_out, reading, step))
    metric = diagnosis_metric(analysis)
    name = words.mid_sentence(metric.name)
    return table_of(
        "Training score beside held-out score",
        ["Classifier", (f"Training {name}", metric.show), (f"Held-out {name}", metric.show),
         "Reading", "Next step"],
        rows,
    )  # fmt: skip


def complexity_reading(study: Study) -> str:
    setting = CLASSIFIERS[study.choice.classifier].setting(study.setting)
    best = plateau(study).best
    score = METRICS[study.metric].show(fold_means(study.held_out)[best])
    folds = f"{len(study.held_out[best])} of the folds"
    return (
        f"The held-out score peaks at {words.mid_sentence(setting.name)} "
        f"{setting.show(study.points[best])} ({score} over {folds}). A value picked here flatters "
        "the score, since the same rows chose it; automatic tuning does not."
    )


def learning_reading(study: Study, wording: Wording = UNNAMED) -> str:
    learning, rows = learning_gain(study), wording.rows
    if learning is None:
        return f"The folds are too small to tell whether more {rows} would help."
    change = (
        f"going from {learning.from_rows:,.0f} to {learning.to_rows:,.0f} {rows} changed the "
        f"held-out {words.mid_sentence(METRICS[study.metric].name)} by {learning.gain:+.3f}"
    )
    return {
        "flat": f"More {rows} are unlikely to help much: {change}.",
        "unsure": f"More {rows} may help, but the folds disagree: {change}.",
        "rising": f"More {rows} would be likely to help: {change}, and it is still rising.",
    }[learning.trend]


def sample_size_text(analysis: Analysis, size: SampleSize) -> str:
    wording = analysis.run.wording
    rows = wording.counted(size.rows)
    if analysis.run.folds.groups is not None or analysis.run.problem.sample.is_weighted:
        independent = f"independent {wording.row}", f"independent {wording.rows}"
        rows = f"the equal of {words.counted(size.rows, *independent)}"
    if not (size.is_enough or size.may_overfit):
        return (
            "By Riley's criteria the study has enough cases for its columns, but too few to know "
            f"the overall risk to within 5 points: {rows}, where {size.needed:,} are needed."
        )
    enough = "enough" if size.is_enough else "too few"
    return (
        f"By Riley's criteria the study has {enough} cases for its columns: {rows}, where "
        f"{size.needed:,} are needed for {words.counted(size.parameters, 'parameter')}."
    )


def sample_size_table(analysis: Analysis, evaluation: Evaluation | None = None) -> Table | None:
    size = sample_size(analysis, evaluation)
    if size is None:
        return None
    aims = (
        "Little over-fitting: effects need shrinking by 10% at most",
        "Little optimism: the apparent R² is within 0.05 of the true",
        "The overall risk is known to within 5 points",
    )
    rows = [
        (aim, needed, size.rows, "yes" if size.rows >= needed else "no")
        for aim, needed in zip(aims, size.criteria, strict=True)
    ]
    source = "from the held-out predictions"
    if size.is_assumed:
        source = f"assumed, as {ASSUMED_SHARE:.0%} of the most possible"
    note = (
        f"{sample_size_text(analysis, size)} Cox and Snell's R² is "
        f"{words.decimal(size.r_squared)}, {source}."
    )
    if analysis.positive is None:
        note += " Each pair of classes must have enough, and this is the neediest."
    return table_of(
        "Enough cases?",
        [
            "Criterion",
            ("Needed", words.tally),
            (words.opening(analysis.run.wording.rows), words.tally),
            "Met",
        ],
        rows,
        note,
    )
