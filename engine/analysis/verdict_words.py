"""How a verdict names a result, its score and the baseline."""

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.common import words


def always(analysis: Analysis) -> str:
    return f"always answering {words.quoted(analysis.run.commonest_class)}"


def name_of(analysis: Analysis, each: Evaluation, opening: bool = False) -> str:
    name = analysis.name(each)
    if each.result.source == "score":
        return words.quoted(name)
    return name if opening else words.mid_sentence(name)


def score_of(analysis: Analysis, value: float) -> str:
    return f"{words.mid_sentence(analysis.metric.name)} {analysis.metric.show(value)}"
