"""What each readable classifier can show of itself."""

from typing import Literal

from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.inspection.explainer import Explainer
from engine.inspection.inputs import inputs_of
from engine.inspection.odds import equation_of
from engine.inspection.rules import Tree
from engine.reporting.charts import explaining
from engine.reporting.results import equation as said
from engine.reporting.results.rules import rules_table
from engine.reporting.selection import ResultSelection
from gui.pages.compare.display import Shown

ViewKey = Literal["odds", "forest", "equation", "curves", "drawing", "rules"]
OF_LOGISTIC: dict[ViewKey, str] = {
    "odds": "Odds ratios",
    "forest": "Forest plot",
    "equation": "Equation",
}
VIEWS: dict[str, dict[ViewKey, str]] = {
    PLAIN_LOGISTIC: OF_LOGISTIC,
    "logistic": OF_LOGISTIC,
    "additive": {"curves": "Curves"},
    "tree": {"drawing": "Drawing", "rules": "Rules"},
}


def reference_levels(
    selection: ResultSelection, explainer: Explainer, picked: dict[str, str]
) -> dict[str, tuple[list[str], str]]:
    """Return each category's levels and the one in use, and the target's if it has many."""
    found = {}
    problem = selection.analysis.run.problem
    if len(problem.classes) > 2:
        others = [name for code, name in enumerate(problem.classes) if code != selection.code]
        found[problem.selection.target] = others, problem.classes[_against(selection, picked)]
    for each in inputs_of(explainer):
        if each.levels:
            current = each.levels[each.reference_slot(picked.get(each.name))]
            found[each.name] = list(each.levels.values()), current
    return found


def _against(selection: ResultSelection, picked: dict[str, str]) -> int:
    """Unless one is picked, the commonest of the other classes."""
    problem = selection.analysis.run.problem
    others = {name: code for code, name in enumerate(problem.classes) if code != selection.code}
    commonest = max(others.values(), key=lambda code: problem.counts[code])
    return others.get(picked.get(problem.selection.target, ""), commonest)


def view_of_model(
    selection: ResultSelection,
    explainer: Explainer,
    view: ViewKey,
    references: dict[str, str],
    column: str,
) -> Shown | str:
    classes = explainer.model.classes
    if view == "curves":
        place = [known.name for known in explainer.columns].index(column)
        return explaining.along_column(selection, explainer, place, True) or "This column is blank."
    if view == "drawing":
        return explaining.tree_diagram(selection, Tree(explainer))
    if view == "rules":
        threshold = None if selection.analysis.positive is None else selection.chosen.cut
        return rules_table(Tree(explainer), classes, selection.code, threshold)
    choice = selection.chosen.result.choice
    is_plain = choice is not None and choice.classifier == PLAIN_LOGISTIC
    equation = equation_of(
        explainer, selection.code, not is_plain, references, _against(selection, references)
    )
    if view == "forest":
        return explaining.forest_plot(selection, equation)
    table = said.odds_table if view == "odds" else said.equation_table
    return table(equation, said.sides(equation, classes, selection.target), selection.title)
