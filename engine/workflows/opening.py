"""A file, pasted cells, an example or a project, as Work."""

from pathlib import Path

from engine.common import words
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.data import examples
from engine.data.dataset import Dataset, ImportOptions
from engine.data.formats import TEXT_SUFFIXES
from engine.data.selection import Selection
from engine.data.steps.kinds import Attachment
from engine.data.target import guess_target
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.storage.project import Project
from engine.storage.set_up import SetUp
from engine.validation.plan import Plan

Source = Path | str  # A file, or pasted cells.


def is_project(source: Source) -> bool:
    from engine.storage import project_file

    return isinstance(source, Path) and project_file.is_project(source)


def open_work(source: Source, options: ImportOptions, pool: Pool, control: Control) -> Project:
    """A project as it was saved, or else the data with a first guess at what to predict."""
    from engine.storage.project_file import open_project

    if isinstance(source, Path) and is_project(source):
        if pool.low_priority:
            return pool.call(open_project, source.absolute(), control=control)
        return open_project(source)
    dataset = read(source, options, pool, control)
    path = str(source.resolve()) if isinstance(source, Path) else None
    return Project(dataset, Plan(Selection(guess_target(dataset))), source=path)


def open_set_up(path: Path) -> SetUp:
    """Only a project's plan, to repeat on other data."""
    from engine.storage import project_file

    return project_file.open_set_up(path)


def open_example(
    example: examples.Example, cache: Path, pool: Pool, control: Control, server: str
) -> Project:
    path = examples.download(example, cache, control, server) if example.openml_id else None
    dataset = pool.call(examples.load_example, example, path, control=control)
    return Project(dataset, Plan(Selection(guess_target(dataset))))


def read(source: Source, options: ImportOptions, pool: Pool, control: Control) -> Dataset:
    """The rows of a data file, of pasted cells or of a project."""
    from engine.data.reading.files import read_file, read_pasted

    if isinstance(source, str):
        return pool.call(read_pasted, source, options, control=control)
    if is_project(source):
        return open_work(source, options, pool, control).dataset
    if source.suffix.lower() == MODEL_SUFFIX:
        raise InputError(
            f"{words.quoted(source.name)} is a model, and holds no rows. Use it on the Predict "
            "page, or with “foldwise predict”."
        )
    # A damaged binary file can abort its reader's whole process, so that is a worker's risk.
    # Text is too, where this process has a window to keep quick.
    if source.suffix.lower() in TEXT_SUFFIXES and not pool.low_priority:
        return read_file(source, options)
    return pool.call(read_file, source.absolute(), options, control=control)


def attach(path: Path, options: ImportOptions, pool: Pool, control: Control) -> Attachment:
    """Another file's table, for a step to append or join."""
    from engine.data.steps.attachments import attached

    return attached(read(path, options, pool, control), path)


def sheet_names(path: Path, pool: Pool, control: Control) -> list[str]:
    from engine.data.reading import files

    return pool.call(files.sheet_names, path.absolute(), control=control)
