"""Finds rows that are copies or near-copies, and tells them from cases that agree by nature."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data import groups
from engine.data.dataset import Column
from engine.data.dependence.neighbours import measures, nearest, regions, spread_over, standardised
from engine.data.problem import Problem
from engine.jobs.control import Control

_LEAST_SHARE = 0.001  # Of some class. Fewer copies cannot move a score's second decimal.
_LONG_TEXT = 20  # Bytes. Shorter texts, such as “No comment”, agree by nature.
_MOST_KIN, _REGION, _FIRST_REGIONS = 40, 1000, 4
_CHANCE, _WIDE_GAP = 0.001, 0.65


@dataclass(frozen=True, eq=False)
class Copies:
    members: Array  # The group of each row, numbered from 0.
    are_exact: bool
    matter: bool  # Whether they are surely copies, or a trial shows that they flatter.

    @property
    def extra(self) -> int:
        """How many rows there are beyond one of each."""
        return len(self.members) - int(self.members.max()) - 1


def find_copies(problem: Problem, control: Control) -> Copies | None:
    columns, rows = groups.compared_columns(problem), problem.rows
    if not columns or len(problem) < 8:
        return None
    texts = {column: _gists(column, rows) for column in columns if column.kind == "text"}
    found = [_equal_rows(problem, columns, texts)]
    if texts:  # Again without the short texts, whose agreements by nature may hide the rest.
        apart = -1.0 - np.arange(len(rows))
        long = {column: np.where(gists > 0, gists, apart) for column, gists in texts.items()}
        found.append(_equal_rows(problem, columns, long))
    if stamp := _likely_stamp(columns, rows):
        others = [column for column in columns if column is not stamp]
        found.append(_equal_rows(problem, others, texts, only_if_plain=True))
    control.check()
    jittered = _jittered_rows(problem, control)
    if not (kinds := [members for members in (*found, jittered) if members is not None]):
        return None
    members, exact = groups.merged(*kinds), groups.by_copies(columns, rows)
    are_exact = bool(groups.merged(exact, members).max() == exact.max())
    is_sure = jittered is not None or bool(texts) or len(_fine_columns(columns, rows, members)) > 1
    matter = is_sure or _fill_a_class(problem, members) or _twins_flatter(problem, columns, members)
    return Copies(members, are_exact, matter)


def _fill_a_class(problem: Problem, members: Array) -> bool:
    """Return whether nearly all of one class's rows are repeated, and far more than another's."""
    cells = groups.numbered(members * len(problem.classes) + problem.y_true)
    sizes = np.bincount(cells)[cells]
    repeated, usual = (problem.sample.mean_by(problem.y_true, each) for each in (sizes > 1, sizes))
    return bool(((repeated >= 0.85) & (usual >= 1.75 * usual.min())).any())


def _fine_columns(columns: list[Column], rows: Array, members: Array) -> list[Column]:
    """Return the columns in which separate cases hardly ever agree, and these copies do."""
    _, firsts, sizes = np.unique(members, return_index=True, return_counts=True)
    some = rows[firsts[draw_rows(len(firsts), 300)]]
    copied = rows[firsts[sizes > 1][:300]]
    return [
        column
        for column in spread_over(columns, 200)
        if all(len(np.unique(column.values[each])) >= 0.8 * len(each) for each in (some, copied))
    ]


def _twins_flatter(problem: Problem, columns: list[Column], members: Array) -> bool:
    """Return whether a row's twin tells its class better than the nearest other row does."""
    _, firsts, sizes = np.unique(members, return_index=True, return_counts=True)
    lasts = len(members) - 1 - np.unique(members[::-1], return_index=True)[1]
    copied = np.flatnonzero(sizes > 1)
    copied = copied[draw_rows(len(copied), 500)]
    among = np.union1d(copied, draw_rows(len(firsts), 5000))
    points = standardised(spread_over(columns, 30), problem.rows[firsts[among]])
    beyond = among[nearest(points, np.searchsorted(among, copied), 1)[0][:, 0]]
    own = problem.y_true[firsts[copied]]
    by_twin, by_next = (problem.y_true[each] != own for each in (lasts[copied], firsts[beyond]))
    return _chance_of_gain(by_twin, by_next) <= 0.02


