"""The explain command: what a saved model goes by, and why it says so of each row of a file."""

from dataclasses import dataclass, replace

import numpy as np

from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.cli.output import Json, json_number, table_text, wrapped
from engine.common import words
from engine.common.table import Table, table_of
from engine.data.dataset import Column
from engine.evaluation.studies import RankedDriver, untested_driver
from engine.inspection.drivers import Driver, drivers_of
from engine.inspection.explainer import Explainer, Shapley
from engine.inspection.odds import Equation, Term, equation_of, is_logistic
from engine.inspection.points_card import Condition, points_card
from engine.inspection.reasons import cell_text, column_equals
from engine.inspection.rules import Tree, is_tree
from engine.prediction.trained_model import TrainedModel
from engine.reporting.charts.by_hand import card_tables
from engine.reporting.results import model_tables
from engine.reporting.results.drivers import drivers_sentence
from engine.reporting.results.model_tables import rules_table
from engine.stats.metrics import METRICS

_MOST_LISTED = 30
_REASONS = 3


@dataclass(frozen=True)
class ExplainedRows:
    row_numbers: list[int]
    inputs: tuple[Column, ...]
    values: Shapley


class Explanation:
    def __init__(self, saved: TrainedModel, cases: ExplainedRows | None) -> None:
        self._explainer: Explainer = saved.explainer
        self._summary = saved.card.summary
        self._target = saved.card.plan.selection.target
        self._wording = saved.card.wording
        self._is_plain = saved.card.choice.classifier == PLAIN_LOGISTIC
        self._cases = cases
        self._card = points_card(saved.model)
        self._card_tables = card_tables(saved) if self._card else []
        intervals = saved.card.record.intervals if saved.card.record else {}
        self._may_have_signal = "auc" not in intervals or intervals["auc"][0] > 0.5
        model = self._explainer.model
        self._classes = model.classes
        self._has_many = model.positive is None
        self._drivers = drivers_of(self._explainer)
        plan = saved.card.plan
        references = dict(plan.references)
        picked = references.get(plan.selection.target)
        against = model.classes.index(picked) if picked in model.classes else 0
        others = [code for code in range(len(model.classes)) if code != against]
        codes = others if model.positive is None else [model.positive]
        self._equations: list[Equation] = []
        if is_logistic(self._explainer):
            self._equations = [
                equation_of(
                    self._explainer, code, not self._is_plain, references, against, dict(plan.units)
                )
                for code in codes
            ]

    @property
    def notes(self) -> list[str]:
        """What the model's file lacks, and what stands in for it."""
        training_summary, notes = self._explainer.training_summary, []
        if training_summary.is_estimated:
            notes.append(
                "This model was saved by an earlier release, with no summary of its training data. "
                "The average case is estimated from its means and ranges, so the base and the "
                "reasons are rough. Save the model again to mend that."
            )
        if training_summary.importance is None:
            notes.append(
                "The model holds no held-out importance. Importance here is how far each column "
                "moves its chances, which also counts what it has over-fitted."
            )
        return notes

    @property
    def equation_notes(self) -> list[str]:
        return list(
            dict.fromkeys(n for each in self._equations for n in model_tables.odds_notes(each))
        )

    def json(self) -> Json:
        answer: Json = {"drivers": list(map(self._driver_json, self._drivers))}
        if self._equations:
            answer["intercept"] = self._equations[0].intercept
            if self._has_many:
                answer["intercept"] = {self._classes[e.code]: e.intercept for e in self._equations}
            answer["terms"] = [self._term_json(t, e.code) for e in self._equations for t in e.terms]
        if card := self._card:
            answer["points"] = list(map(_condition_json, card.conditions))
            risks = zip(card.totals, card.risks.tolist(), strict=True)
            answer["risks"] = [{"total": total, "probability": risk} for total, risk in risks]
        if self._cases:
            answer["cases"] = self._cases_json(self._cases.values)
        return answer

    def _class_json(self, code: int | None) -> Json:
        """Name the class. With two classes, all is about the positive one, which is not named."""
        if not self._has_many:
            return {}
        return {"class": None if code is None else self._classes[code]}

    def _driver_json(self, driver: Driver) -> Json:
        answer = {"column": driver.column, "importance": driver.importance}
        return answer | {"direction": driver.direction} | self._class_json(driver.code)

    def _term_json(self, term: Term, code: int) -> Json:
        level = term.level
        if term.input.part and not (term.input.is_day and level is None):
            level = ": ".join(filter(None, (term.input.part, level)))
        answer: Json = {"column": term.input.schema.name, "level": level}
        answer |= {"coefficient": term.coefficient, "odds_ratio": json_number(term.odds_ratio())}
        if self._is_plain:
            interval = list(map(json_number, term.interval())) if term.estimate else None
            answer |= {"interval": interval, "p": json_number(term.p)}
            alone = term.unadjusted
            answer["unadjusted_odds_ratio"] = json_number(alone.odds_ratio()) if alone else None
        return answer | self._class_json(code)

    def _cases_json(self, values: Shapley) -> list[Json]:
        names = [known.name for known in self._explainer.columns]
        every = (values.probabilities, values.bases, values.contributions, values.codes)
        return [
            {"probability": own, "base": base, "contributions": dict(zip(names, each, strict=True))}
            | self._class_json(code)
            for own, base, each, code in zip(*(array.tolist() for array in every), strict=True)
        ]

    def text(self) -> str:
        model = self._explainer.model
        code = len(self._classes) - 1 if model.positive is None else model.positive
        ranked = self._nameable_drivers()
        sentence = " ".join(drivers_sentence(self._explainer, ranked, code, self._wording))
        tables = [_cut(self._drivers_table()), *self._card_tables]
        for equation in self._equations:
            outcome = model_tables.sides(equation, self._classes, self._wording)
            tables += [
                model_tables.odds_table(equation, outcome, wording=self._wording),
                model_tables.equation_table(equation, outcome),
            ]
        if is_tree(self._explainer):
            rules = rules_table(
                Tree(self._explainer), self._classes, code, model.threshold, self._wording
            )
            tables.append(_cut(rules))
        if self._cases:
            tables.append(self._cases_table(self._cases))
        parts = [wrapped(f"{self._summary}."), wrapped(sentence)]
        return "\n\n".join([*parts, *(f"{each.title}\n{table_text(each)}" for each in tables)])

    def _nameable_drivers(self) -> list[RankedDriver]:
        """Return those that were more than luck or, of a model that does not say, the largest."""
        held_out = self._explainer.training_summary.importance
        if held_out is not None and held_out.named is not None:
            names = {self._explainer.columns[at].name for at in held_out.named}
            clear = (each for each in self._drivers if each.column in names)
            return [RankedDriver((each.column,), each.importance) for each in clear]
        if not self._may_have_signal:
            return []
        return [untested_driver(each.column, each.importance) for each in self._drivers]

    def _drivers_table(self) -> Table:
        training_summary = self._explainer.training_summary
        measure = "Moves the chance by"
        if training_summary.importance:
            metric = METRICS[training_summary.importance.metric]
            measure = f"Fall in held-out {words.mid_sentence(metric.name)}"
        rows = []
        for each in self._drivers:
            direction: str = each.direction or ""
            if self._has_many and each.code is not None:
                direction += f" for {self._classes[each.code]}"
            rows.append((each.column, each.importance, direction))
        return table_of("Drivers", ["Column", (measure, words.decimal), "Direction"], rows)

    def _cases_table(self, cases: ExplainedRows) -> Table:
        values, rows = cases.values, []
        for row, steps in enumerate(values.contributions):
            reasons = (
                f"{column_equals(cases.inputs[at].name, cell_text(cases.inputs[at], row))} "
                f"({100 * steps[at]:+.1f})"
                for at in np.argsort(-np.abs(steps), kind="stable")[:_REASONS]
                if steps[at]
            )
            chances = values.probabilities[row], values.bases[row]
            name = self._classes[values.codes[row]]
            rows.append((cases.row_numbers[row], name, *chances, "; ".join(reasons)))
        return table_of(
            "ExplainedRows",
            [
                ("Row", str),
                "Class",
                ("Chance", words.percent),
                ("Average", words.percent),
                "Strongest reasons, in points",
            ],
            rows,
        )


def _condition_json(condition: Condition) -> Json:
    """Give the condition in words, and again as values for a program to test."""
    others = condition.other_than
    return {
        "column": condition.schema.name,
        "condition": condition.text,
        "points": condition.points,
        "at_least": condition.at_least,
        "below": condition.below,
        "levels": list(condition.levels),
        "other_than": None if others is None else list(others),
        "blank": condition.blank,
    }


def _cut(table: Table) -> Table:
    if len(table) <= _MOST_LISTED:
        return table
    fields = [
        replace(f, values=[f.values[row] for row in range(_MOST_LISTED)]) for f in table.fields
    ]
    return replace(table, title=f"{table.title} (the first {_MOST_LISTED})", fields=fields)
