"""The classifiers, simplest first: among tied ones, the earliest is recommended.

A new classifier is one entry here, and its fitting function. Forms, help, tuning and tests follow
from the entry. The window loads this catalogue, so a fitting function imports scikit-learn and
SciPy inside itself, and warm.py names those modules for the workers to load ahead.

In the lambdas, `v` is the settings' values and `s` the DataShape.
"""

from dataclasses import replace

from engine.classifiers import (
    boosting,
    distances,
    lasso,
    least_squares,
    logistic,
    naive_bayes,
    network,
    points,
    trees,
)
from engine.classifiers.entry import AUTOMATIC, Choice, Classifier, Setting
from engine.common import words
from engine.common.errors import InputError

BASELINE = "baseline"
POINTS, SHORT, PLAIN_LOGISTIC = "points", "lasso", "plain-logistic"
_NEW_COLUMNS = "Steps that cut or combine columns may help it."

# fmt: off
# Settings that several classifiers share.
DEPTH = Setting("depth", "Depth", "The most questions that a tree asks of a row. Deeper trees fit "
                "more detail, and more noise.", 0, 1, 100, zero="unlimited")
DEPTHS = (1, 2, 3, 4, 6, 8, 10, 14, 20, 0)
LEAF = Setting("leaf", "Smallest leaf", "The fewest training rows behind one answer of a tree. "
               "More gives smoother probabilities.", 0, 1, 10_000, AUTOMATIC, search=(1, 5, 20))
TREES = Setting("trees", "Trees", "More trees give steadier answers, and take longer.", 30, 1, 2000)
TREE_COUNTS = (1, 2, 5, 10, 20, 50, 100)
REGULARISATION = Setting("regularisation", "Regularisation", "How strongly the model is held back "
                         "from fitting detail. More is simpler.", 1.0, 0.0001, 1_000_000)
AUTO_REGULARISATION = replace(REGULARISATION, default=0.0, zero=AUTOMATIC)
SAMPLE_ROWS = Setting("sample_rows", "Rows for setting up", "Terms or centres, regularisation and "
                      "probabilities are set from this many training rows, drawn at random but "
                      "with enough of each class. The fit itself uses all.", 4000, 100, 100_000)
MOST_ROWS = Setting("most_rows", "Most training rows", "Learn from a random sample of this many "
                    "training rows, to save time.", 0, 100, 5_000_000, zero="all")
MOST_COLUMNS = Setting("most_columns", "Most columns", "On a very wide table, use only this many: "
                       "those that differ most between the classes in each fold's training rows.",
                       500, 1, 100_000, zero="all")
BLANKS = Setting("blanks", "Blanks in odds ratios", "Blanks are imputed many times over, so that "
                 "every row counts. With complete-cases, a row with a blank is left out of the "
                 "odds ratios. Predictions are the same either way.",
                 "imputed", options=("imputed", "complete-cases"))

