"""The open work: what a project file holds."""

from dataclasses import dataclass

from engine.data.dataset import Dataset
from engine.studies.study import Study
from engine.validation.plan import Plan
from engine.validation.run import Run


@dataclass(frozen=True, eq=False)
class Work:
    dataset: Dataset
    plan: Plan  # As it stands now. The run keeps the one that it was made with.
    run: Run | None = None
    studies: tuple[Study, ...] = ()
    selected: str | None = None  # The key of the selected classifier.
    source: str | None = None  # The absolute path of the data file.
