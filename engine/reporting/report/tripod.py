"""Where the report meets each item of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378).

The numbers are the checklist's. The words are ours, and only point to its own.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from engine.common.table import table_of
from engine.reporting.contents import SECTIONS
from engine.reporting.report.items import SectionItem

AUTHOR = "Author only"


class _Entry(NamedTuple):
    number: str
    topic: str
    sections: str = ""  # Their keys. Without any, only the author can supply it.
    to_add: str = ""


# fmt: off
_ENTRIES = (
    _Entry("1", "A title that names the population, the outcome and the kind of study"),
    _Entry("2", "An abstract", "summary", "Background, setting and conclusions"),
    _Entry("3a", "The clinical problem, and the models that exist for it"),
    _Entry("3b", "Who the model is for, who would use it, and when"),
    _Entry("3c", "Known differences in health between groups of people"),
    _Entry("4", "What the study set out to do"),
    _Entry("5a", "Where the data came from, and why it suits"),
    _Entry("5b", "When the data was collected"),
    _Entry("6a", "The kind and number of centres"),
    _Entry("6b", "Who could be included", "rows", "Any rule applied before the file was made"),
    _Entry("6c", "Treatment that people had"),
    _Entry("7", "Cleaning and checking the data", "rows methods", "Work done in other programs"),
    _Entry("8a", "What is predicted", "methods", "Its definition, timing and measurement"),
    _Entry("8b", "Who judged the outcome"),
    _Entry("8c", "Whether they were blind to the predictors"),
    _Entry("9a", "How candidate predictors were picked", "predictors", "The reasons for them"),
    _Entry("9b", "What each predictor is", "predictors", "How and when each was measured"),
    _Entry("9c", "Who judged any subjective predictor"),
    _Entry("10", "Why the study is this size", "size rows", "How the size was planned"),
    _Entry("11", "What was done about blanks", "predictors methods"),
    _Entry("12a", "Which rows trained and which tested", "rows methods"),
    _Entry("12b", "How predictors were coded and scaled", "methods"),
    _Entry("12c", "The classifiers, their tuning and their validation", "methods", "Why these"),
    _Entry("12d", "Allowing for clusters and sampling weights", "methods", "Whether there are any"),
    _Entry("12e", "The scores and plots that judge the models", "methods scores"),
    _Entry("12f", "Any recalibration or updating after a test"),
    _Entry("12g", "How predictions were made for a test", "test"),
    _Entry("13", "Any correction for unequal classes or to a prevalence", "methods"),
    _Entry("14", "How fairness was looked into", "subgroups", "Why these groups"),
    _Entry("15", "What the model gives, and its threshold", "methods", "Why this threshold"),
    _Entry("16", "How the test data was collected differently"),
    _Entry("17", "Ethical approval and consent"),
    _Entry("18a", "Who paid"),
    _Entry("18b", "Competing interests"),
    _Entry("18c", "Where the protocol is"),
    _Entry("18d", "Where the study is registered"),
    _Entry("18e", "Whether others can have the data"),
    _Entry("18f", "Whether others can rerun the analysis", "methods", "Where the project file is"),
    _Entry("19", "The part that patients and the public played"),
    _Entry("20a", "How many rows reached the analysis", "rows table-one"),
    _Entry("20b", "What the people were like", "table-one"),
    _Entry("20c", "How the test rows differ from the training rows", "table-one changes test"),
    _Entry("21", "Rows and events in each analysis", "rows table-one"),
    _Entry("22", "The model, in enough detail to use it", "model", "Where its file is"),
    _Entry("23a", "Performance, with intervals", "results comparisons subgroups test"),
    _Entry("23b", "Performance from one cluster to another", "subgroups"),
    _Entry("24", "Results of any updating"),
    _Entry("25", "What the results mean beside other studies"),
    _Entry("26", "Weaknesses of the study", "limitations", "Those of design and setting"),
    _Entry("27a", "What to do in practice with poor or missing inputs"),
    _Entry("27b", "The skill that a user needs"),
    _Entry("27c", "What should be studied next"),
)
# fmt: on


def appendix(places: Mapping[str, str]) -> Iterator[SectionItem]:
    """`places` says where each section that the report holds is, by its key."""
    yield (
        "The numbers are those of the TRIPOD+AI checklist (Collins and others, BMJ "
        "2024;385:e078378). The topics are put in our own words, and do not replace it. "
        f"“{AUTHOR}” marks what no analysis of the file can supply."
    )
    rows = [(each.number, each.topic, _where(each, places), each.to_add) for each in _ENTRIES]
    headings = ["Item", "Topic", "In this report", "For the author to add"]
    yield table_of("Where the report meets TRIPOD+AI", headings, rows)


def _where(entry: _Entry, places: Mapping[str, str]) -> str:
    keys = entry.sections.split()
    if not keys:
        return AUTHOR
    found = [places[key] for key in keys if key in places]
    return "; ".join(found) or f"Not included ({SECTIONS[keys[0]].name})"
