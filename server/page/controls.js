// A control for each type of input. A value is what a request holds: a number, a text, or null for a blank.

import { day, isoText, readingAt, readingOf, spellReading } from "./clock.js";
import { $, element, instance } from "./dom.js";
import { clamp, distinct, roundStep, show, snap, upTo } from "./numbers.js";

const ascending = (values) => distinct(values).toSorted((a, b) => a - b);

// shortened rounds those of some rising values that are too long for their box, to a thousandth of the range or less.
function shortened(values) {
  const range = values.at(-1) - values[0];
  const isLong = (x) => range > 0 && !Number.isInteger(x) && String(x).length > 8;
  const rounded = (x) => clamp(snap(x, 10 ** Math.floor(Math.log10(range) - 3)), values[0], values.at(-1));
  return values.map((x) => (isLong(x) ? rounded(x) : x));
}

// A scale turns the values of a number or a time into numbers and back, and lists those that training had.
function scaleOf(input) {
  const isTime = input.type === "time";
  const fromModel = (x) => (isTime ? readingAt(x, input.zone) : x);
  const quantiles = (input.typical ?? [0]).toSorted((a, b) => a - b);
  const typical = isTime ? quantiles.map(fromModel) : shortened(quantiles);
  const extremes = [input.min, input.max].filter(Number.isFinite).map(fromModel);
  return {
    typical,
    extremes,
    known: ascending([...typical, ...extremes]),
    toNumber: (value) => (isTime ? readingOf(value, input.zone) : value),
    toValue: (x) => (isTime ? isoText(x) : x),
    spell: (x) => (isTime ? spellReading(x) : show(x)),
  };
}

// stopsAmong returns a slider's values: the known ones, and round ones between each two that are multiples of a unit.
// So its travel follows the quantiles, and a long tail doesn't crowd out the usual values.
function stopsAmong(known, unit) {
  const mostStops = 400;
  const parts = 20;
  const steps = (known.at(-1) - known[0]) / unit;
  if (steps <= mostStops) return ascending([...known, ...upTo(Math.floor(steps)).map((i) => known[0] + i * unit)]);
  const between = known.slice(1).flatMap((high, i) => {
    const low = known[i];
    const step = unit ? unit * Math.ceil(roundStep((high - low) / unit, parts)) : roundStep(high - low, parts);
    const values = upTo(Math.ceil((high - low) / step) + 1).map((k) => snap(low + k * step, step));
    return values.filter((x) => low < x && x < high);
  });
  return ascending([...known, ...between]);
}

function sliderOver(stops, move) {
  const slider = element("input", { type: "range", min: 0, max: stops.length - 1 });
  slider.oninput = () => move(stops[slider.valueAsNumber]);
  const follow = (x) => {
    const distances = stops.map((stop) => Math.abs(stop - x));
    slider.value = distances.indexOf(Math.min(...distances));
    slider.ariaValueText = String(x);
  };
  return { slider, follow };
}

// An editor has elements, the last of which holds the value, and a function that shows a value in them.
// It calls change with each new value.
const editors = {
  category({ levels = [] }, _, change) {
    const select = element("select", { oninput: () => change(select.value) });
    const offer = (level) => select.append(element("option", { value: level }, level));
    levels.forEach(offer);
    const display = (value) => {
      if (![...select.options].some((option) => option.value === String(value))) offer(String(value));
      select.value = value;
    };
    return { nodes: [select], display };
  },
  number(_, { known }, change) {
    const { slider, follow } = sliderOver(stopsAmong(known, known.every(Number.isInteger) ? 1 : 0), change);
    const box = element("input", { type: "number", step: "any" });
    box.oninput = () => change(Number.isFinite(box.valueAsNumber) ? box.valueAsNumber : null);
    const display = (value) => {
      if (box.valueAsNumber !== value) box.value = value;
      follow(value);
    };
    return { nodes: [slider, box], display };
  },
  time(input, { known, toNumber }, change) {
    const dates = known.every((reading) => reading % day === 0);
    const move = (reading) => change(Number.isFinite(reading) ? isoText(reading) : null);
    const { slider, follow } = sliderOver(stopsAmong(known, dates ? day : 60), move);
    const box = element("input", { type: dates ? "date" : "datetime-local", step: dates ? 1 : "any" });
    box.oninput = () => move(box.valueAsNumber / 1000);
    const display = (value) => {
      if (box.valueAsNumber !== 1000 * toNumber(value)) box.valueAsNumber = 1000 * toNumber(value);
      follow(toNumber(value));
    };
    return { nodes: [slider, box], display };
  },
};

