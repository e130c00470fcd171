// The panel for one numeric target: its headline figures, and the distribution behind them.

import { answersTo, post } from "./api.js";
import { binsOver, drawBars, drawSurvival, probesOf } from "./distribution.js";
import { $, instance, say } from "./dom.js";
import { peaksOf } from "./joint.js";
import { distinct, percent, show, snap, upTo } from "./numbers.js";

// Quantiles at these levels set the axis, and find any single value that holds 5% of the probability.
const surveyed = [0.002, 0.75, 0.998, ...upTo(25).map((i) => (2 + 4 * i) / 100)];

export class TargetPanel {
  constructor(target, kept, changed) {
    this.target = target;
    this.node = instance("#target");
    $("h2", this.node).textContent = target.name;
    this.level = $(".level", this.node);
    this.level.value = kept?.level;
    if (!this.level.value) this.level.value = 90;
    this.threshold = $(".threshold", this.node);
    this.hasThreshold = kept?.threshold !== undefined;
    if (Number.isFinite(kept?.threshold)) this.threshold.value = kept.threshold;
    this.node.oninput = changed;
    const plots = $(".plots", this.node);
    plots.onpointerdown = plots.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.plot) return;
      this.threshold.value = snap(this.plot.valueAt(event), this.bins.precision);
      changed();
    };
  }

  async answer(rows, signal) {
    const { name } = this.target;
    const level = Number(this.level.value);
    const levels = [(100 - level) / 200, 0.5, (100 + level) / 200];
    const survey = { stats: ["novelty"], quantiles: distinct([...levels, ...surveyed]), modes: 4 };
    const replies = await Promise.all(rows.map((row) => post("v1/predict", { rows: [row], ...survey }, signal)));
    const predictions = replies.map(({ rows: [result] }) => ({
      quantiles: answersTo(result, `${name}_q`),
      peaks: peaksOf(result, [name]),
    }));
    const bins = (this.bins = binsOver(predictions, this.target, this.bins));
    if (!this.hasThreshold) this.threshold.value = snap(predictions[0].quantiles.get(0.75), bins.roundValue);
    this.hasThreshold = true;
    const threshold = Number.isFinite(this.threshold.valueAsNumber) ? this.threshold.valueAsNumber : null;
    const survival = threshold === null ? [] : [threshold];
    await Promise.all(predictions.map(async (prediction, i) => {
      const cdf = distinct([...probesOf(prediction, bins, this.target), ...survival]);
      const request = { rows: [rows[i]], stats: [], quantiles: [], cdf, survival };
      const [result] = (await post("v1/predict", request, signal)).rows;
      prediction.cdf = answersTo(result, `${name}_cdf_`);
      [prediction.chance] = answersTo(result, `${name}_survival_`).values();
    }));
    return {
      request: { rows: [rows[0]], quantiles: levels, ...(threshold !== null && { survival }) },
      notes: replies[0].notes ?? [],
      novelty: replies[0].rows[0].novelty,
      state: { [name]: { level, threshold } },
      show: () => {
        this.showFigures(predictions, levels);
        this.showPlots(predictions, bins, threshold);
      },
    };
  }

  showFigures([current, pinned], [low, , high]) {
    const fill = (selector, spell) => {
      $(`${selector} dd`, this.node).textContent = spell(current);
      say($(`${selector} .pinned`, this.node), pinned ? `pinned: ${spell(pinned)}` : "");
    };
    const quantile = ({ quantiles }, level) => {
      const spread = Math.abs(quantiles.get(0.9) - quantiles.get(0.1));
      const isPrecise = spread > 0 && spread < Math.abs(quantiles.get(level)) / 100;
      return show(quantiles.get(level), isPrecise ? 10 ** Math.floor(Math.log10(spread) - 1) : undefined);
    };
    fill(".peaks", ({ peaks }) => peaks.map(({ values, mass }) => `${show(values[0])} (${percent(mass)})`).join("\n"));
    fill(".median", (prediction) => quantile(prediction, 0.5));
    fill(".interval", (prediction) => `${quantile(prediction, low)} to ${quantile(prediction, high)}`);
    fill(".chance", ({ chance }) => (chance === undefined ? "–" : percent(chance)));
    // With joint peaks of like weight, the targets' medians may belong to different ones, or to none.
    const { peaks } = current;
    $(".peaks", this.node).hidden = peaks.length < 2 || this.target.censored;
    $(".median", this.node).hidden = peaks.length > 1 && peaks[0].mass < 0.8 && peaks[0].isJoint;
  }

  showPlots(predictions, bins, threshold) {
    const view = { predictions, bins, threshold, target: this.target };
    const bars = $(".bars", this.node);
    const captions = [];
    // Past the end of a study, a lifetime's shape is a guess, and the curve is how such results are read.
    bars.toggleAttribute("hidden", Boolean(this.target.censored));
    if (!this.target.censored) captions.push(drawBars(bars, view));
    this.plot = drawSurvival($(".survival", this.node), view);
    captions.push("Click or drag on a plot to move the threshold.");
    if (predictions.length > 1) captions.push("The dashed grey lines are the pinned row.");
    $(".caption", this.node).textContent = captions.join(" ");
  }
}
