// Draws axes and marks in an SVG element. One unit is one pixel, so text keeps its size on any screen.

import { svgElement } from "./dom.js";
import { clamp, roundStep, show, upTo } from "./numbers.js";

const characterWidth = 7; // a little over a digit's, in pixels

const widest = (ticks) => characterWidth * Math.max(0, ...ticks.map(({ label }) => label.length));

// numberTicks cuts an axis into about so many parts.
function numberTicks({ low, high, percent, whole }, parts) {
  const step = Math.max(roundStep(high - low, parts), whole ? 1 : 0);
  const first = Math.ceil(low / step - 1e-9);
  return upTo(Math.floor(high / step + 1e-9) - first + 1).map((i) => {
    const value = (first + i) * step;
    return { value, label: percent ? `${show(100 * value, 100 * step)}%` : show(value, step) };
  });
}

// padded returns an axis's ends for some values.
export function padded(values, share) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const margin = Math.max(share * (high - low), 1e-9 * Math.abs(low)) || 1;
  return { low: low - margin, high: high + margin };
}

// An axis is { label, low, high }, and may have percent, whole, or its own ticks: [{ value, label }].
export class Plot {
  constructor(svg, { x, y, height }) {
    const yTicks = numberTicks(y, height / 60);
    Object.assign(this, { svg, xAxis: x, yAxis: y, width: svg.getBoundingClientRect().width });
    this.frame = { left: Math.max(widest(yTicks) + 10, 48), right: this.width - 18, top: 28, bottom: height - 40 };
    svg.setAttribute("height", height);
    svg.replaceChildren();
    this.drawYAxis(yTicks);
    this.drawXAxis();
  }

  drawYAxis(ticks) {
    const { left, right } = this.frame;
    this.add("text", { class: "start", x: 0, y: 9 }, this.fit(this.yAxis.label));
    for (const { value, label } of ticks) {
      const y = this.y(value);
      this.add("line", { class: "grid", x1: left, x2: right, y1: y, y2: y });
      this.add("text", { class: "end", x: left - 6, y }, label);
    }
  }

  // drawXAxis leaves out a tick whose label would touch the one before.
  drawXAxis() {
    const { left, right, top, bottom } = this.frame;
    const ticks = this.xAxis.ticks ?? numberTicks(this.xAxis, (right - left) / 80);
    const room = widest(ticks) + 10;
    let free = -Infinity;
    for (const { value, label } of ticks) {
      const x = this.x(value);
      if (x < free || x + (characterWidth * label.length) / 2 > this.width + 4) continue;
      free = x + room;
      this.add("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom });
      this.add("text", { x, y: bottom + 13 }, label);
    }
    this.text((left + right) / 2, bottom + 31, this.fit(this.xAxis.label), "");
  }

  fit(label) {
    const half = Math.floor(this.width / characterWidth / 2);
    return label.length > 2 * half ? `${label.slice(0, half)}…${label.slice(1 - half)}` : label;
  }

  x(value) {
    const { low, high } = this.xAxis;
    return this.frame.left + (this.frame.right - this.frame.left) * clamp((value - low) / (high - low), 0, 1);
  }

  y(value) {
    const { low, high } = this.yAxis;
    return this.frame.bottom - (this.frame.bottom - this.frame.top) * clamp((value - low) / (high - low), 0, 1);
  }

  // valueAt returns the value of x under a pointer.
  valueAt(event) {
    const { left, right } = this.frame;
    const share = clamp((event.clientX - this.svg.getBoundingClientRect().left - left) / (right - left), 0, 1);
    return this.xAxis.low + share * (this.xAxis.high - this.xAxis.low);
  }

  add(tag, attributes, text) {
    this.svg.append(svgElement(tag, attributes, text));
  }

  // text centres a label on a pixel, as far as the sides allow.
  text(x, y, label, className) {
    const half = (characterWidth * label.length) / 2;
    this.add("text", { class: className, x: clamp(x, half, this.width - half), y }, label);
  }

  // label puts a text just above a point.
  label([x, y], text) {
    const clear = this.frame.left + (characterWidth * text.length) / 2;
    this.text(Math.max(this.x(x), clear), this.y(y) - 11, text, "mark");
  }

  place([x, y]) {
    return `${this.x(x).toFixed(2)} ${this.y(y).toFixed(2)}`;
  }

  // path draws lines or fills areas, as its class says. Each piece is a list of points.
  path(className, ...pieces) {
    const d = pieces.map((points) => `M${points.map((point) => this.place(point)).join("L")}`).join("");
    this.add("path", { class: className, d });
  }

  dots(className, points) {
    this.path(`dots ${className}`, ...points.map((point) => [point, point]));
  }

  vertical(className, x) {
    this.path(className, [[x, this.yAxis.low], [x, this.yAxis.high]]);
  }
}