def _chance_of_gain(by_kin: Array, by_next: Array) -> float:
    """Return the sign test's p-value that kin mislead no less often than the next rows do."""
    from scipy.special import bdtr

    worse, better = np.count_nonzero(by_kin & ~by_next), np.count_nonzero(by_next & ~by_kin)
    return float(bdtr(worse, worse + better, 0.5)) if better else 1.0


def _gists(column: Column, rows: Array) -> Array:
    """Number each text by its words, less its numbers and the words that no other text has.

    A short text keeps its own code, made negative.
    """
    import pyarrow.compute as pc

    from engine.data.reading.cells.raw_column import cells_of

    texts = pc.utf8_lower(cells_of(column).take(rows).fill_null(""))
    texts = pc.replace_substring_regex(texts, r"[a-z]*\d[a-z\d]*|[[:punct:]]+", " ")
    split = pc.utf8_split_whitespace(texts)
    spelled, owners = pc.dictionary_encode(pc.list_flatten(split)), pc.list_parent_indices(split)
    codes, owners = spelled.indices.to_numpy(), owners.to_numpy()
    lengths = pc.binary_length(spelled.dictionary).to_numpy()[codes]
    is_shared = (np.bincount(codes)[codes] > 1) & (lengths > 0)
    marks = np.random.default_rng(0).integers(1, 2**40, len(spelled.dictionary))[codes]
    gists = np.bincount(owners, marks * is_shared, len(rows))
    shared, whole = (
        np.bincount(owners, each, len(rows)) for each in (lengths * is_shared, lengths)
    )
    is_long = (shared >= _LONG_TEXT) & (shared >= 0.7 * whole)
    return np.where(is_long, gists, -2.0 - column.values[rows])


def _likely_stamp(columns: list[Column], rows: Array) -> Column | None:
    """Return a column that differs in nearly every row, if it is the only one or a count."""
    some = rows[draw_rows(len(rows), 2000)]
    numbers = [column for column in spread_over(columns, 200) if column.kind == "number"]
    distinct = {column: len(np.unique(column.values[some])) for column in numbers}
    most = max(distinct.values(), default=0)
    if len(columns) < 3 or most < 0.95 * len(some):
        return None
    leading = [column for column in numbers if distinct[column] == most]
    return min(leading, key=lambda column: bool((column.values[some] % 1 > 0).any()))


def _equal_rows(
    problem: Problem, columns: list[Column], texts: dict[Column, Array], only_if_plain: bool = False
) -> Array | None:
    """Group the rows that are equal in these columns, unless they are so by nature."""

    def keys(entries: Array) -> Iterator[Array]:
        rows = problem.rows[entries]
        return (texts[c][entries] if c in texts else c.floats(rows) for c in columns)

    def shuffled(entries: Array) -> Iterator[Array]:
        random = np.random.default_rng(0)
        for column, values in zip(columns, keys(entries), strict=True):
            if column in texts:  # No two long texts agree by chance.
                values = np.where(values > 0, np.arange(len(values)), values)
            yield random.permutation(values)

    def patterns(entries: Array) -> tuple[int, int]:
        """Count the different rows as they are, and with each column shuffled."""
        return _n_patterns(keys(entries), len(entries)), _n_patterns(
            shuffled(entries), len(entries)
        )

    digests = _digests(keys(np.arange(len(problem))), len(problem))
    if _n_ties(digests) < 2:
        return None
    every = np.unique(digests, return_inverse=True)[1]
    members = _without_commonplaces(every, problem.y_true)
    is_repeat = np.ones(len(problem), bool)
    is_repeat[np.unique(members, return_index=True)[1]] = False
    shares = problem.sample.mean_by(problem.y_true, is_repeat)
    if is_repeat.sum() < 2 or shares.max() < _LEAST_SHARE:
        return None
    some = draw_rows(len(problem), 200_000)
    together, apart = patterns(some)
    extra, by_chance = len(some) - together, len(some) - apart
    discord = _discord(members, problem)
    is_menu = len(problem) > 20 * (every.max() + 1)  # A few patterns, each of very many rows.
    if by_chance <= 0.1 * extra and not is_menu and discord <= (0.1 if only_if_plain else 0.5):
        return members
    if only_if_plain:
        return None
    # In doubt. Copies agree in their class, and crowd into fewer patterns than chance would.
    if discord <= 0.1 and not is_menu and by_chance < 0.5 * extra and together < 0.75 * apart:
        return members
    # Oversampling crowds some classes, and leaves another as it was.
    classes = []
    for code in np.argsort(-problem.counts, kind="stable")[:10]:
        own = some[problem.y_true[some] == code]
        together, apart = patterns(own)
        if apart >= 30:
            classes.append((together / apart, len(own) / together))
    if not classes or discord > 0.7:
        return None
    (crowded, its_rows_each), (spread, rows_each) = min(classes), max(classes)
    is_oversampled = crowded < 0.6 and spread > 0.7 and its_rows_each >= 2 * rows_each
    return members if is_oversampled else None


