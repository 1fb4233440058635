// The terms and predictors of engine/model, for one row. A matrix is an array of its rows.

const single = Math.fround;
const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const each = (values, change) => Array.from(values, change);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const softened = (value) => 3 * Math.tanh(value / 3);

function softmax(scores) {
  const top = Math.max(...scores);
  const odds = each(scores, (score) => Math.exp(score - top));
  const sum = total(odds);
  return odds.map((value) => value / sum);
}

function weighted(x, weights, intercepts) {
  return each(intercepts, (start, k) => start + total(each(weights, (row, j) => row[k] * x[j])));
}

function ramp(value, [start, middle, end]) {
  const before = middle - start;
  const after = end - middle;
  const rising = clip(value - start, 0, before) ** 2 / Math.max(before, 1e-9);
  const easing = after - clip(end - value, 0, after) ** 2 / Math.max(after, 1e-9);
  return (rising + easing) / (end - start);
}

const TERMS = {
  Chosen: ({ columns }, x) => each(columns, (column) => x[column]),

  Ramps: ({ columns, knots }, x) => x.concat(each(columns, (at, j) => ramp(x[at], knots[j]))),

  PointTotal: ({ columns, thresholds, points }, x) => [
    total(each(columns, (at, j) => (x[at] >= thresholds[j] ? points[j] : 0))),
  ],

  Powers({ columns, centres, scales, factors }, x) {
    const base = each(columns, (column, j) => softened((x[column] - centres[j]) / scales[j]));
    const factor = (place, j) => (base[place] ?? 1) / (j ? 2 : 1);
    return base.concat(factors.map((places) => each(places, factor).reduce((a, b) => a * b)));
  },

  RadialUnits({ columns, means, weights, centres, gamma }, x) {
    const point = each(columns, (column, j) => softened(x[column] - means[j]) * weights[j]);
    const distance = (centre) => total(point.map((value, j) => (value - centre[j]) ** 2));
    return centres.map((centre) => Math.exp(-gamma * distance(centre)));
  },

  // Rounded at each step as in Foldwise, so that a tie in a tree falls the same way.
  Rotations: ({ groups, angles }, x) =>
    groups.flatMap((group, g) =>
      angles[g].map((row) =>
        row.reduce((sum, weight, j) => single(sum + single(weight * (x[group[j]] ?? 0))), 0),
      ),
    ),
};

function leafOf({ features, thresholds, children }, root, x) {
  let node = root;
  while (children[node][0] !== node) {
    node = children[node][Number(x[features[node]] > thresholds[node])];
  }
  return node;
}

const PREDICTORS = {
  Constant: ({ shares }) => Array.from(shares),

  Linear: ({ weights, intercepts }, x) => softmax(weighted(x, weights, intercepts)),

  Expanded: ({ terms, predictor }, x) => predict(predictor, TERMS[terms.type](terms, x)),

  Network({ weights, intercepts, output }, x) {
    const layer = (units, matrix, j) =>
      weighted(units, matrix, intercepts[j]).map((value) => Math.max(value, 0));
    return predict(output, weights.reduce(layer, x));
  },

  NaiveBayes({ log_priors, means, variances, log_shares }, x) {
    const count = means[0].length;
    const ofNumber = (k, j) =>
      Number.isNaN(x[j])
        ? 0
        : -(Math.log(variances[k][j]) + (x[j] - means[k][j]) ** 2 / variances[k][j]) / 2;
    const ofCategory = (k, shares, j) => shares[Math.min(x[count + j], shares.length - 1)][k];
    const score = (prior, k) =>
      prior +
      total(each(means[k], (_, j) => ofNumber(k, j))) +
      total(log_shares.map((shares, j) => ofCategory(k, shares, j)));
    return softmax(each(log_priors, score));
  },

  Trees(trees, x) {
    const leaves = each(trees.roots, (root) => trees.values[leafOf(trees, root, x)]);
    if (trees.base === null) {
      return each(leaves[0], (_, k) => total(leaves.map((leaf) => leaf[k])) / leaves.length);
    }
    const scores = Array.from(trees.base);
    leaves.forEach((leaf, turn) => {
      scores[scores.length === 2 ? 1 : turn % scores.length] += leaf[0];
    });
    return softmax(scores);
  },
};

function predict(predictor, x) {
  return PREDICTORS[predictor.type](predictor, x);
}
