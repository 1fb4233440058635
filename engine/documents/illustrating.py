"""A chart as the report and the slides show it."""

from engine.analysis.added_value import question
from engine.charts.catalogue import bystanders
from engine.charts.shapes import Chart, Lines
from engine.documents.dossier import Dossier

_MOST_CURVES = 6


def as_published(dossier: Dossier, key: str, chart: Chart, subject: str = "") -> Chart:
    """Unless the user has chosen its curves, a crowd narrows to those that the text is about.

    The curve called `subject` is shown whatever the user has hidden.
    """
    focus, figures = dossier.focus, dossier.publishing.figures
    is_crowded = isinstance(chart, Lines) and len(focus.analysis.ranked) > _MOST_CURVES
    if is_crowded and question(focus.analysis) and key not in dict(figures.hidden):
        figures = figures.hiding(key, (name for name in bystanders(focus) if name != focus.name))
    return figures.showing(key, subject, True).edited(key, chart)
