// The panel for a target of classes: a bar for the chance of each.

import { post } from "./api.js";
import { barList, caption, card, element } from "./dom.js";
import { percent, sum } from "./numbers.js";

const mostBars = 20;

export class ClassPanel {
  constructor(target) {
    this.target = target;
    this.node = element("div");
  }

  async answer(rows, signal) {
    const request = { rows: [rows[0]] };
    const [reply, pinned, { rows: [{ novelty }] }] = await Promise.all([
      post("v1/predict", request, signal),
      rows[1] && post("v1/predict", { rows: [rows[1]] }, signal),
      post("v1/predict", { ...request, stats: ["novelty"], quantiles: [] }, signal),
    ]);
    return { request, novelty, notes: reply.notes ?? [], show: () => this.show(reply.rows[0], pinned?.rows[0]) };
  }

  show(result, pinned) {
    const { name, classes } = this.target;
    const all = classes.map((label) => {
      const column = `${name}_p_${label}`;
      return { label, start: 0, end: result[column], amount: percent(result[column]), pinned: pinned?.[column] };
    });
    const likeliest = all.toSorted((a, b) => b.end - a.end);
    const bars = all.length > mostBars ? likeliest.slice(0, mostBars) : all;
    const rest = sum(likeliest.slice(mostBars).map(({ end }) => end));
    const sentences = [
      all.length > mostBars ? `The other ${all.length - mostBars} classes share ${percent(rest)}.` : "",
      pinned ? "The upright marks are the pinned row." : "",
    ];
    const headline = element("dl", {}, element("div", {},
      element("dt", {}, "Likeliest"), element("dd", {}, `${likeliest[0].label} (${likeliest[0].amount})`)));
    this.node.replaceChildren(card("classes", name, headline, barList(bars), caption(sentences.join(" "))));
  }
}
