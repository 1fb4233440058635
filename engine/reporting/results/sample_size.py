"""Whether the study has enough cases for its columns, in words."""

from engine.common import words
from engine.common.table import Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.sample_size import ASSUMED_SHARE, SampleSize, sample_size


def sample_size_text(analysis: Analysis, size: SampleSize) -> str:
    rows = words.counted(size.rows, "row")
    if analysis.run.folds.groups is not None:
        rows = f"the equal of {words.counted(size.rows, 'independent row')}"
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
        ["Criterion", ("Needed", words.tally), ("Rows", words.tally), "Met"],
        rows,
        note,
    )
