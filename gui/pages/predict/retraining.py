"""Adding a test's rows to the data, and running again."""

from pathlib import Path

from engine import workflows
from engine.data.dataset import ImportOptions
from engine.data.steps.kinds import Append, Attachment, Recode
from engine.prediction.separate_test import SeparateTest
from engine.validation.step_edits import adding
from gui.session.answering import File, PredictionRequest
from gui.session.predicting import PredictionController
from gui.session.running import Runner
from gui.session.state import Session
from gui.worker import Task


def _request(predictor: PredictionController, test: SeparateTest) -> PredictionRequest:
    """The one that made this test or, for a test kept from another day, one for its file."""
    if predictor.applied and predictor.applied.test is test:
        return predictor.request
    dataset = test.run.problem.dataset
    if test.source and Path(test.source).is_file():
        return PredictionRequest(rows=File.at(Path(test.source), dataset.used.sheet))
    return PredictionRequest()


def can_add(session: Session, predictor: PredictionController, test: SeparateTest) -> bool:
    """Not to a saved model, whose data is not here, and not rows that the data already has."""
    is_own = predictor.saved is None and not session.is_stale and not test.has_training_rows
    return is_own and isinstance(_request(predictor, test).rows, File | str)


def add_and_run(
    session: Session, runner: Runner, predictor: PredictionController, test: SeparateTest
) -> None:
    request, dataset = _request(predictor, test), session.dataset
    rows = request.rows
    assert isinstance(rows, File | str) and dataset is not None
    source = rows.path if isinstance(rows, File) else rows
    options = ImportOptions(
        sheet=rows.sheet if isinstance(rows, File) else None,
        day_first=dataset.asked.day_first,
        keep_case=dataset.asked.keep_case,
    )

    def done(table: Attachment) -> None:
        if session.dataset is not dataset:  # Another file was opened meanwhile.
            return
        plan = adding(session.plan, Append(table))
        pairs = tuple((label, name) for label, name in request.classes.items() if name)
        if pairs:
            plan = adding(plan, Recode(plan.selection.target, pairs))
        predictor.use_rows(None)
        session.edit(plan)
        runner.run()

    task = Task(
        lambda control: workflows.attach_as(
            source, options, request.renamed, session.io_pool, control
        ),
        done,
        label="Adding the rows…",
    )
    session.tasks.start("add rows", task)