def _digests(keys: Iterator[Array], count: int) -> Array:
    """Hash each row, by its first few columns alone if those already tell all rows apart."""
    first = list(islice(keys, 5))
    digests = groups.row_digests(first, count)
    return groups.row_digests(chain(first, keys), count) if _n_ties(digests) else digests


def _n_ties(digests: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(digests)) == 0))


def _n_patterns(keys: Iterable[Array], count: int) -> int:
    return len(np.unique(groups.row_digests(keys, count)))


def _without_commonplaces(members: Array, y_true: Array) -> Array:
    """Break up the groups that are far larger than others of their class, as of rows all blank."""
    sizes = np.bincount(members)
    some_class = np.empty(len(sizes), int)
    some_class[members] = y_true
    is_common = np.zeros(len(sizes), bool)
    for code in np.unique(some_class[sizes >= 20]):
        repeated = sizes[(some_class == code) & (sizes > 1)]
        usual = np.median(repeated) if len(repeated) >= 5 else 2
        is_common |= (some_class == code) & (sizes >= max(20, 5 * usual))
    return groups.numbered(members, is_common[members]) if is_common.any() else members


def _discord(members: Array, problem: Problem) -> float:
    """Return how often equal rows differ in class, as a share of how often they would by chance."""
    order = np.random.default_rng(0).permutation(len(members))
    order = order[np.argsort(members[order], kind="stable")]
    is_pair, y_true = np.diff(members[order]) == 0, problem.y_true[order]
    first, second = y_true[:-1][is_pair], y_true[1:][is_pair]
    by_chance = (1 - problem.sample.class_shares[first]).sum()
    # One pair is let pass: a copy may have been given another class by mistake.
    return float(max(np.count_nonzero(first != second) - 1, 0) / by_chance)


