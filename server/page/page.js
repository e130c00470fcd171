// Builds a control for each input, and redraws the targets whenever one moves.
// Names and categories reach the page through textContent alone, so they stay text.

import { draw, roundStep, show, snap, valueAt } from "./chart.js";

const $ = (selector, root = document) => root.querySelector(selector);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const instance = (template) => $(template).content.firstElementChild.cloneNode(true);

async function api(path, body) {
  const token = $("#token").value;
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
  });
  $("#login").hidden = response.status !== 401;
  const answer = await response.json();
  if (!response.ok) throw new Error(response.status === 401 ? token && "That token is wrong." : answer.detail);
  return answer;
}

function say(node, text) {
  node.textContent = text;
  node.hidden = !text;
}

// An editor is the elements for one type of input, the last of which holds the value, and a function that reads it.
const editors = {
  category({ levels = [] }) {
    const select = element("select");
    for (const level of levels) select.append(element("option", { value: level, textContent: level }));
    return [[select], () => select.value || null];
  },
  number({ typical }) {
    const { slider, middle, step } = sliderOver(typical);
    const box = element("input", { type: "number", step: "any", value: snap(middle, step) });
    slider.oninput = () => { box.value = slider.value; };
    box.oninput = () => { slider.value = box.value; };
    return [[slider, box], () => (Number.isFinite(box.valueAsNumber) ? box.valueAsNumber : null)];
  },
  time({ typical }) {
    const { slider, middle } = sliderOver(typical);
    const box = element("input", { type: "datetime-local", title: "UTC", valueAsNumber: 1000 * snap(middle, 60) });
    slider.oninput = () => { box.valueAsNumber = 1000 * snap(slider.valueAsNumber, 60); };
    box.oninput = () => { slider.value = box.valueAsNumber / 1000; };
    return [[slider, box], () => (box.value ? new Date(box.valueAsNumber).toISOString() : null)];
  },
};

// sliderOver reaches a little past the typical values, which stop short of the extremes, but keeps their sign.
function sliderOver(typical = [0]) {
  const sorted = typical.toSorted((a, b) => a - b), low = sorted[0], high = sorted.at(-1), span = high - low || Math.abs(low) || 1;
  const step = Math.max(roundStep(span, 200), sorted.every(Number.isInteger) ? 1 : 0), middle = sorted[sorted.length >> 1];
  const min = snap(Math.max(low - span / 10, low >= 0 ? 0 : -Infinity), step), max = snap(high + span / 10, step);
  return { slider: element("input", { type: "range", min, max: Math.max(max, min + step), step, value: middle }), middle, step };
}

// addControl returns a function that gives the input's entry in a row.
function addControl(input, index) {
  const control = instance("#control"), blank = $(".blank", control), [nodes, read] = editors[input.type](input);
  Object.assign($(".name", control), { textContent: input.name, htmlFor: `input-${index}` });
  nodes.at(-1).id = `input-${index}`;
  for (const node of nodes) node.ariaLabel = input.name;
  blank.oninput = () => { for (const node of nodes) node.disabled = blank.checked; };
  control.append(...nodes);
  $("#inputs").append(control);
  return () => [input.name, blank.checked ? null : read()];
}

