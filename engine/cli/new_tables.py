"""The --join flags of predict."""

from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from engine import workflows
from engine.data.checks.finding import Finding
from engine.data.checks.steps import troubles
from engine.data.dataset import Dataset
from engine.data.names import name_key
from engine.data.steps.attachments import joining
from engine.data.steps.sequence import apply_steps
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.trained_model import TrainedModel


class NewData(NamedTuple):
    dataset: Dataset
    tables: dict[str, Dataset]
    findings: list[Finding]


def with_joins(saved: TrainedModel, dataset: Dataset, asked: Namespace, pool: Pool) -> NewData:
    """A file serves the model's own join by its key. Any other is joined to the new data first."""
    tables: dict[str, Dataset] = {}
    findings: list[Finding] = []
    for file, key in asked.join:
        waiting = (each for each in saved.joins if each.table.digest not in tables)
        own = [each for each in waiting if name_key(key) in map(name_key, (each.column, each.key))]
        if own:
            join = next((each for each in own if each.table.name == Path(file).name), own[0])
            options = saved.table_options(join)
            tables[join.table.digest] = workflows.read(Path(file), options, pool, Control())
        else:
            table = workflows.attach(Path(file), saved.import_options, pool, Control())
            stage = apply_steps(dataset, [joining(dataset, dataset.column(key).name, table)])
            dataset = stage.dataset
            findings += troubles(stage.outcomes[0])
    return NewData(dataset, tables, findings)
