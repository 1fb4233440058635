"""What the user has chosen about the report and the figures. A project keeps it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.plotting.figures import FigureSettings


class Section(NamedTuple):
    name: str
    holds: str
    is_usual: bool = True


# In the report's order.
SECTIONS = {
    "summary": Section("Summary", "The verdict, and the score to expect."),
    "rows": Section("Flow of rows", "From the file to the analysis, with the inclusion rule."),
    "predictors": Section("Predictors", "Each column that was learned from, with its blanks."),
    "table-one": Section("Summary table", "Each column described overall and by class."),
    "columns": Section("Charts of columns", "Each predictor's distribution by class.", False),
    "methods": Section("Methods", "Paragraphs fit for a paper."),
    "size": Section("Sample size", "Whether there are enough cases, by Riley's criteria."),
    "results": Section("Results", "Scores with intervals, ROC curves, confusion and calibration."),
    "comparisons": Section("Comparisons", "Differences, with their intervals and tests."),
    "runs": Section("Earlier runs", "Each set-up that was tried, and what changed.", False),
    "more": Section("Further charts", "Gains, thresholds, score distributions and folds.", False),
    "subgroups": Section("Subgroups", "Scores within the values of columns.", False),
    "model": Section("The model", "Its settings, and its odds ratios, equation or rules."),
    "drivers": Section("Drivers", "The columns that it goes by, and in which direction."),
    "case": Section("One case", "The values and reasons of the one last on Explain.", False),
    "fit": Section("Over- and under-fitting", "With learning and complexity curves.", False),
    "bootstrap": Section("Bootstrap", "The AUC and slope, corrected for optimism.", False),
    "mistakes": Section("Mistakes", "The most confident ones. This prints rows of data.", False),
    "list": Section("Top of the list", "With reasons. This prints rows of data.", False),
    "acting": Section("Acting on the predictions", "What the top of the list holds.", False),
    "changes": Section("Changes in new rows", "If Predict has been given any.", False),
    "test": Section("Separate test", "Results on other rows, if the Test page has any."),
    "limitations": Section("Limitations", "What the checks found, and what qualifies the scores."),
    "scores": Section("What the scores mean", "A line on each."),
    "tripod": Section("Appendix: TRIPOD+AI", "Where each item is, and which are yours to supply."),
}
USUAL_SECTIONS = tuple(key for key, section in SECTIONS.items() if section.is_usual)


@dataclass(frozen=True)
class ReportSettings:
    title: str = ""  # Empty for one that names the target.
    sections: tuple[str, ...] = USUAL_SECTIONS
    subgroups: tuple[str, ...] = ()  # The columns. Empty for the first few categories.
    figures: FigureSettings = field(default_factory=FigureSettings)