export class Control {
  constructor(input, id, changed) {
    this.input = input;
    this.scale = input.type === "category" ? undefined : scaleOf(input);
    this.node = instance("#control");
    this.node.classList.add(input.type);
    this.blank = $(".blank", this.node);
    this.editor = editors[input.type](input, this.scale, (value) => {
      this.value = value;
      if (value !== null) this.display(value); // an emptied box stays as it is, to be typed in
      changed();
    });
    this.blank.oninput = () => {
      this.set(this.blank.checked ? null : this.lastValue);
      changed();
    };
    const zone = input.type === "time" ? ` (${input.zone || "UTC"})` : "";
    Object.assign($(".name", this.node), { textContent: input.name + zone, htmlFor: id });
    this.editor.nodes.at(-1).id = id;
    for (const node of this.editor.nodes) node.ariaLabel = input.name;
    this.node.append(...this.editor.nodes);
    this.display(this.usualValues()[0]?.value ?? "");
    this.reset();
  }

  // usualValues lists a few values that training had, the most usual first, with the share of rows each stands for.
  usualValues() {
    const { levels = [], shares = [], blank = 0 } = this.input;
    if (!this.scale) return levels.slice(0, 5).map((value, i) => ({ value, share: shares[i] ?? 0 }));
    const { typical, toValue } = this.scale;
    const at = (level) => toValue(typical[Math.floor(level * typical.length)]);
    return [0.5, 0.1, 0.3, 0.7, 0.9].map((level) => ({ value: at(level), share: (1 - blank) / 5 }));
  }

  // startingValue is blank for an input that usually is.
  startingValue() {
    return this.input.blank > 0.5 ? null : (this.usualValues()[0]?.value ?? null);
  }

  reset() {
    this.set(this.startingValue());
  }

  // accepts says whether a value from outside, such as an old link's, is of this input's type.
  accepts(value) {
    if (value === null) return true;
    if (this.input.type === "number") return Number.isFinite(value);
    if (this.input.type === "time") return typeof value === "string" && Number.isFinite(this.scale.toNumber(value));
    return ["string", "number", "boolean"].includes(typeof value);
  }

  set(value) {
    this.value = value;
    this.blank.checked = value === null;
    for (const node of this.editor.nodes) node.disabled = value === null;
    if (value !== null) this.display(value);
  }

  display(value) {
    this.lastValue = value;
    this.editor.display(value);
  }

  spell(value) {
    if (value === null) return "blank";
    return this.scale ? this.scale.spell(this.scale.toNumber(value)) : String(value);
  }

  // warning tells of a value beyond those of the training rows, if it is.
  warning(value) {
    if (value === null || !this.scale) return "";
    const { extremes, known, toNumber, spell } = this.scale;
    const x = toNumber(value);
    const [low, high] = [known[0], known.at(-1)];
    const start = `${this.input.name} = ${spell(x)} is`;
    const range = `${spell(low)} to ${spell(high)}`;
    if (extremes.length > 0) {
      return x < low || x > high ? `${start} outside the training rows' range, ${range}.` : "";
    }
    // An older model knows only its quantiles.
    const far = (x < 0 && low >= 0) || Math.max(low - x, x - high) > high - low;
    return far ? `${start} far outside its usual range, ${range}.` : "";
  }

  // rarity is 0 for a number at the median, and 1 for one beyond all the typical values.
  rarity(value) {
    if (value === null || this.input.type !== "number") return 0;
    const { typical } = this.scale;
    const below = typical.filter((x) => x < value).length;
    const above = typical.filter((x) => x > value).length;
    return Math.max((2 * Math.max(below, above)) / typical.length - 1, 0);
  }
}
