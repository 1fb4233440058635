"""Adding a test's rows to the data, and running again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from engine import workflows
from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.attachments import attached
from engine.data.steps.kinds import Append, Attachment, Recode
from engine.jobs.control import Control
from engine.prediction.separate_test import SeparateTest
from engine.validation.step_edits import adding
from gui.session.answering import File, PredictionRequest
from gui.session.predicting import PredictionController
from gui.session.running import Runner
from gui.session.state import Session
from gui.worker import Task


def _request(predictor: PredictionController, test: SeparateTest) -> PredictionRequest:
    """Return the request that made this test or, for a stored test, one for its file."""
    if predictor.applied and predictor.applied.test is test:
        return predictor.request
    dataset = test.run.problem.dataset
    if test.source and Path(test.source).is_file():
        return PredictionRequest(rows=File.at(Path(test.source), dataset.used.sheet))
    return PredictionRequest()


def can_add(session: Session, predictor: PredictionController, test: SeparateTest) -> bool:
    """Whether the model's own data is open and current, and does not hold these rows yet."""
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

    def read(control: Control) -> Attachment:
        table = workflows.read(source, options, session.io_pool, control)
        path = source if isinstance(source, Path) else None
        return attached(_with_model_names(table, request.renamed), path)

    session.tasks.start("add rows", Task(read, done, label="Adding the rows…"))


def _with_model_names(dataset: Dataset, renamed: Mapping[str, str]) -> Dataset:
    """Rename the columns that `renamed` matches to a model's, and drop any in their way."""
    names = {found: name for name, found in renamed.items()}
    kept = (each for each in dataset.columns if each.name in names or each.name not in renamed)
    columns = tuple(replace(each, name=names.get(each.name, each.name)) for each in kept)
    return replace(dataset, columns=columns)
