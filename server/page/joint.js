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
    this.node.replaceChildren(card("joint", peaks.length > 1 ? "The likely answers" : "The likeliest answer",
      table(["", "Chance", ...this.names], [...lines("Peak", peaks), ...lines("Pinned", pinnedPeaks)]),
      svg,
      caption(`Each dot is one of ${points.length} draws. A peak's chance is that of all the values around it.`),
      caption(pinnedPoints.length > 0 ? "The grey dots are the pinned row." : "")));
    const all = [...points, ...pinnedPoints];
    const [x, y] = upTo(2).map((i) => ({ label: this.names[i], ...padded(all.map((point) => point[i]), 0.1) }));
    const plot = new Plot(svg, { x, y, height: 280 });
    plot.dots("pinned", pinnedPoints);
    plot.dots("", points);
    plot.dots("strong", peaks.map(({ values }) => values));
    peaks.forEach(({ values }, i) => plot.label(values, `Peak ${i + 1}`));
  }
}
