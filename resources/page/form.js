// The form and its answer. Users' text only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);
const quoted = (text) => `“${text}”`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Only certainty reads as 0% or 100%.
function percent(chance) {
  if (chance > 0 && chance < 0.0005) return "<0.1%";
  if (chance >= 0.9995 && chance < 1) return ">99.9%";
  return `${(100 * chance).toFixed(1)}%`;
}

// Each control has its elements, and gets and sets its cell as text.
function textControl(input) {
  return { parts: [input], get: () => input.value, set: (text) => (input.value = text) };
}

function listControl({ name, levels }) {
  const options = levels.map((level) => element("option", { value: level }, level));
  const unknown = element("option", { value: "" }, "Not known");
  const another = element("option", { value: "" }, "Another value…");
  const list = element("select", {}, unknown, ...options, another);
  const other = element("input", { ariaLabel: `Another value of ${name}` });
  list.addEventListener("change", () => another.selected && other.focus());
  return {
    parts: [list, other],
    get() {
      other.hidden = !another.selected;
      list.className = unknown.selected ? "blank" : "";
      return another.selected ? other.value : list.value;
    },
    set(text) {
      list.value = text;
      other.value = "";
    },
  };
}

function dateControl({ name, hasTime }) {
  const day = element("input", { type: "date" });
  const time = element("input", { type: "time", ariaLabel: `Time of ${name}`, hidden: !hasTime });
  return {
    parts: [day, time],
    get: () => day.value && `${day.value} ${time.value}`.trim(),
    set(text) {
      day.value = text;
      time.value = "";
    },
  };
}

function choicesControl({ choices }) {
  const boxes = choices.map((value) => element("input", { type: "checkbox", value }));
  return {
    parts: boxes.map((box) => element("label", { className: "choice" }, box, " ", box.value)),
    get: () => boxes.filter((box) => box.checked).map((box) => box.value).join(";"),
    set: (text) => boxes.forEach((box) => (box.checked = box.value === text)),
  };
}

function controlFor(field) {
  if (field.choices.length) return choicesControl(field);
  if (field.kind === "text") return textControl(element("textarea", { rows: 3 }));
  if (field.kind === "date") return dateControl(field);
  if (field.levels.length) return listControl(field);
  return textControl(element("input", { placeholder: "Not known" }));
}

function addField(field, place) {
  const control = controlFor(field);
  const isGroup = field.choices.length > 0;
  control.parts[0].id = `field-${place}`;
  const name = isGroup ? element("legend") : element("label", { htmlFor: `field-${place}` });
  name.className = "name";
  name.append(field.name);
  const notes = [field.description, field.hint].filter(Boolean);
  const className = field.kind === "text" ? "field wide" : "field";
  const parts = [name, ...control.parts, ...notes.map((note) => element("small", {}, note))];
  byId("fields").append(element(isGroup ? "fieldset" : "div", { className }, ...parts));
  return { ...field, ...control };
}

function chanceRow(chance, code, chosen) {
  const bar = element("div", { className: "bar" });
  bar.style.width = `${100 * chance}%`;
  const track = element("div", { className: "track" }, bar);
  if (MODEL.threshold !== null && code === MODEL.positive) {
    track.append(element("div", { className: "threshold", title: "The threshold" }));
    track.lastChild.style.left = `${100 * MODEL.threshold}%`;
  }
  const shown = element("output", {}, percent(chance));
  Object.assign(shown.dataset, { class: MODEL.classes[code], probability: chance });
  const className = code === chosen ? "chance chosen" : "chance";
  return element("div", { className }, element("span", {}, MODEL.classes[code]), shown, track);
}

function decisionText(chosen) {
  const prediction = `The prediction is ${quoted(MODEL.classes[chosen])}`;
  if (MODEL.threshold === null) return `${prediction}, the likeliest class.`;
  const side = chosen === MODEL.positive ? "reaches" : "is below";
  const threshold = Number((100 * MODEL.threshold).toPrecision(4));
  const chance = `the chance of ${MODEL.outcomes[MODEL.positive]}`;
  return `${prediction}: ${chance} ${side} the threshold of ${threshold}%.`;
}

function showAnswer({ chances, chosen, remarks, isWithheld, points }) {
  byId("remarks").replaceChildren(...remarks.map((t) => element("p", { className: "remark" }, t)));
  if (isWithheld) {
    ["caption", "total", "chances", "decision"].forEach((id) => byId(id).replaceChildren());
    byId("headline").textContent = "–";
    return;
  }
  const { classes, positive } = MODEL;
  const order = classes.map((_, code) => code);
  if (positive === null) {
    order.sort((a, b) => chances[b] - chances[a]);
    byId("headline").className = "name-of-class";
    byId("headline").textContent = classes[chosen];
    byId("caption").textContent = `has a chance of ${percent(chances[chosen])}`;
  } else {
    order.sort((a, b) => (b === positive) - (a === positive));
    byId("headline").textContent = percent(chances[positive]);
    byId("caption").textContent = `is the chance of ${MODEL.outcomes[positive]}`;
  }
  byId("chances").replaceChildren(...order.map((code) => chanceRow(chances[code], code, chosen)));
  byId("total").textContent = points === null ? "" : `Total points: ${points}`;
  byId("decision").textContent = decisionText(chosen);
}

function update() {
  const cells = new Map(FIELDS.map((field) => [field.name, field.get().trim()]));
  const blanks = Array.from(cells.values()).filter((text) => !text).length;
  const isEmpty = blanks > 0 && blanks === cells.size;
  byId("waiting").hidden = !isEmpty;
  byId("result").hidden = isEmpty;
  byId("blanks").textContent = blanks ? `Not known: ${blanks} of ${cells.size} values.` : "";
  showAnswer(answerFor(cells));
}

function fill(textOf) {
  FIELDS.forEach((field) => field.set(textOf(field)));
  update();
}

const FIELDS = MODEL.fields.map(addField);
byId("case").addEventListener("input", update);
byId("case").addEventListener("submit", (event) => event.preventDefault());
byId("example").addEventListener("click", () => fill((field) => field.example ?? ""));
byId("clear").addEventListener("click", () => fill(() => ""));
update();
