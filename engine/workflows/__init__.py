"""The front door: all that the window and the commands may ask the engine to do.

It is private to this project. Importing it is quick, since each function loads its own libraries.
"""

from engine.data.target import ContinuousTarget
from engine.jobs.pool import Pool
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.reporting.results.verdict import Verdict
from engine.storage.project import Project
from engine.storage.set_up import SetUp
from engine.validation.checked_plan import CheckedPlan, check_plan, scheme_used
from engine.validation.studies.study import Study, StudyKind
from engine.workflows.explaining import can_test_drivers, with_drivers
from engine.workflows.exporting import (
    Picture,
    charts_in,
    export,
    export_charts,
    export_folder,
    folder_outputs,
    guard_of,
    require_table_name,
    save,
)
from engine.workflows.models import (
    describe_model,
    fit,
    joined_tables,
    open_model,
    raw_rows,
    save_model,
)
from engine.workflows.opening import (
    Source,
    attach,
    is_project,
    open_example,
    open_set_up,
    open_work,
    read,
    sheet_names,
)
from engine.workflows.predicting import (
    OLD_MODEL,
    PredictionResult,
    about_list,
    attach_as,
    export_list,
    predict,
    reasons,
    separate_test_of,
)
from engine.workflows.publishing import SLIDE_SECTIONS, TYPICAL_CASE, NewRows, ViewState, gather
from engine.workflows.reviewing import Reviewed, reopened
from engine.workflows.running import (
    Analysed,
    CostWarning,
    analyse,
    compute_pool,
    cost_warning,
    io_pool,
    library_versions,
    run,
    study,
)
from engine.workflows.sharing import WayToShare, share, ways_to_share

__all__ = [
    "OLD_MODEL",
    "SECTIONS",
    "SLIDE_SECTIONS",
    "TYPICAL_CASE",
    "Analysed",
    "CheckedPlan",
    "ContinuousTarget",
    "CostWarning",
    "NewRows",
    "Picture",
    "Pool",
    "PredictionResult",
    "Project",
    "ReportSettings",
    "Reviewed",
    "SetUp",
    "Source",
    "Study",
    "StudyKind",
    "Verdict",
    "ViewState",
    "WayToShare",
    "about_list",
    "analyse",
    "attach",
    "attach_as",
    "can_test_drivers",
    "charts_in",
    "check_plan",
    "compute_pool",
    "cost_warning",
    "describe_model",
    "export",
    "export_charts",
    "export_folder",
    "export_list",
    "fit",
    "folder_outputs",
    "gather",
    "guard_of",
    "io_pool",
    "is_project",
    "joined_tables",
    "library_versions",
    "open_example",
    "open_model",
    "open_set_up",
    "open_work",
    "predict",
    "raw_rows",
    "read",
    "reasons",
    "reopened",
    "require_table_name",
    "run",
    "save",
    "save_model",
    "scheme_used",
    "separate_test_of",
    "share",
    "sheet_names",
    "study",
    "ways_to_share",
    "with_drivers",
]
