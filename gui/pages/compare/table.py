"""The table of scores. Selecting a row selects that classifier everywhere."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QActionGroup, QColor, QIcon, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QMenu, QSizePolicy

from engine.evaluation.analysis import Analysis
from engine.plotting.shapes import Style
from engine.reporting.results import tables
from engine.reporting.results.caveats import why_no_interval
from engine.stats.metrics import METRICS
from engine.validation.run import Result
from gui.dialogs.comparisons import PrimaryDialog
from gui.session.results import Results
from gui.widgets import parts, preferences, theme
from gui.widgets.tables import Index, Role, TableModel, TableView
from gui.worker import Task

_FIRST_SCORES = ("accuracy", "auc", "auc" + tables.INTERVAL, tables.RUNTIME)


def _swatch(colour: str) -> QIcon:
    square = QPixmap(11, 11)
    square.fill(QColor(colour))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)  # Or Qt would tint it.
    return icon


class ResultsModel(TableModel):
    analysis: Analysis
    results: list[Result]
    keys: list[str]

    def result_at(self, row: int) -> Result:
        return self.results[self.source_row(row)]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        result, column = self.result_at(index.row()), index.column()
        if role == Role.DecorationRole and column == 0:
            return _swatch(Style(paper=theme.colours().card).tint(self.analysis.run.colour(result)))
        if result.error and column == 1:
            if role == Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
            if role == Role.DisplayRole:
                return f"No result. {result.error}"
        if role == Role.ToolTipRole:
            return parts.tip(result.error or self._explanation(result, column))
        return super().data(index, role)

    def _explanation(self, result: Result, column: int) -> str:
        if column == 0:
            entry, tuned = result.classifier, tables.tuned_text(result)
            about = entry.description if entry else "An existing score, evaluated as it is."
            return f"{about} Tuning chose: {tuned}." if tuned else about
        key, each = self.keys[column - 1], self.analysis.evaluations[result.key]
        if (metric := METRICS.get(key.removesuffix(tables.INTERVAL))) is None:
            return tables.RUNTIME_MEANING if key == tables.RUNTIME else tables.THRESHOLD_MEANING
        if math.isnan(each.value(metric)):
            return f"Undefined. {metric.undefined}"
        if metric.has_interval and each.interval(metric):
            return f"{metric.meaning} 95% interval: {tables.interval_text(each, metric)}."
        return why_no_interval(each) if key.endswith(tables.INTERVAL) else metric.meaning


class ResultsTable(TableView):
    def __init__(self, results: Results) -> None:
        self._model = ResultsModel()
        super().__init__("Results", results.session.tasks, self._model)
        self._results = results
        self.warning = lambda: results.warning
        saved = [key for key in preferences.recall_list("scores") if key in tables.score_names()]
        self._keys = saved or list(_FIRST_SCORES)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self._fits_each_row = True
        self.selectionModel().currentRowChanged.connect(self._picked)
        self._row_height -= 2
        self.measure()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.rearranged.connect(self._mark_rows)
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(lambda at: self.menu.popup(self.mapToGlobal(at)))

    def refresh(self, measure: bool = True) -> None:
        analysis, model = self._results.analysis, self._model
        if analysis is None:
            return
        table = tables.results_table(analysis, self._keys)
        fields = list(table.fields)
        for place, (before, key) in enumerate(pairwise(self._keys), 2):
            if key == before + tables.INTERVAL:  # Beside its score, it need not name it.
                fields[place] = replace(fields[place], name="95% interval")
        table = replace(table, fields=fields)
        model.analysis = analysis
        model.results = tables.listed_results(analysis)
        model.keys = self._keys
        by = model.sorted_by if model.order is not None else None
        if by and by[0] < len(table.fields):
            self._put(table, table.fields[by[0]].order(by[1]), by)
        else:
            metric, by = analysis.metric, None
            if metric.key in self._keys:
                by = self._keys.index(metric.key) + 1, metric.sign > 0
            self._put(table, None, by)
        if measure:
            self.measure()

    @property
    def _height_of_frame(self) -> int:
        scrolls = self.horizontalHeader().length() > self.width()
        bar = self.horizontalScrollBar().sizeHint().height() if scrolls else 0
        return self.horizontalHeader().maximumHeight() + bar + 1

    def height_within(self, room: int, fewest: int) -> int:
        """Return the height of as many whole rows as fit in `room`, but at least `fewest`."""
        height = self._height_of_frame
        for row in range(self._model.rowCount()):
            if row >= fewest and height + self.rowHeight(row) > room:
                break
            height += self.rowHeight(row)
        return height

    def _mark_rows(self) -> None:
        selection = self._results.selection
        self.clearSpans()
        for row in range(self._model.rowCount()):
            result = self._model.result_at(row)
            if result.error and len(self._keys) > 1:
                self.setSpan(row, 1, 1, len(self._keys))
            if selection and result.key == selection.chosen.key:
                with QSignalBlocker(self.selectionModel()):
                    self.setCurrentIndex(
                        self._model.index(row, max(0, self.currentIndex().column()))
                    )

    def _picked(self, index: Index) -> None:
        if index.isValid() and not (result := self._model.result_at(index.row())).error:
            self._results.select(result.key)

    def _fill_menu(self) -> None:
        results, menu = self._results, self.menu
        menu.clear()
        menu.addAction("&Copy the table", self.copy)
        ranks = menu.addMenu("&Rank by")
        ranks.setToolTipsVisible(True)
        group = QActionGroup(ranks)
        for metric in (each for each in METRICS.values() if each.can_rank):
            action = ranks.addAction(metric.name, partial(self._rank_by, metric.key))
            action.setCheckable(True)
            action.setChecked(metric.key == results.plan.ranking)
            action.setToolTip(metric.meaning)
            group.addAction(action)
        primary = menu.addAction("&Primary comparison…", self._name_primary)
        primary.setEnabled(len(results.plan.keys) > 1)
        clinical = menu.addMenu("C&linical scores")
        clinical.setToolTipsVisible(True)
        menu.addSeparator()
        for key, name in tables.score_names().items():
            holder = clinical if tables.is_clinical(key) else menu
            action = holder.addAction(name, partial(self.toggle_score, key))
            action.setCheckable(True)
            action.setChecked(key in self._keys)
            action.setToolTip(METRICS[key].meaning if key in METRICS else name)

    def _name_primary(self) -> None:
        results = self._results
        dialog = PrimaryDialog(self, results.plan)
        dialog.ask(lambda: results.edit(replace(results.plan, primary=dialog.primary)))

    def _rank_by(self, key: str) -> None:
        if key not in self._keys:
            self.toggle_score(key)
        self._model.order = None
        self._results.edit(replace(self._results.plan, ranking=key))

    def toggle_score(self, key: str) -> None:
        shown = set(self._keys) ^ {key}
        self._keys = [each for each in tables.score_names() if each in shown] or [key]
        preferences.remember("scores", self._keys)
        self._model.order = None
        analysis = self._results.analysis
        if analysis and tables.is_clinical(key):  # On large data these take a while.
            task = Task(lambda _: tables.results_table(analysis, [key]), lambda _: self.refresh())
            self._results.session.tasks.start(self._results.lane("scores"), task)
        else:
            self.refresh()
