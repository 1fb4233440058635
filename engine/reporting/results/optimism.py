"""The table of the bootstrap's optimism-corrected scores."""

import numpy as np

from engine.common import words
from engine.common.arrays import defined_mean
from engine.common.table import FieldHeading, Table, table_of
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC, METRICS


def optimism_table(selection: ResultSelection) -> Table | None:
    study = selection.study("optimism")
    if study is None:
        return None
    on_all, on_draw = np.array(study.held_out, float), np.array(study.training, float)
    apparent, optimism = on_all[:, 0], defined_mean((on_draw - on_all)[:, 1:], 1)
    rows = [
        (metric.name, own, excess, own - excess, selection.chosen.value(metric))
        for metric, own, excess in zip(
            (AUC, METRICS["calibration_slope"]), apparent, optimism, strict=True
        )
        if not np.isnan(own)
    ]
    names = (f"On its own {selection.wording.rows}", "Optimism", "Corrected", "Cross-validated")
    headings: list[FieldHeading] = ["Score", *((name, words.decimal) for name in names)]
    run = selection.analysis.run
    is_by_row = run.folds.groups is None or run.test_design.sample.has_centres
    note = (
        f"Harrell's bootstrap, with {on_all.shape[1] - 1} draws of "
        f"{run.wording.rows if is_by_row else 'whole groups'}. Every step of fitting was "
        "repeated in each draw, the choice of columns and cut-offs too."
    )
    if run.folds.in_time_order:
        note += " It ignores the order in time, so go by the cross-validated scores."
    return table_of(f"{selection.name}, corrected for optimism", headings, rows, note)
