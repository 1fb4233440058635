"use strict";
// What each operation of a program means, as in engine/deployment/program/nodes.py.
// null is a blank, and true is 1.

const DAY = 86400000;
const letters = (text) => Array.from(text);
const moment = (days) => new Date(Math.floor(days) * DAY);

function readDate(text) {
  const parts = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d)?))?$/.exec(text.slice(0, 19));
  return parts && Date.parse(`${parts[1]}T${parts[2] ?? "00:00"}Z`) / DAY;
}

const OPERATIONS = {
  named: (value) => value,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "=": (a, b) => a === b,
  power: Math.pow,
  abs: Math.abs,
  floor: Math.floor,
  sqrt: Math.sqrt,
  exp: Math.exp,
  ln: Math.log,
  log10: Math.log10,
  min: Math.min,
  max: Math.max,
  sine: (turn) => Math.sin(2 * Math.PI * turn),
  cosine: (turn) => Math.cos(2 * Math.PI * turn),
  same: (a, b) => a === b,
  before: (a, b) => a < b,
  join: (...texts) => texts.join(""),
  middle: (text, start, count) => letters(text).slice(start - 1, start - 1 + count).join(""),
  length: (text) => letters(text).length,
  "has digit": (text) => /[0-9]/.test(text),
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
  strip: (text) => text.trim(),
  trim: (text) => text.normalize("NFC").trim().replace(/\s+/g, " "),
  replace: (text, old, fresh) => (old ? text.split(old).join(fresh) : text),
  find: (part, text) =>
    text.includes(part) ? letters(text.slice(0, text.indexOf(part))).length + 1 : null,
  spell: (number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(15))),
  "read number": (text) => (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? +text : null),
  "read date": readDate,
  year: (days) => moment(days).getUTCFullYear(),
  month: (days) => moment(days).getUTCMonth() + 1,
  day: (days) => moment(days).getUTCDate(),
  "first day": (months) => Date.UTC(1970, months, 1) / DAY,
};

function apply(operation, values) {
  const [first, second, third] = values;
  if (operation === "is blank") return Number(first === null);
  if (operation === "otherwise") return first ?? second;
  if (operation === "if") return first === null ? null : first ? second : third;
  if (values.includes(null)) return null;
  const result = OPERATIONS[operation](...values);
  if (result === null || typeof result === "string") return result;
  return Number.isFinite(Number(result)) ? Number(result) : null;
}

// `cells` is a Map from each column's name to its text.
function evaluate(nodes, cells) {
  const results = [];
  for (const [operation, places, given] of nodes) {
    const values = places.map((place) => results[place]);
    if (operation === "constant") {
      results.push(given);
    } else if (operation === "look up") {
      const found = given.find(([key]) => key === values[0]);
      results.push(found ? found[1] : values[1]);
    } else if (operation === "cell number") {
      results.push(null);
    } else if (operation.startsWith("cell")) {
      results.push(cells.get(given) || null);
    } else {
      results.push(apply(operation, values));
    }
  }
  return results;
}
