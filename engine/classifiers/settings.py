"""Settings that several classifiers share."""

from dataclasses import replace

from engine.classifiers.entry import DataShape, Setting

AUTOMATIC = "automatic"
ROUNDS_WITHOUT_STOPPING = 50
DEPTH = Setting(
    "depth",
    "Depth",
    "The most questions that a tree asks of a row. Deeper trees fit more detail, and more noise.",
    0,
    1,
    100,
    zero="unlimited",
)
DEPTHS = (1, 2, 3, 4, 6, 8, 10, 14, 20, 0)
LEAF = Setting(
    "leaf",
    "Smallest leaf",
    "The fewest training rows behind one answer of a tree. More gives smoother probabilities.",
    0,
    1,
    10_000,
    zero=AUTOMATIC,
    search=(1, 5, 20),
)
TREES = Setting("trees", "Trees", "More trees give steadier answers, and take longer.", 30, 1, 2000)
TREE_COUNTS = (1, 2, 5, 10, 20, 50, 100)
REGULARISATION = Setting(
    "regularisation",
    "Regularisation",
    "How strongly the model is held back from fitting detail. More is simpler.",
    1.0,
    0.0001,
    1_000_000,
)
AUTO_REGULARISATION = replace(REGULARISATION, default=0.0, zero=AUTOMATIC)
SAMPLE_ROWS = Setting(
    "sample_rows",
    "Rows for setting up",
    "Terms or centres, regularisation and probabilities are set from this many training rows, "
    "drawn at random. The fit itself uses all.",
    4000,
    100,
    100_000,
)
MOST_ROWS = Setting(
    "most_rows",
    "Most training rows",
    "Learn from a random sample of this many training rows, to save time.",
    0,
    100,
    5_000_000,
    zero="all",
)
MOST_COLUMNS = Setting(
    "most_columns",
    "Most columns",
    "On a very wide table, use only this many: those that differ most between the classes in "
    "each fold's training rows.",
    500,
    1,
    100_000,
    zero="all",
)


def rotation_leaf(shape: DataShape) -> int:
    """Two classes often overlap, and then larger leaves give steadier probabilities."""
    if shape.rows < 100:
        return 1
    least = 8 if shape.classes == 2 and shape.rows >= 500 else 2
    return max(least, 2 + min(shape.rows // 10_000, 18))


def stops_early(shape: DataShape) -> bool:
    """Whether a tenth of the rows is enough to tell when boosting has stopped improving."""
    return shape.rows >= 2000 and shape.rarest >= 20


def forest_leaf(shape: DataShape) -> int:
    """As for the rotation forest, two classes gain from steadier probabilities."""
    least = 3 if shape.classes == 2 and shape.rows >= 100 else 1
    return max(least, 1 + min(shape.rows // 10_000, 4))
