import numpy as np
import pytest
from pytest import approx

from engine.classifiers.entry import Choice
from engine.evaluation.studies import fold_means, plateau
from engine.jobs.control import Control
from engine.reporting.results import diagnosis, rows, subgroups, tables
from engine.validation.plan import Scheme
from engine.validation.studies.curves import complexity_curve, learning_curve
from engine.validation.studies.demonstration import demonstration
from engine.validation.studies.importance import importance
from tests.support import analysed, blobs, noise, people, read_shared

STUMP = Choice("tree", (("depth", 1),), 2)


def diagnoses(analysis, heading):
    table = diagnosis.diagnosis_table(analysis).texts()
    column = list(table[0]).index(heading)
    return {each.key: row[column] for each, row in zip(analysis.ranked, table[1:], strict=True)}


def readings(analysis):
    return diagnoses(analysis, "Reading")


def columns(table):
    return {field.name: [field.text(row) for row in range(len(table))] for field in table.fields}


def test_adult_trees_under_and_over_fit_with_the_peak_between(pool):
    analysis = analysed(
        pool, read_shared("benchmark/adult.csv"), ["tree", STUMP], scheme=Scheme(folds=2)
    )
    assert readings(analysis) == {"tree": diagnosis.OVER, "tree-2": diagnosis.UNDER}
    study = complexity_curve(analysis.run, Choice("tree"), "depth", pool, Control())
    first, best, last = plateau(study)
    assert 0 < first <= best <= last < len(study.points) - 1


def test_pendigits_naive_bayes_under_fits_and_confuses_the_fives(pool):
    analysis = analysed(
        pool,
        read_shared("benchmark/pendigits.csv"),
        ["naive-bayes", "polynomial"],
        scheme=Scheme(folds=3),
    )
    assert readings(analysis)["naive-bayes"] == diagnosis.UNDER
    assert tables.confused_pairs(analysis, analysis.evaluations["naive-bayes"]).texts()[1][0] == "5"


def test_advice_names_only_a_classifier_that_did_better(pool):
    frame = noise(300)
    first, target = frame.columns[0], frame.columns[-1]
    is_far = (frame[first].abs() > 0.7) != (frame.index % 10 == 0)
    frame[target] = is_far.map({True: "a", False: "b"})
    analysis = analysed(pool, frame, ["logistic", "additive"], scheme=Scheme(folds=3))
    advice = diagnoses(analysis, "Next step")
    assert advice["logistic"].endswith("Or take Additive model, which did better.")
    assert "take" not in advice["additive"] and "boosting" not in "".join(advice.values())


def test_a_forests_perfect_training_score_is_no_alarm(pool):
    keys = [Choice("random-forest", (("leaf", 1),)), "logistic", "naive-bayes", "svm"]
    analysis = analysed(pool, blobs(["a", "b"], 100, seed=1), keys, scheme=Scheme(folds=3))
    assert analysis.evaluations["random-forest"].result.train_accuracy == 1
    assert set(readings(analysis).values()) == {"Near the data's limit"}


@pytest.mark.parametrize("key", ["logistic", "boosting"])
def test_two_real_columns_among_twenty_rank_first(pool, key):
    frame = noise(500, 20)
    frame["y"] = frame.x3 - frame.x11 + noise(500, seed=9).x0 > 0
    study = importance(
        analysed(pool, frame, [key], scheme=Scheme(folds=3)).run, Choice(key), pool, Control()
    )
    assert {study.points[at] for at in np.argsort(-fold_means(study.held_out))[:2]} == {
        "x3",
        "x11",
    }


@pytest.mark.parametrize(
    ("size", "width", "expected"),
    [(300, 100, "would be likely to help"), (4000, 2, "unlikely to help")],
)
def test_the_learning_curve_says_whether_more_rows_would_help(pool, size, width, expected):
    frame = noise(size, width)
    frame["y"] = frame.iloc[:, :width].sum(axis=1) + noise(size, seed=9).x0 > 0
    study = learning_curve(
        analysed(pool, frame, scheme=Scheme(folds=5)).run, Choice("logistic"), pool, Control()
    )
    assert expected in diagnosis.learning_reading(study)


def test_rows_of_a_cell_carry_their_ids_values_and_probabilities(pool):
    frame = people()
    analysis = analysed(pool, frame, ["logistic", "naive-bayes"])
    own = analysis.evaluations["logistic"]
    missed = columns(rows.cell_rows(analysis, own, (1, 0)))
    source = frame.iloc[[int(number) - 2 for number in missed["Row"]]]
    assert len(source) == own.confusion[1, 0] and set(source.left) == {"Yes"}
    assert (missed["id"], missed["plan"]) == (list(source.id), list(source.plan))
    assert max(map(float, missed["Probability of Left"])) <= 0.5
    wrong = [set(columns(rows.cell_rows(analysis, each, None))["Row"]) for each in analysis.ranked]
    assert set(columns(rows.always_wrong(analysis, own))["Row"]) == wrong[0] & wrong[1]


def test_subgroups_count_each_row_once(pool):
    frame = people()
    analysis = analysed(pool, frame, scheme=Scheme(repeats=2))
    own, once = analysis.ranked[0], analysis.run.folds.once
    table = subgroups.threshold_table(analysis, own, "plan")
    right = frame.assign(right=(own.predicted == analysis.run.y_true)[once]).groupby("plan").right
    assert list(table.fields[1].values) == list(right.size())
    assert list(table.fields[6].values) == approx(list(right.mean()))
    assert columns(subgroups.subgroup_table(analysis, own, "spend"))["spend"][-1] == "(blank)"


def test_the_demonstration_moves_from_under_to_over():
    demo = demonstration()
    assert [demo.reading(degree).split(":")[0] for degree in (1, 5, 12)] == [
        "Under-fitting",
        "About right",
        "Over-fitting",
    ]
    assert (np.diff(demo.errors(demo.training)) <= 1e-9).all()
