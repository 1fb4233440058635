"""The manifest of a project file."""

from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from engine.classifiers.catalogue import CLASSIFIERS
from engine.data.steps.attachments import Attachment
from engine.plotting.figures import LETTERS, FigureSettings, FigureSize, Layout
from engine.prediction.new_rows import NewRows
from engine.prediction.profit import CostBenefit
from engine.prediction.separate_test import SeparateTest, Validated
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.storage.archive import Archive, require
from engine.storage.codec import from_json
from engine.storage.outputs import Output
from engine.storage.project import KeptModel
from engine.storage.schemas.dataset import StoredDataset
from engine.storage.schemas.run import StoredRun, require_known_plan
from engine.storage.schemas.steps import Attachments
from engine.validation.plan import Plan
from engine.validation.studies.study import Study

DATA = "data.parquet"
TEST = "test-"  # Begins the names of a separate test's parts.
_MAX_FIGURE_MEASURE = 1200  # In millimetres, or in dots per inch.


class StoredTable(Struct, frozen=True):
    """Another file's table, without its cells."""

    dataset: StoredDataset
    source: str | None


class StoredNewRows(Struct, frozen=True):
    """NewRows, with digests in the place of their tables."""

    table: str | None
    renamed: dict[str, str]
    classes: dict[str, str | None]
    joined: dict[str, str]
    as_of: str = ""

    @classmethod
    def of(cls, rows: NewRows) -> Self:
        joined = {old: table.digest for old, table in rows.joined.items()}
        table = rows.table.digest if rows.table else None
        return cls(table, dict(rows.renamed), dict(rows.classes), joined, rows.as_of)

    def restore(self, tables: Attachments) -> NewRows:
        joined = {old: tables[digest] for old, digest in self.joined.items()}
        table = None if self.table is None else tables[self.table]
        return NewRows(table, self.renamed, self.classes, joined, self.as_of)


class StoredKeptModel(Struct, frozen=True):
    latest: dict[str, str]
    rows: StoredNewRows

    @classmethod
    def of(cls, kept: KeptModel) -> Self:
        return cls(kept.latest, StoredNewRows.of(kept.rows))

    def restore(self, tables: Attachments) -> KeptModel:
        return KeptModel(self.latest, self.rows.restore(tables))


class StoredTest(Struct, frozen=True):
    """A SeparateTest without its arrays, and without its plan, which is the project's run's."""

    dataset: StoredDataset
    run: StoredRun
    validated: dict[str, Validated]

    @classmethod
    def of(cls, test: SeparateTest) -> Self:
        dataset = StoredDataset.of(test.run.problem.dataset)
        return cls(dataset, StoredRun.of(test.run), dict(test.validated))


class StoredCostBenefit(Struct, frozen=True):
    """A CostBenefit without its way of writing money."""

    budget: int | None
    share: float
    action_cost: float
    case_value: float
    value_column: str | None
    success: float

    @classmethod
    def of(cls, cost_benefit: CostBenefit) -> Self:
        return cls(*(getattr(cost_benefit, name) for name in cls.__struct_fields__))

    def restore(self) -> CostBenefit:
        require((self.budget is None or self.budget > 0) and 0 < self.share <= 1)
        require(min(self.action_cost, self.case_value) >= 0 and 0 <= self.success <= 1)
        return CostBenefit(**asdict(self))


class StoredLayout(Struct, frozen=True):
    """A Layout, with the fields of its size among its own."""

    panels: tuple[str, ...]
    width: float
    height: float
    dpi: int
    greyscale: bool
    footer: bool

    @classmethod
    def of(cls, layout: Layout) -> Self:
        size = layout.figure_size
        return cls(layout.panels, size.width, size.height, size.dpi, size.greyscale, size.footer)

    def restore(self) -> Layout:
        require(0 < len(self.panels) <= len(LETTERS))
        measures = self.width, self.height, self.dpi
        require(all(0 < measure <= _MAX_FIGURE_MEASURE for measure in measures))
        return Layout(self.panels, FigureSize(*measures, self.greyscale, self.footer))


class StoredReportSettings(Struct, frozen=True):
    """ReportSettings, with the fields of its FigureSettings among its own."""

    title: str
    sections: tuple[str, ...]
    subgroups: tuple[str, ...]
    wording: tuple[tuple[str, str], ...]
    hidden: tuple[tuple[str, str], ...]
    intervals: bool
    layouts: tuple[StoredLayout, ...]

    @classmethod
    def of(cls, settings: ReportSettings) -> Self:
        return cls(
            title=settings.title,
            sections=settings.sections,
            subgroups=settings.subgroups,
            wording=settings.figures.wording,
            hidden=settings.figures.hidden,
            intervals=settings.figures.intervals,
            layouts=tuple(map(StoredLayout.of, settings.figures.layouts)),
        )

    def restore(self) -> ReportSettings:
        layouts = tuple(each.restore() for each in self.layouts)
        figures = FigureSettings(self.wording, self.hidden, self.intervals, layouts)
        sections = tuple(key for key in SECTIONS if key in self.sections)
        return ReportSettings(self.title, sections, self.subgroups, figures)


class ProjectManifest(Struct, frozen=True):
    dataset: StoredDataset
    plan: Plan
    run: StoredRun | None
    studies: tuple[Study, ...]
    selected: str | None = None
    source: str | None = None
    tables: dict[str, StoredTable] = {}  # By their digests.
    test: StoredTest | None = None
    stakes: StoredCostBenefit | None = None
    publishing: StoredReportSettings | None = None
    history: tuple[StoredRun, ...] = ()
    earlier_datasets: tuple[StoredDataset, ...] = ()  # That runs were made from.
    new_rows: StoredNewRows | None = None
    test_rows: StoredNewRows | None = None
    outputs: tuple[Output, ...] = ()
    kept: StoredKeptModel | None = None

    @property
    def cost_benefit(self) -> CostBenefit:
        return self.stakes.restore() if self.stakes else CostBenefit()

    @property
    def report_settings(self) -> ReportSettings:
        return self.publishing.restore() if self.publishing else ReportSettings()

    def __post_init__(self) -> None:
        for study in self.studies:
            require(all(names and set(names) <= set(study.points) for names in study.sets))
            require(len(study.sets) == len(study.together) and study.test_to_train >= 0)


def read_tables(archive: Archive) -> dict[str, Attachment]:
    stored_tables = from_json(archive.manifest.get("tables", {}), dict[str, StoredTable])
    tables = {}
    for digest, stored in stored_tables.items():
        dataset = stored.dataset.restore(archive.read_table(table_part(digest)))
        tables[digest] = Attachment(dataset.name, digest, dataset, stored.source)
    return tables


def read_manifest(archive: Archive, tables: Attachments | None = None) -> ProjectManifest:
    """The other files' tables are read first, since the plans' steps hold them."""
    tables = read_tables(archive) if tables is None else tables
    manifest = from_json(archive.manifest, ProjectManifest, tables)
    require_known_plan(manifest.plan)
    return manifest


def history_prefix(index: int) -> str:
    return f"earlier-{index}-"


def table_part(digest: str) -> str:
    return f"table-{digest}.parquet"


def require_whole_study(study: Study) -> None:
    """Refuse a study of an unknown setting, or one that lacks a score for any point and fold."""
    ladders = CLASSIFIERS[study.choice.classifier].ladders
    require(study.kind != "complexity" or study.setting in ladders)
    shape = np.array(study.held_out, float).shape
    require(len(shape) == 2 and shape[0] == len(study.points) and all(shape))
    require(study.kind == "importance" or np.array(study.training, float).shape == shape)
