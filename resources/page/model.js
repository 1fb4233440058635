// From a case's cells to its answer, as engine/model/model.py has it.

const ARRAYS = { "<i4": Int32Array, "<f4": Float32Array, "<f8": Float64Array };

function shaped(values, [rows, ...rest]) {
  if (!rest.length) return values;
  const size = values.length / rows;
  const row = (_, at) => shaped(values.subarray(at * size, (at + 1) * size), rest);
  return Array.from({ length: rows }, row);
}

function revived(_, part) {
  if (!part?.array) return part;
  const text = atob(part.bytes);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return shaped(new ARRAYS[part.array](bytes.buffer), part.shape);
}

const MODEL = JSON.parse(document.getElementById("model").textContent, revived);
const FOLDS = new Map(MODEL.folds);

// As engine/data/prose.py parts a text.
const UNSPACED = "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff";
const MARKS = "\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u065f\\u0900-\\u0963\\u0966-\\u0dff";
const SIGNS = "!?$€£%\\u2600-\\u27bf\\u{1f300}-\\u{1faff}";
const WORD = new RegExp(
  `[${UNSPACED}${SIGNS}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}]|[${MARKS}])+(?:'[a-z]+)?`,
  "gu",
);

function wordsOf(text) {
  const plain = letters(text).slice(0, 20000).join("").normalize("NFKC");
  const folded = each(plain, (letter) => FOLDS.get(letter) ?? letter.toLowerCase()).join("");
  const zeros = (digits) => "0".repeat(letters(digits).length);
  return folded.replaceAll("’", "'").replace(/\p{Nd}{3,}/gu, zeros).match(WORD) ?? [];
}

// A score for each class, and the logarithm of the count of words.
function ofWords(encoder, text, width) {
  encoder.places ??= new Map(encoder.terms.map((term, place) => [term, place]));
  const words = wordsOf(text ?? "");
  const terms = new Set([...words, ...words.slice(1).map((word, at) => `${words[at]} ${word}`)]);
  const held = each(terms, (term) => encoder.places.get(term)).filter((at) => at !== undefined);
  const added = (values) => values.reduce((sum, value) => single(sum + value), 0);
  const length = single(Math.sqrt(added(held.map((at) => single(encoder.idf[at] ** 2)))));
  const part = (at, k) => single(single(encoder.idf[at] / length) * encoder.weights[at][k]);
  const scores = Array.from({ length: width }, (_, k) => added(held.map((at) => part(at, k))));
  return [...scores, text === null ? null : Math.log1p(words.length)];
}

// As engine/model/fills.py estimates a blank number.
function estimate(fill, atMean, raw) {
  const { categories } = MODEL.preparation;
  let sum = fill.intercept;
  fill.numbers.forEach((at, j) => (sum += fill.number_weights[j] * atMean[at]));
  fill.categories.forEach((at, j) => {
    if ((raw[categories[at]] ?? 0) === fill.slots[j]) sum += fill.slot_weights[j];
  });
  return clip(sum, -4, 4);
}

// A category's raw input is already its slot.
function prepared(raw, form) {
  const { numbers, centres, scales, flagged, categories, ranks, bounded, bounds, fills } =
    MODEL.preparation;
  const values = each(numbers, (position) => raw[position] ?? NaN);
  bounded.forEach((at, j) => (values[at] = clip(values[at], ...bounds[j])));
  let x = values.map((value, j) => clip((value - centres[j]) / scales[j], -1e4, 1e4));
  if (form !== "coded") {
    const atMean = x.map((value) => value || 0);
    x = atMean.concat(each(flagged, (at) => +Number.isNaN(values[at])));
    for (const fill of fills) {
      if (Number.isNaN(values[fill.number])) x[fill.number] = estimate(fill, atMean, raw);
    }
  }
  categories.forEach((position, j) => {
    const slot = raw[position] ?? 0;
    const shares = MODEL.preparation.blank_rows[j];
    const isRareBlank = shares?.length && slot === MODEL.preparation.slots[j][1];
    if (form === "scaled" && isRareBlank) x.push(...shares);
    else if (form === "scaled") x.push(...each(ranks[j].subarray(1), (_, at) => +(at + 1 === slot)));
    else x.push(form === "ranked" ? ranks[j][slot] : slot);
  });
  return x.length ? x.map((value) => single(value)) : [0];
}

function ofMember({ form, predictor, learned, calibration }, raw) {
  const shares = MODEL.classes.map(() => 0);
  predict(predictor, prepared(raw, form)).forEach((share, at) => (shares[learned[at]] = share));
  return recalibrated(shares, calibration);
}

function recalibrated(shares, calibration) {
  if (calibration === null) return shares;
  return softmax(shares.map((p, k) => calibration[0] * Math.log(p + 1e-6) + calibration[k + 1]));
}

// The total on the card of a points score, or null.
function totalPoints(raw) {
  if (!MODEL.points) return null;
  const [own] = TERMS.PointTotal(MODEL.members[0].predictor.terms, prepared(raw, "scaled"));
  return MODEL.points.sign * own + MODEL.points.offset;
}

function answerFor(cells) {
  const results = evaluate(MODEL.nodes, cells);
  const raw = MODEL.raw.map((place) => results[place]);
  for (const [first, count, encoder] of MODEL.texts) {
    const text = raw.slice(first, first + count).find((value) => value !== null) ?? null;
    raw.splice(first, count, ...ofWords(encoder, text, count - 1));
  }
  const members = MODEL.members.map((member) => ofMember(member, raw));
  const weights = MODEL.members.map((member) => member.weight);
  const mean = MODEL.classes.map((_, k) => total(members.map((m, at) => weights[at] * m[k])) / total(weights));
  const shares = recalibrated(mean, MODEL.calibration).map((p, k) => MODEL.factors[k] * p);
  const chances = shares.map((share) => share / total(shares));
  let chosen = chances.indexOf(Math.max(...chances));
  if (MODEL.threshold !== null && MODEL.positive !== null) {
    chosen = chances[MODEL.positive] >= MODEL.threshold ? MODEL.positive : 1 - MODEL.positive;
  }
  const applying = MODEL.remarks.filter(([place]) => results[place]);
  const remarks = applying.map(([, text]) => text);
  const isWithheld = applying.some(([, , withholds]) => withholds);
  return { chances, chosen, remarks, isWithheld, points: totalPoints(raw) };
}
