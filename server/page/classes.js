// The panel for a target of classes: a bar for the chance of each.

import { post } from "./api.js";
import { barList, caption, card, element, figures } from "./dom.js";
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
    const [result] = reply.rows;
    const show = () => this.show(result, pinned?.rows[0]);
    return { request, novelty, notes: reply.notes ?? [], quantities: this.quantities(result), show };
  }

  // quantities puts the second of two classes first, and the likeliest of more.
  quantities(result) {
    const { name, classes } = this.target;
    const chance = (label) => result[`${name}_p_${label}`];
    const sorted = classes.length === 2 ? classes.toReversed() : classes.toSorted((a, b) => chance(b) - chance(a));
    return sorted.slice(0, mostBars).map((label) =>
      ({ id: `p_${label}`, target: name, of: `p_${label}`, label: `the chance of ${label}`, isChance: true }));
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
    const headline = figures([["Likeliest", `${likeliest[0].label} (${likeliest[0].amount})`]]);
    this.node.replaceChildren(card("classes", name, headline, barList(bars), caption(sentences.join(" "))));
  }
}
