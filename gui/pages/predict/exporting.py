"""Exporting the list: every input cell, then rank and reasons."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common.arrays import Array
from engine.jobs.control import Control
from engine.reporting import list_notes
from gui.dialogs.saving import TABLES, save_in_background
from gui.pages.compare.exporting import with_results
from gui.session.answering import Selected
from gui.session.listing import REASONS, RankingController
from gui.session.state import Session
from gui.widgets.asking import ask_save

_MOST_EXPLAINED = 20_000


def export_list(
    parent: QWidget, session: Session, ranking: RankingController, kept: Array, is_of_results: bool
) -> None:
    """`kept` are positions in the list, in the order to write them."""
    if is_of_results:
        with_results(
            parent, session.results, lambda _: _export(parent, session, ranking, kept, True)
        )
    else:
        _export(parent, session, ranking, kept, False)


def _export(
    parent: QWidget, session: Session, ranking: RankingController, kept: Array, is_of_results: bool
) -> None:
    ranked, model, profit = ranking.ranked, ranking.model, ranking.profit
    if ranked is None:
        return
    listing, source = ranked.listing, ranked.asked.source
    path = ask_save(parent, "Export the list", f"{Path(listing.dataset.name).stem} list", TABLES)
    if path is None:
        return
    guard = session.guard()
    warning = session.results.warning if is_of_results else ""
    if isinstance(source, Selected):
        notes = list_notes.about_validated(source.analysis, source.evaluation)
    else:
        notes = list_notes.about_predictions(source.predictions, source.findings)
    about = list_notes.about_sheet(notes, len(kept), len(listing), profit)

    def write(control: Control) -> list[str]:
        guard.require_safe(path)  # Before the reasons, which may take a while.
        reasons: list[Sequence[str]] = []
        notices = []
        if model:
            first = kept[:_MOST_EXPLAINED]
            found = model.reasons(listing, first, REASONS, session.io_pool, control)
            blanks = [""] * (len(kept) - len(first))
            reasons = [[*(texts[row] for row in range(len(first))), *blanks] for texts in found]
            if blanks:
                notices.append(f"Only the top {len(first):,} rows were given reasons.")
        table = replace(listing.table(kept, reasons), warning=warning)
        export = workflows.export_table
        return notices + session.io_pool.call(export, table, path, guard, about, control=control)

    save_in_background(session, path, write)
