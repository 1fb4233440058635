"""What a result is called within a sentence."""

from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation

_WITHOUT_ARTICLE = (
    *("logistic", "plain-logistic", "naive-bayes", "boosting", "nearest-neighbours", "svm"),
)


def spoken_name(analysis: Analysis, each: Evaluation) -> str:
    """Return a result's name as it reads within a sentence: “the blend”."""
    name, entry = analysis.name(each), each.result.classifier
    if each.result.source == "score" or entry is None:
        return words.quoted(name)
    article = "" if entry.key in _WITHOUT_ARTICLE else "the "
    return article + words.mid_sentence(name)
