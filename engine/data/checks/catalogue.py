"""The checks, in the order in which they run. A new one is one entry in CHECKS.

Loading this module registers every kind of Finding.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks import (
    appended,
    censoring,
    class_leaks,
    classes,
    columns,
    follow_up,
    identifiers,
    leaks,
    log_offer,
    logs,
    new_data,
    repeats,
    results,
    steps,
    transposed,
    values,
    weights,
)
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding
from engine.data.dataset import NO_NAMES, Note
from engine.data.problem import Problem
from engine.jobs.control import Control

# These define findings but no checks. A stored finding needs its class to be loaded.
_OTHER_FINDINGS = (appended, new_data, repeats, results)
_MOST_NOTES_OF_A_TOPIC = 8
_MOST_ROWS_NAMED = 12
# The topics of the receipt whose lines quote nothing of a row, and what is said for those that do.
_TOPICS_WITHOUT_CELLS = (
    *("Skipped row", "Short row", "Long row", "Hidden row", "Missing value", "Formula"),
    *("Sheet", "Column name", "Weights", NO_NAMES),
)
_TOPICS_WITH_CELLS = {
    "Unreadable cell": "what cannot be read counts as missing",
    "Merged spelling": "spellings of one category are merged",
    "Stand-in": "a number stands in for a limit, an infinite value or a short sum",
    "Encoding": "the encoding of the text had to be guessed",
}
Check = Callable[[CheckContext], Iterable[Finding]]

# These may leave columns out, and each sees only what those before it have left.
COLUMN_CHECKS: tuple[Check, ...] = (
    logs.find_bookkeeping,
    weights.find_weights,
    leaks.find_derived_leaks,
    leaks.find_parts_of_target,
    identifiers.find_identifiers,
    columns.find_constant_columns,
    censoring.find_what_tells_censoring,
    leaks.find_leaks,
    follow_up.find_follow_up_times,
    follow_up.find_follow_up,
    class_leaks.find_class_leaks,
)
CHECKS: tuple[Check, ...] = (
    transposed.find_transposed_table,
    steps.find_step_problems,
    logs.find_columns_of_today,
    log_offer.find_whole_summary,
    columns.find_existing_scores,
    weights.find_uneven_weights,
    classes.find_few_groups,
    classes.find_blank_like_class,
    classes.find_rare_classes,
    classes.find_imbalance,
    columns.find_time_order,
    columns.find_free_text,
    values.find_missing_codes,
    columns.find_serial_dates,
    values.find_extreme_values,
    columns.find_mostly_empty_columns,
    columns.find_category_codes,
    classes.find_sorting_by_target,
    classes.find_rows_set_aside,
)


def check_columns(
    problem: Problem, control: Control, groups: Array | None = None
) -> tuple[Problem, list[Finding]]:
    """Return the problem without the columns that must not be fitted, and the reasons.

    `groups` are those that the user has named.
    """
    problem = problem.leaving_out(())
    findings: list[Finding] = []
    sound = logs.columns_before_the_outcome(problem)
    for check in COLUMN_CHECKS:
        control.check()
        named = frozenset(name for each in findings if each.code == "leak" for name in each.columns)
        context = CheckContext(problem, groups=groups, named=named)
        is_of_all_rows = check is censoring.find_what_tells_censoring
        found = check(context if is_of_all_rows else context.without_censored())
        findings += (
            e for e in found if e.code != "leak" or not sound.issuperset(e.columns or [""])
        )
        names = (name for each in findings if each.leaves_out for name in each.columns)
        problem = problem.leaving_out(tuple(names))
    return problem, findings


def check_rest(context: CheckContext, control: Control) -> list[Finding]:
    findings: list[Finding] = []
    context = context.without_censored()
    for check in CHECKS:
        control.check()
        findings += check(context)
    return [*findings, *import_findings(context.problem.dataset.notes)]


@dataclass(frozen=True)
class FromReceipt(Finding, code="import"):
    line: str
    more: int  # Lines of the same topic that are not raised.
    topic: str = ""
    rows: tuple[int, ...] = ()  # The first few, as the spreadsheet counts.
    cells: int = 0

    @property
    def seen(self) -> str:
        return self.line

    @property
    def seen_without_cells(self) -> str:
        if self.topic in _TOPICS_WITHOUT_CELLS or (self.topic == "Guess" and not self.columns):
            return self.line
        what = _TOPICS_WITH_CELLS.get(self.topic, "how the file is written had to be guessed")
        place = words.named(self.columns) if self.columns else "the table"
        if not self.rows:
            return f"In {place}, {what}. The import receipt has the detail."
        noun = "row" if self.cells == 1 else "rows"
        return f"In {place}, {what}: {noun} {words.listed(self.rows, len(self.rows), self.cells)}."

    @property
    def why(self) -> str:
        return f"The import receipt has {self.more:,} more." if self.more else ""


def import_findings(receipt: Iterable[Note]) -> Iterator[Finding]:
    topics: dict[str, list[Note]] = defaultdict(list)
    for note in receipt:
        if not note.quiet:
            topics[note.topic].append(note)
    for notes in topics.values():
        shown, more = notes[:_MOST_NOTES_OF_A_TOPIC], len(notes) - _MOST_NOTES_OF_A_TOPIC
        for note in shown:
            unshown = max(more, 0) if note is shown[-1] else 0
            about = (note.column,) if note.column else ()
            rows = note.rows[:_MOST_ROWS_NAMED]
            yield FromReceipt(
                note.message, unshown, note.topic, rows, len(note.rows), columns=about
            )