// A Panel shows one target.
class Panel {
  constructor(target, changed) {
    this.target = target;
    this.card = instance("#target");
    this.threshold = $(".threshold", this.card);
    $("h2", this.card).textContent = target.name;
    const svg = $("svg", this.card);
    svg.onpointerdown = svg.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.edges) return;
      this.threshold.value = snap(valueAt(svg, event, this.edges), this.precision);
      changed();
    };
    $("#targets").append(this.card);
  }

  // values returns this target's answers to one kind of question, in the order asked.
  values(result, kind) {
    const prefix = `${this.target.name}_${kind}`;
    return Object.entries(result).filter(([key]) => key.startsWith(prefix) && !isNaN(key.slice(prefix.length))).map(([, value]) => value);
  }

  // frame keeps the axis still while the distribution fits it well, so that the eye sees the distribution move.
  frame(low, high) {
    const span = Math.max(high - low, this.target.step ?? 0, 1e-9 * Math.abs(low)) || 1, [from, to] = [this.edges?.[0], this.edges?.at(-1)];
    if (from < low && high < to && to - from < 12 * span) return;
    const bins = 240, grid = this.target.step, margin = span / 4;
    const below = low < 0 ? margin : Math.min(margin, low + span / 30); // a target that has been positive probably stays so
    const width = grid ? grid * Math.ceil((below + span + margin) / bins / grid) : (below + span + margin) / bins;
    const first = grid ? low - grid * (Math.ceil(below / grid) + 0.5) : low - below;
    this.edges = Array.from({ length: Math.ceil((high + margin - first) / width) + 1 }, (_, i) => first + i * width);
    this.stepped = this.edges.length < bins / 3;
    this.precision = this.stepped ? grid : 10 ** Math.floor(Math.log10(span / 200));
  }

  // update returns the request for the figures that it shows, and any notes.
  async update(row) {
    const level = Number($(".level", this.card).value), levels = [(100 - level) / 200, 0.5, (100 + level) / 200];
    const ends = await api("v1/predict", { rows: [row], stats: ["novelty"], quantiles: [0.002, 0.75, 0.998] });
    const [low, upper, high] = this.values(ends.rows[0], "q");
    this.frame(low, high);
    if (!this.drawn) this.threshold.value = snap(upper, this.stepped ? this.precision : 10 * this.precision);
    const threshold = this.threshold.valueAsNumber || 0, request = { rows: [row], quantiles: levels, survival: [threshold] };
    const [result] = (await api("v1/predict", { ...request, cdf: this.edges })).rows;
    const quantiles = this.values(result, "q"), [from, median, to] = quantiles.map((q) => show(q, this.precision));
    const chance = 100 * this.values(result, "survival_")[0];
    $(".median", this.card).textContent = median;
    $(".interval", this.card).textContent = `${from} to ${to}`;
    $(".chance", this.card).textContent = chance > 0 && chance < 0.05 ? "under 0.1%" : `${chance.toFixed(1)}%`;
    draw($("svg", this.card), { name: this.target.name, edges: this.edges, cdf: this.values(result, "cdf_"), stepped: this.stepped, threshold, quantiles });
    this.drawn = true;
    return { request, notes: [...(ends.notes ?? []), ...(ends.rows[0].novelty > 1 ? ["These inputs are unlike nearly all the training rows, so trust the answer less."] : [])] };
  }
}

function showRequest(path, body) {
  $("#usage").hidden = false;
  $("#request").textContent = `curl ${new URL(path, location.href)} --json '${JSON.stringify(body).replaceAll("'", "\\u0027")}'`;
}

// coalesce runs one task at a time, and once more if it was asked for meanwhile.
function coalesce(task) {
  let running = false, wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; ) {
      wanted = false;
      await task().then(() => say($("#error"), ""), (error) => say($("#error"), error.message));
    }
    running = false;
  };
}

function explore(model) {
  const entries = model.inputs.map(addControl);
  const refresh = coalesce(async () => {
    const row = Object.fromEntries(entries.map((entry) => entry()));
    const [{ request, notes }] = await Promise.all(panels.map((panel) => panel.update(row)));
    say($("#notes"), notes.join(" "));
    showRequest("v1/predict", request);
  });
  const panels = model.targets.map((target) => new Panel(target, refresh));
  Object.assign($("#explorer"), { hidden: false, oninput: refresh });
  refresh();
}

// A forecaster needs a whole history, which no slider can give.
function explain(model) {
  const row = (inputs) => [Object.fromEntries(inputs.map((input) => [input.name, input.type === "number" ? 0 : `a ${input.type}`]))];
  const ahead = model.inputs.filter((input) => ["time", "series", "known"].includes(input.role));
  $("#usage h2").textContent = "Send the series so far, with an object like this for each row";
  showRequest("v1/forecast", { history: row(model.inputs), ...(ahead.some((input) => input.role === "known") && { future: row(ahead) }) });
}

const start = coalesce(async () => {
  if (!$("#explorer").hidden) return;
  $("#title").textContent = "Predictions";
  const model = await api("v1/model"), names = model.targets.map((target) => target.name).join(", ");
  document.title = `${names} · mixden`;
  $("#title").textContent = model.horizon ? `Forecasts of ${names}` : `The distribution of ${names}`;
  $("#subtitle").textContent = `${model.horizon ? `${model.horizon} steps of ${model.step}` : "Move an input to see the prediction change"}. Model ${model.id}.`;
  (model.horizon ? explain : explore)(model);
});

$("#login").onsubmit = (event) => {
  event.preventDefault();
  start();
};
start();
