// The panel for several targets together: the combinations that are likely, which no one target's figures show.

import { post } from "./api.js";
import { caption, card, element, svgElement, table } from "./dom.js";
import { percent, show, upTo } from "./numbers.js";
import { Plot, padded } from "./plot.js";

// peaksOf reads the modes of a result, the heaviest first, with the values of some of its targets.
export function peaksOf(result, names) {
  const isJoint = Object.keys(result).filter((column) => column.endsWith("_mode1")).length > 1;
  return upTo(result.modes)
    .filter((i) => Number.isFinite(result[`mode${i + 1}_mass`]))
    .map((i) => ({
      values: names.map((name) => result[`${name}_mode${i + 1}`]),
      mass: result[`mode${i + 1}_mass`],
      isJoint,
    }));
}

// bulk leaves out a hundredth of the values at each end, so that a few strays don't set an axis.
function bulk(values) {
  const cut = Math.floor(values.length / 100);
  return values.toSorted((a, b) => a - b).slice(cut, values.length - cut);
}

export class JointPanel {
  constructor(targets) {
    this.names = targets.map((target) => target.name);
    this.node = element("div");
  }

  async answer(rows, signal) {
    const draws = 500;
    const [modes, sample] = await Promise.all([
      post("v1/predict", { rows, stats: [], quantiles: [], modes: 4 }, signal),
      post("v1/sample", { rows, draws }, signal),
    ]);
    const peaks = modes.rows.map((result) => peaksOf(result, this.names));
    const points = sample.rows.map((draw) => [draw[this.names[0]], draw[this.names[1]]]);
    return { show: () => this.show(peaks, points.slice(0, draws), points.slice(draws)) };
  }

  show([peaks, pinnedPeaks = []], points, pinnedPoints) {
    const lines = (label, list) =>
      list.map(({ values, mass }, i) => [`${label} ${i + 1}`, percent(mass), ...values.map((value) => show(value))]);
    const svg = svgElement("svg", { role: "img", "aria-label": "Draws of the first two targets" });
    const all = [...points, ...pinnedPoints];
    const [x, y] = upTo(2).map((i) => {
      const inView = [...bulk(all.map((point) => point[i])), ...peaks.map(({ values }) => values[i])];
      return { label: this.names[i], ...padded(inView, 0.15) };
    });
    const isInside = ([across, up]) => x.low <= across && across <= x.high && y.low <= up && up <= y.high;
    const strays = points.length - points.filter(isInside).length;
    const sentences = [
      `Each dot is one of ${points.length} draws${strays > 0 ? `, with ${strays} beyond the axes` : ""}.`,
      "A peak's chance is that of all the values around it.",
      pinnedPoints.length > 0 ? "The grey dots are the pinned row." : "",
    ];
    this.node.replaceChildren(card("joint", peaks.length > 1 ? "The likely answers" : "The likeliest answer",
      table(["", "Chance", ...this.names], [...lines("Peak", peaks), ...lines("Pinned", pinnedPeaks)]),
      svg,
      caption(sentences.join(" "))));
    const plot = new Plot(svg, { x, y, height: 280 });
    plot.dots("pinned", pinnedPoints.filter(isInside));
    plot.dots("", points.filter(isInside));
    plot.dots("strong", peaks.map(({ values }) => values));
    peaks.forEach(({ values }, i) => plot.label(values, `Peak ${i + 1}`));
  }
}
