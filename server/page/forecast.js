// The page for a forecaster: a history to paste or open, and the fan of what follows it.

import { answersTo, post, usageCard } from "./api.js";
import { day, readingOf, spellReading } from "./clock.js";
import { $, caption, card, element, instance, legend, notices, svgElement, table } from "./dom.js";
import { distinct, listed, show } from "./numbers.js";
import { Plot, padded } from "./plot.js";
import { SlowAnswer } from "./slow.js";
import { Source } from "./source.js";
import { hasTotal, totalFigures, totalQuery } from "./total.js";

// The widest band comes first. Each is opaque, so it has its swatch's colour.
const bands = [
  { label: "95%", className: "outer", levels: [0.025, 0.975] },
  { label: "80%", className: "middle", levels: [0.1, 0.9] },
  { label: "50%", className: "inner", levels: [0.25, 0.75] },
];
const levels = [...bands.flatMap((band) => band.levels), 0.5].toSorted((a, b) => a - b);

export class ForecastPage {
  // previous is the page for the model before, whose history carries over.
  constructor(model, refresh, previous) {
    const withRole = (role) => model.inputs.filter((input) => input.role === role);
    const names = (inputs) => inputs.map((input) => input.name);
    this.model = model;
    this.times = withRole("time");
    this.keys = names(withRole("series"));
    this.source = previous instanceof ForecastPage ? previous.source : new Source("", refresh);
    this.source.forget();
    this.total = new SlowAnswer("There is no total");
    $("#question").replaceChildren(instance("#history-form"));
    $(".source").append(this.source.node);
    $("textarea").placeholder = names(model.inputs).join(",");
    $("#series-choice select").oninput = refresh;
    const known = names(withRole("known"));
    $("#needs").textContent = `Paste rows or open a file, with the columns ${listed(names(model.inputs), 12)}.` +
      (known.length > 0 ? ` End with ${model.horizon} rows that have ${listed(known, 6)}, and no target.` : "");
  }

  seriesOf(row) {
    return this.keys.map((key) => row[key]).join(", ");
  }

  // timeOf returns a clock's reading or a step's number. A second column holds hours.
  timeOf(row) {
    const [first, second] = this.times;
    const read = (input) => (input.type === "time" ? readingOf(String(row[input.name]), input.zone) : row[input.name]);
    if (!second || !(second.name in row)) return read(first);
    return read(first) + (second.type === "time" ? ((read(second) % day) + day) % day : 3600 * read(second));
  }

  async answer(signal) {
    const { source } = this;
    const select = $("#series-choice select");
    if (await source.read(signal)) {
      const names = distinct(source.rows.map((row) => this.seriesOf(row)));
      const chosen = select.value;
      select.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
      if (names.includes(chosen)) select.value = chosen;
      $("#series-choice").hidden = names.length < 2;
    }
    if (source.rows.length === 0) {
      return () => $("#answer").replaceChildren(card("empty", "No history yet", caption("The forecast appears here.")));
    }
    const name = select.value;
    const history = source.rows.filter((row) => this.seriesOf(row) === name);
    const request = { history, stats: [], quantiles: levels };
    const { rows: steps, notes = [] } = await post("v1/forecast", request, signal);
    const messages = [...source.notes, ...notes];
    return () => {
      $("#answer").replaceChildren(...notices(messages));
      for (const target of this.model.targets) this.showFan(target.name, name, history, steps);
      if (steps.length > 1 && this.model.targets.every(hasTotal)) this.showTotal(history, steps.length);
      $("#answer").append(usageCard("v1/forecast", request));
    };
  }

  showTotal(history, steps) {
    const note = caption("It comes from whole sample paths, since the bands of the steps can't be added up.");
    $("#answer").append(card("total", `The total over those ${steps} steps`, this.total.node, note));
    this.total.update(JSON.stringify(history), async (signal) => {
      const [result] = (await post("v1/forecast", { history, ...totalQuery }, signal)).rows;
      return (node) => node.replaceChildren(...this.model.targets.map((target) => totalFigures(target, result)));
    });
  }

  showFan(target, series, history, steps) {
    const svg = svgElement("svg", { role: "img", "aria-label": "The history and its forecast" });
    const keys = [
      ["curve", "history"], ["curve dashed", "median"], ...bands.map(({ className, label }) => [className, label]),
    ];
    const quantiles = steps.map((step) => answersTo(step, `${target}_q`));
    const timeName = this.times[0].name;
    const lines = steps.map((step, i) =>
      [String(step[timeName]), ...[0.5, 0.025, 0.975].map((level) => show(quantiles[i].get(level)))]);
    const numbers = element("details", {}, element("summary", {}, "The numbers"),
      table([timeName, "Median", "2.5%", "97.5%"], lines));
    $("#answer").append(card("", series ? `${target} in ${series}` : target, legend(keys), svg, numbers));

    const past = history
      .map((row) => [this.timeOf(row), row[target]])
      .filter(([, value]) => value !== null)
      .toSorted((a, b) => a[0] - b[0])
      .slice(-Math.max(3 * steps.length, 40));
    this.drawFan(svg, target, past, this.timesOf(steps, past), quantiles);
  }

  // timesOf spaces the steps as the history is spaced, if their times are in a form that a browser can't read.
  timesOf(steps, past) {
    const times = steps.map((step) => this.timeOf(step));
    if (times.every(Number.isFinite)) return times;
    const last = past.at(-1)[0];
    const spacing = last - past.at(-2)?.[0] || day;
    return steps.map((_, i) => last + (i + 1) * spacing);
  }

  drawFan(svg, target, past, times, quantiles) {
    const xs = [...past.map(([time]) => time), ...times];
    const ys = [...past.map(([, value]) => value), ...quantiles.flatMap((step) => [...step.values()])];
    const [{ name, type, zone }] = this.times;
    const x = { label: name, whole: true, ...padded(xs, 0.02) };
    if (type === "time") {
      x.label += ` (${zone || "UTC"})`;
      x.ticks = xs.map((value) => ({ value, label: spellReading(value) }));
    }
    const plot = new Plot(svg, { x, y: { label: target, ...padded(ys, 0.05) }, height: 360 });
    const half = (x.high - x.low) / 60; // a band of one step needs some width
    const columns = times.length > 1 ? times.map((time, i) => [time, i]) : [[times[0] - half, 0], [times[0] + half, 0]];
    const curve = (level) => columns.map(([time, i]) => [time, quantiles[i].get(level)]);
    for (const { className, levels: [low, high] } of bands) {
      plot.path(className, [...curve(low), ...curve(high).reverse()]);
    }
    plot.path("curve dashed", curve(0.5));
    plot.path("curve", past);
  }
}
