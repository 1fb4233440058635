"""What a chart is about: the analysis, the selected classifier, and the viewer's choices."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.common import words
from engine.common.class_words import outcome
from engine.common.wording import Wording
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.reporting.weighting import weighted_how
from engine.validation.schemes import describe
from engine.validation.studies.optimism import can_be_corrected
from engine.validation.studies.study import Study, StudyKind


@dataclass(frozen=True)
class ResultSelection:
    analysis: Analysis
    key: str | None = None
    studies: tuple[Study, ...] = ()
    one_class: int | None = None  # Of many classes, the one set against the rest.
    percentages: bool = False
    setting: str = ""  # For the complexity curve.
    column: str = ""  # For subgroups.
    cell: tuple[int, int] | None = None  # Of the confusion matrix, for its rows.
    out_of_date: bool = False  # Whatever is exported then says so.

    @property
    def chosen(self) -> Evaluation:
        return self.analysis.evaluations.get(self.key or "") or self.analysis.leader

    @property
    def is_fitted(self) -> bool:
        """Whether it is a classifier fitted here, and not the baseline or an existing score."""
        return self.chosen.result.source == "fitted"

    @property
    def can_test_drivers(self) -> bool:
        """Whether the classifier's columns are few enough to shuffle one by one."""
        from engine.validation.studies.importance import MOST_COLUMNS

        problem = self.analysis.run.problem_of(self.chosen.result.choice)
        return self.is_fitted and len(problem.inputs) <= MOST_COLUMNS

    @property
    def name(self) -> str:
        return self.analysis.name(self.chosen)

    @property
    def code(self) -> int:
        """The class that curves are drawn for, by its position."""
        positive = self.analysis.positive
        return (self.one_class or 0) if positive is None else positive

    @property
    def class_name(self) -> str:
        return words.quoted(self.analysis.run.class_labels[self.code])

    @property
    def wording(self) -> Wording:
        return self.analysis.run.wording

    @property
    def members(self) -> str:
        """The rows of that class: “customers who left”."""
        return self.wording.members(self.analysis.run.problem.classes[self.code])

    @property
    def others(self) -> str:
        """The rows of the other class, or of all the others."""
        classes = self.analysis.run.problem.classes
        if len(classes) > 2:
            return f"other {self.wording.rows}"
        return self.wording.members(classes[1 - self.code])

    @property
    def outcome(self) -> str:
        """What follows “the chance of”."""
        return outcome(self.wording, self.analysis.run.problem.classes[self.code])

    @property
    def references(self) -> dict[str, str]:
        return dict(self.analysis.run.plan.references)

    @property
    def units(self) -> dict[str, float]:
        return dict(self.analysis.run.plan.units)

    @property
    def reference_class(self) -> int:
        """Of many classes, the one that odds are set against: the picked, or the commonest."""
        problem = self.analysis.run.problem
        picked = self.references.get(problem.selection.target)
        if picked in problem.classes:
            return problem.classes.index(picked)
        return int(problem.counts.argmax())

    def title(self, column: str) -> str:
        return self.analysis.run.title(column)

    @property
    def target(self) -> str:
        return self.wording.target

    @property
    def detecting(self) -> str:
        return f"finding {self.members}"

    def colour(self, evaluation: Evaluation | None = None) -> str:
        return self.analysis.run.colour((evaluation or self.chosen).result)

    def about_classes(self, one_class: bool = False) -> str:
        if self.analysis.positive is not None:
            return f"Positive class: {self.wording.timed(self.members)}."
        if one_class:
            return f"Positive class: {self.members}, against the rest."
        return f"{len(self.analysis.run.problem.classes)} classes of {self.target}."

    @property
    def about_rows(self) -> str:
        run = self.analysis.run
        rows = filter(
            None, [run.wording.counted_cases(len(run.problem)), weighted_how(self.analysis)]
        )
        return f"{describe(run.scheme)}; {', '.join(rows)}"

    def caption(self, extra: str = "", one_class: bool = False) -> str:
        """Return what lets an exported chart stand alone: positive class, scheme and rows."""
        rows = self.about_rows
        return f"{self.about_classes(one_class)} {rows[0].upper()}{rows[1:]}. {extra}".strip()

    def study(self, kind: StudyKind) -> Study | None:
        """Return the latest study of this kind about the classifier."""
        choice = self.chosen.result.choice
        found = [each for each in self.studies if (each.kind, each.choice) == (kind, choice)]
        if kind == "complexity" and self.setting:
            found = [each for each in found if each.setting == self.setting]
        return found[-1] if found else None

    @property
    def companions(self) -> list[str]:
        """The keys of the other results that a paper prints: its odds ratios, and its card."""
        best: dict[str, str] = {}
        for each in (self.chosen, *self.analysis.fitted):
            if choice := each.result.choice:
                best.setdefault(choice.classifier, each.key)
        keys = (best[each] for each in (PLAIN_LOGISTIC, "points") if each in best)
        return [key for key in keys if key != self.chosen.key]

    def lacking_studies(
        self, sections: Collection[str]
    ) -> list[tuple[StudyKind, "ResultSelection"]]:
        """Return each study that a report's sections still need, with what it is to be about."""
        entry = self.chosen.result.classifier
        if entry is None or not self.is_fitted:
            return []
        needed: list[tuple[StudyKind, ResultSelection]] = []
        if "drivers" in sections and self.can_test_drivers:
            needed.append(("importance", self))
        if "bootstrap" in sections and can_be_corrected(self.analysis.run, entry):
            needed.append(("optimism", self))
        if "fit" in sections:
            needed.append(("learning", self))
            if entry.ladders:
                needed.append(("complexity", replace(self, setting=next(iter(entry.ladders)))))
        return [(kind, subject) for kind, subject in needed if self.study(kind) is None]
