"""Whatever validates: the run, and studies of it."""

from dataclasses import replace

from engine.charts.focus import Focus
from engine.common.errors import InputError
from engine.documents.work import Work
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.studies.study import Study, StudyKind
from engine.validation.forecast import Caution, caution
from engine.validation.review import Review
from engine.validation.runner import library_versions, run_plan

__all__ = ["Caution", "caution", "library_versions", "run", "study"]


def run(work: Work, reviewed: Review, pool: Pool, control: Control) -> Work:
    """Reports the growing Run. What the work holds already is reused, and its studies kept."""
    made = run_plan(reviewed, pool, control, work.run)
    return replace(work, plan=reviewed.plan).with_run(made)


def study(kind: StudyKind, focus: Focus, pool: Pool, control: Control) -> Study:
    from engine.studies.curves import complexity_curve, learning_curve
    from engine.studies.importance import importance

    made = focus.analysis.run
    choice = focus.chosen.result.choice
    if choice is None:
        raise InputError("An existing score is not fitted here. Select a classifier.")
    if kind == "complexity":
        return complexity_curve(made, choice, focus.setting, pool, control)
    if kind == "learning":
        return learning_curve(made, choice, pool, control)
    return importance(made, choice, pool, control)
