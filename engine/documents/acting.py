"""What can be done with the predictions, for the report and the slides."""

import numpy as np

from engine.charts.focus import Focus
from engine.common import words
from engine.common.table import Heading, Table, table_of
from engine.documents.dossier import Dossier
from engine.predicting.acting import Outlook, validated_outlook

SURE = 0.9
_FLOORS = (0.0, 0.5, 0.7, SURE, 0.99)


def outlook_of(dossier: Dossier) -> Outlook:
    focus = dossier.focus
    return validated_outlook(focus.analysis, focus.chosen, focus.code, dossier.stakes)


def when_sure(focus: Focus, floor: float) -> tuple[float, float]:
    """The share of the rows whose likeliest class has this chance, and of those that are right."""
    scored = focus.chosen.scored
    classes = range(len(focus.analysis.run.problem.classes))
    is_sure = np.max([scored.scores(code) for code in classes], axis=0) >= floor
    is_right = (focus.chosen.predicted == scored.truth)[is_sure]
    return float(is_sure.mean()), float(is_right.mean()) if len(is_right) else np.nan


def sureness_table(focus: Focus) -> Table:
    rows = [
        (f"{floor:.0%} or more" if floor else "Any", *when_sure(focus, floor)) for floor in _FLOORS
    ]
    headings: list[Heading] = ["Chance of the likeliest class"]
    headings += [("Share of the rows", words.percent), ("Of those, right", words.percent)]
    title = f"{focus.name}: how often it is right, by how sure it is"
    return table_of(title, headings, rows, "From held-out predictions.")