@dataclass(frozen=True, eq=False)
class _Huddles:
    """Some rows' neighbours, and how many of those are far nearer than the rest."""

    rows: Array
    others: Array
    distances: Array
    n_nearer: Array
    gaps: Array  # How far those are, as a share of how far the next row is.
    widest: float = _WIDE_GAP  # Up to this gap they are kin.

    @classmethod
    def of(cls, points: Array, region: Array, most_kin: Array) -> "_Huddles":
        others, distances = nearest(points[region], np.arange(len(region)), _MOST_KIN + 1)
        gaps = distances[:, :-1] / np.maximum(distances[:, 1:], 1e-12)
        gaps[(distances[:, 1:] < 1e-6) | (np.arange(gaps.shape[1]) >= most_kin[region, None])] = 1
        return cls(region, region[others], distances, gaps.argmin(axis=1) + 1, gaps.min(axis=1))

    @property
    def n_kin(self) -> Array:
        return np.where(self.gaps <= self.widest, self.n_nearer, 0)

    @property
    def is_kin(self) -> Array:
        return np.arange(self.others.shape[1]) < self.n_kin[:, None]

    def trial(self, y_true: Array) -> Array:
        """Return, once for each huddle, its class, and those of its kin and of the row beyond."""
        is_first = ~(self.is_kin & (self.others < self.rows[:, None])).any(axis=1)
        at = np.flatnonzero(is_first & (self.n_kin > 0))
        return y_true[np.c_[self.rows[at], self.others[at, 0], self.others[at, self.n_kin[at]]]]

    def links(self) -> Array:
        """Pair each row with its kin, and with any row that is as near as kin usually are."""
        at = np.flatnonzero(self.n_kin)
        reach = 0.0
        if len(at):
            within, beyond = (np.median(self.distances[at, self.n_kin[at] - k]) for k in (1, 0))
            reach = min(2 * within, 0.6 * beyond)
        rows, places = np.nonzero(self.is_kin | (self.distances <= reach))
        return np.c_[self.rows[rows], self.others[rows, places]]


def _jittered_rows(problem: Problem, control: Control) -> Array | None:
    """Group rows that are far nearer to each other than to any others, if that would flatter."""
    columns = measures(problem.inputs, problem.rows)
    if len(columns) < 2:
        return None
    digests = _digests((c.values[problem.rows] for c in columns), len(problem))
    # In the order of their digests, so that which row stands for a huddle is left to chance.
    distinct = np.unique(digests, return_index=True)[1]
    if len(distinct) < 8:
        return None
    points, y_true = standardised(columns, problem.rows[distinct]), problem.y_true[distinct]
    most_kin = problem.counts[y_true] // 4 - 1  # A huddle of much of a class is just that class.

    def huddles(seed: int) -> Iterator[_Huddles]:
        for region in regions(points, _REGION, seed):
            control.check()
            yield _Huddles.of(points, region, most_kin)

    widest = _gap_that_flatters(list(islice(huddles(0), _FIRST_REGIONS)), y_true, len(columns))
    if widest is None:
        return None
    seeds = range(1 if len(points) <= _REGION else 3 if len(points) <= 100 * _REGION else 2)
    links = [replace(each, widest=widest).links() for seed in seeds for each in huddles(seed)]
    members = groups.linked(len(problem), *distinct[np.vstack(links)].T)
    return _without_commonplaces(members, problem.y_true)


def _gap_that_flatters(first: list[_Huddles], y_true: Array, dimensions: int) -> float | None:
    """Return the gap up to which rows must count as kin, if any must.

    The trial guesses a row's class from its nearest row, as shuffled folds allow, and from the
    nearest beyond its kin. A sign test says whether the first does better than luck.
    """

    def trial(widest: float) -> tuple[Array, Array, Array]:
        own, kin, beyond = np.vstack([replace(h, widest=widest).trial(y_true) for h in first]).T
        return own, kin != own, beyond != own

    # Among rows strewn evenly in d dimensions, a gap of g has the chance g^d.
    narrow = min(0.5, 0.01 ** (1 / dimensions))
    _, by_kin, by_next = trial(narrow)
    if 4 * by_kin.sum() <= by_next.sum() and _chance_of_gain(by_kin, by_next) <= _CHANCE:
        gaps = np.concatenate([each.gaps for each in first])
        # Huddles that only just count are the closest of rows that are strewn by nature.
        if np.median(gaps[gaps <= narrow]) <= 0.65 * narrow:
            return narrow
    # Wider gaps often come by nature, so they count only where they decide much of a class.
    own, by_kin, by_next = trial(_WIDE_GAP)
    for code in np.unique(own):
        kin, beyond = by_kin[own == code], by_next[own == code]
        is_decisive = beyond.mean() - kin.mean() >= 0.3 and 2 * kin.sum() <= beyond.sum()
        if is_decisive and _chance_of_gain(kin, beyond) <= _CHANCE / 10:
            return _WIDE_GAP
    return None