_ENTRIES = (
    Classifier(
        BASELINE, "Baseline",
        "Always answers the most frequent class: the score to beat.",
        logistic.fit_baseline, lambda v, s: 0.0, "coded", "#98a2ad",
    ),
    Classifier(
        POINTS, "Points score",
        "A few conditions with whole points, which a person can add up by hand. For two classes.",
        points.fit_points,
        lambda v, s: 0.1 + 2e-6 * min(s.rows, 10_000) * (s.columns + 20),
        "unfilled", "#b8860b", "points",
        (
            Setting("conditions", "Most conditions", "The most lines that the card may have.",
                    8, 1, 30),
            Setting("points", "Most points", "The most that one condition may be worth.", 5, 1, 20),
        ),
        "conditions", (1, 2, 3, 4, 5, 6, 8, 10, 12),
        too_flexible="Try fewer conditions.", too_stiff="Try more conditions.",
    ),
    Classifier(
        SHORT, "Short model",
        "Logistic regression on the fewest columns that do nearly as well, chosen by a lasso.",
        lasso.fit_short,
        lambda v, s: 0.15 + 1e-6 * min(s.rows, 3000) * (s.columns + 80) * (s.classes - 1),
        "unfilled", "#5f9e00", "linear",
        (
            Setting("columns", "Columns", "How many columns to use. Automatic takes the fewest "
                    "that do nearly as well as any number.", 0, 1, 1000, AUTOMATIC),
            Setting("most", "Limit", "The most columns that it may use.", 0, 1, 1000, "none"),
            Setting("always", "Always use", "Columns that are in it whatever they add.", "",
                    names_columns=True),
        ),
        "columns", (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30),
        too_flexible="Try a lower limit.", too_stiff="Try more columns.",
    ),
    Classifier(
        PLAIN_LOGISTIC, "Plain logistic regression",
        "Logistic regression with no penalty: the one that papers report.",
        logistic.fit_plain_logistic,
        lambda v, s: 0.01 + 1e-7 * s.rows * s.columns * s.classes,
        "scaled", "#3b3b98", "linear", (BLANKS,),
        too_flexible="Try fewer columns.",
        too_stiff=_NEW_COLUMNS,
    ),
    Classifier(
        "logistic", "Logistic regression",
        "Weighs each column and adds up, with a penalty against noise that it chooses itself.",
        logistic.fit_logistic,
        lambda v, s: 0.05 + 3e-8 * s.rows * s.columns * s.classes,
        "scaled", "#0b63ce", "linear",
        (replace(AUTO_REGULARISATION, search=(0.1, 1.0, 10.0, 100.0, 1000.0)),),
        "regularisation", (1e5, 1e4, 1e3, 100.0, 10.0, 1.0, 0.1, 0.01),
        too_flexible="Try more regularisation or fewer columns.",
        too_stiff=_NEW_COLUMNS, ticked=True,
    ),
    Classifier(
        "naive-bayes", "Naive Bayes",
        "Takes each column as separate evidence: bell curves for numbers, counts for categories.",
        naive_bayes.fit_naive_bayes,
        lambda v, s: 0.003 + 4e-8 * s.rows * s.columns,
        "coded", "#ee88bb", "independent",
        (
            Setting("smoothing", "Smoothing", "Made-up rows added to every category's count.",
                    1.0, 0.001, 1_000_000),
            Setting("widening", "Widening", "How much wider each bell curve is made, as a share "
                    "of its column's variance.", 0.001, 0.0001, 1000, search=(0.001, 0.03, 0.3)),
        ),
        "widening", (100.0, 10.0, 1.0, 0.1, 0.01, 0.001),
        too_flexible="Try more widening or fewer columns.",
        too_stiff=_NEW_COLUMNS, ticked=True,
    ),
    Classifier(
        "additive", "Additive model",
        "Fits a smooth curve to each column and adds them up: flexible, yet easy to read.",
        logistic.fit_additive,
        lambda v, s: 0.08 + 6e-8 * s.rows * s.columns * s.classes,
        "scaled", "#8a1c7c", "additive",
        (
            Setting("knots", "Bends", "At how many points along a column its curve may bend.",
                    5, 2, 50, search=(3, 5, 9)),
            AUTO_REGULARISATION,
            MOST_COLUMNS,
        ),
        "regularisation", (1e4, 1e3, 100.0, 10.0, 1.0, 0.1, 0.01), (("knots", (2, 3, 5, 9, 15)),),
        too_flexible="Try fewer bends or more regularisation.",
        too_stiff=_NEW_COLUMNS, tests_itself=True, ticked=True,
    ),
    Classifier(
        "tree", "Decision tree",
        "Asks a chain of yes-or-no questions about the columns.",
        trees.fit_tree,
        lambda v, s: 0.003 + 4e-7 * s.rows * s.columns,
        "ranked", "#44403c", "trees",
        (
            replace(DEPTH, search=(2, 4, 6, 10, 0)),
            replace(LEAF, default=1, zero="", search=(1, 10, 50)),
        ),
        "depth", DEPTHS,
        too_flexible="Try less depth.",
        too_stiff="Try more depth.",
    ),
    Classifier(
        "nearest-neighbours", "Nearest neighbours",
        "Lets the most similar training rows vote, each by its weight if it has one.",
        distances.fit_neighbours,
        lambda v, s: 0.01 + 1e-10 * s.rows * (s.rows / 9 + 2000) * (s.columns + 40),
        "scaled", "#8c6d31", "distance",
        (
            Setting("neighbours", "Neighbours", "How many rows vote. More is smoother.",
                    0, 1, 1000, AUTOMATIC,
                    lambda s: min(25, max(3, round(s.rows**0.5 / s.classes))),
                    search=(3, 7, 15, 45)),
            Setting("weighted", "Nearer rows count more", "Weigh each vote by closeness.", False),
            MOST_ROWS,
        ),
        "neighbours", (201, 101, 51, 25, 15, 9, 5, 3, 1),
        too_flexible="Try more neighbours.", too_stiff="Try fewer neighbours or fewer columns.",
        keeps_rows=True, memorises=True,
    ),
    Classifier(
        "polynomial", "Polynomial",
        "Fits a smooth curve through powers and products of the columns.",
        least_squares.fit_polynomial,
        lambda v, s: 0.03 + 5e-8 * (s.rows + 2000) * min(v["max_terms"], s.columns**2),
        "scaled", "#56b4e9", "linear",
        (
            Setting("degree", "Degree", "The highest power. 1 is a straight line.",
                    2, 1, 10, search=(1, 2, 3)),
            Setting("cross_terms", "Cross terms", "Also multiply columns with each other.", True),
            AUTO_REGULARISATION,
            Setting("max_terms", "Most terms", "Past this many, only the columns most related to "
                    "the class are used.", 500, 10, 3000),
            SAMPLE_ROWS,
        ),
        "degree", (1, 2, 3, 4, 5, 6),
        too_flexible="Try a lower degree or more regularisation.",
        too_stiff="Try a higher degree.",
    ),
    Classifier(
        "rbf-network", "RBF network",
        "Finds typical rows by clustering, and scores a row by its closeness to each.",
        least_squares.fit_rbf_network,
        lambda v, s: 0.02 + 7e-8 * (s.rows + 2000) * min(v["centres"], s.rows / 4),
        "scaled", "#bb5566", "distance",
        (
            Setting("centres", "Centres", "How many typical rows to find; at most one for every "
                    "four training rows.", 250, 1, 3000, search=(30, 250)),
            Setting("width", "Width", "How far each centre reaches. Wider is smoother.",
                    1.0, 0.05, 20, search=(0.5, 1.0)),
            AUTO_REGULARISATION,
            SAMPLE_ROWS,
        ),
        "centres", (2, 5, 10, 20, 50, 100, 250, 500),
        too_flexible="Try fewer centres or a greater width.",
        too_stiff="Try more centres.",
    ),
    Classifier(
        "svm", "Support vectors (SVM)",
        "Draws the widest possible border between the classes; slow on many rows.",
        distances.fit_support_vectors,
        lambda v, s: 0.02 + 2e-9 * s.rows**2 * (s.columns + 20) / max(1, s.classes / 2),
        "scaled", "#882255", "distance",
        (
            Setting("cost", "Cost", "The price of a training row on the wrong side. Higher fits "
                    "more detail.", 1.0, 0.001, 10_000, search=(0.3, 1.0, 10.0)),
            Setting("kernel", "Kernel", "rbf draws a curved border, linear a straight one.",
                    "rbf", options=("rbf", "linear")),
            MOST_ROWS,
        ),
        "cost", (0.01, 0.1, 1.0, 10.0, 100.0),
        too_flexible="Try a lower cost.", too_stiff="Try a higher cost.", keeps_rows=True,
    ),
    Classifier(
        "random-forest", "Random forest",
        "Averages many decision trees, each grown on its own random draw of rows.",
        trees.fit_forest,
        lambda v, s: v["trees"] * (0.0007 + 5e-7 * v["tree_rows"] * s.columns**0.5),
        "ranked", "#009e73", "trees",
        (
            replace(TREES, default=0, zero=AUTOMATIC, auto=lambda s: 100 if s.rows < 5000 else 40),
            DEPTH,
            replace(LEAF, auto=trees.forest_leaf),
            Setting("tree_rows", "Rows per tree", "How many training rows are drawn for each tree.",
                    0, 10, 5_000_000, AUTOMATIC, lambda s: min(s.rows, max(5000, s.rows // 8))),
            Setting("splits", "Split points", "Random ones are several times quicker to find than "
                    "the best, and as accurate with many rows, classes and numbers.", AUTOMATIC,
                    auto=trees.forest_splits, options=(AUTOMATIC, "best", "random")),
            MOST_COLUMNS,
        ),
        "depth", DEPTHS, (("trees", TREE_COUNTS),),
        too_flexible="Try less depth or more trees.", too_stiff="Try more depth.",
        tests_itself=True, ticked=True, memorises=True,
    ),
    Classifier(
        "rotation-forest", "Rotation forest",
        "Averages decision trees that each see the columns turned to new angles.",
        trees.fit_rotation_forest,
        lambda v, s: v["trees"] * (0.002 + 9e-8 * s.rows * s.columns),
        "ranked", "#aa3377", "trees",
        (
            TREES,
            DEPTH,
            replace(LEAF, auto=trees.rotation_leaf),
            Setting("random_splits", "Random split points",
                    "Several times faster than exact ones, and about as accurate.", True),
            Setting("sample_rows", "Rows per rotation",
                    "The most training rows drawn to find one tree's angles.", 500, 10, 100_000),
            MOST_COLUMNS,
        ),
        "depth", DEPTHS, (("trees", TREE_COUNTS),),
        too_flexible="Try less depth or more trees.", too_stiff="Try more depth or more trees.",
        memorises=True,
    ),
    Classifier(
        "boosting", "Gradient boosting",
        "Adds small trees one by one, each mending the mistakes left so far.",
        boosting.fit_boosting,
        lambda v, s: (0.1 + (1.2e-6 * s.rows + 5e-4) * s.columns) * (s.classes - 1) ** 0.9,
        "ranked", "#e6ab02", "boosting",
        (
            Setting("leaves", "Most leaves", "How many a tree may have. Larger trees fit more "
                    "detail.", 0, 2, 1024, AUTOMATIC, boosting.leaves, search=(4, 16, 32)),
            Setting("rounds", "Most rounds", "The most trees to add, for each class.", 0, 1, 5000,
                    AUTOMATIC, lambda s: 300),
            Setting("rate", "Learning rate", "How much of each tree's mending is taken.",
                    0.0, 0.001, 1, AUTOMATIC, boosting.rate),
            Setting("stop_early", "Stop early", "Stop when the score no longer improves on "
                    "training rows that are kept aside.", True),
            MOST_COLUMNS,
        ),
        "leaves", (2, 4, 8, 16, 32, 64, 128),
        too_flexible="Try fewer leaves or rounds.", too_stiff="Try more leaves or rounds.",
        tests_itself=True, ticked=True, memorises=True,
    ),
    Classifier(
        "mlp", "Neural net (MLP)",
        "A multilayer perceptron: learns its own combinations of the columns.",
        network.fit_network,
        lambda v, s: 0.08 + 4e-9 * (s.rows + 2000) * (s.columns + 80) * v["units"] * v["layers"],
        "scaled", "#4fc3f7", "network",
        (
            Setting("units", "Units per layer", "More units can learn more intricate patterns.",
                    64, 1, 2000),
            Setting("layers", "Hidden layers", "How many layers of units.", 1, 1, 5),
            replace(REGULARISATION, search=(0.1, 1.0, 10.0)),
            Setting("passes", "Most passes", "The most passes through the training rows. It stops "
                    "sooner when it stops improving.", 200, 1, 5000),
            MOST_COLUMNS,
        ),
        "units", (1, 2, 4, 8, 16, 32, 64, 128, 256),
        too_flexible="Try fewer units or more regularisation.",
        too_stiff="Try more units.", ticked=True,
    ),
    Classifier(
        "blend", "Blend",
        "Mixes the additive model, the random forest and gradient boosting, giving most weight to "
        "whichever does best.",
        None, lambda v, s: 0.0, "ranked", "#d55e00", "blend",
        too_flexible="Take the best of its members.", too_stiff="Take the best of its members.",
        members=("additive", "random-forest", "boosting"), ticked=True, memorises=True,
    ),
)
# fmt: on
CLASSIFIERS = {entry.key: entry for entry in _ENTRIES}


def classifier(key: str) -> Classifier:
    if key not in CLASSIFIERS:
        known = words.listed(CLASSIFIERS, len(CLASSIFIERS))
        raise InputError(f"There is no classifier {words.quoted(key)}. There are {known}.")
    return CLASSIFIERS[key]


def members_of(choice: Choice) -> tuple[Choice, ...]:
    """Return what is fitted for a choice: itself or, for a blend, its members at their defaults."""
    members = CLASSIFIERS[choice.classifier].members
    return tuple(Choice(key, column_set=choice.column_set) for key in members) or (choice.bare,)


def named_columns(choice: Choice) -> dict[str, list[str]]:
    """Return the columns that the choice's settings name, by the key of each setting."""
    naming = {each.key for each in CLASSIFIERS[choice.classifier].settings if each.names_columns}
    return {
        key: str(names).split("\n") for key, names in choice.settings if key in naming and names
    }
