// The panel for one numeric target: its headline figures, and the distribution behind them.

import { answersTo, post } from "./api.js";
import { binsOver, drawBars, drawSurvival, probesOf } from "./distribution.js";
import { $, instance, say } from "./dom.js";
import { peaksOf } from "./joint.js";
import { distinct, listed, percent, show, snap, upTo } from "./numbers.js";

// Quantiles at these levels set the axis, and find any single value that holds 5% of the probability.
const surveyed = [0.002, 0.998, ...upTo(25).map((i) => (2 + 4 * i) / 100)];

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
    const stats = ["mean", "noise_sd", "model_sd", "novelty"];
    const survey = { stats, quantiles: distinct([...levels, ...surveyed]), modes: 4 };
    const replies = await Promise.all(rows.map((row) => post("v1/predict", { rows: [row], ...survey }, signal)));
    const predictions = replies.map(({ rows: [result] }) => ({
      mean: result[`${name}_mean`],
      noise: result[`${name}_noise_sd`],
      doubt: result[`${name}_model_sd`],
      quantiles: answersTo(result, `${name}_q`),
      peaks: peaksOf(result, [name]),
    }));
    const bins = (this.bins = binsOver(predictions, this.target, this.bins));
    if (!this.hasThreshold) this.threshold.value = snap(this.firstThreshold(predictions[0]), bins.roundValue);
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
      quantities: this.quantities(threshold),
      state: { [name]: { level, threshold } },
      show: () => {
        this.showFigures(predictions, levels);
        this.showPlots(predictions, bins, threshold);
      },
    };
  }

  // firstThreshold lies between two peaks, and not at the foot of one. A lifetime's is likely to be within its study.
  firstThreshold({ quantiles }) {
    const { censored, period, step = 0 } = this.target;
    if (period) return quantiles.get(0.5);
    const middle = (quantiles.get(0.26) + quantiles.get(censored ? 0.5 : 0.9)) / 2;
    return middle - step / 4; // so that a count of 0 or 1 is asked about 0
  }

  // quantities leaves out a lifetime's mean and spread, which rest on times that no row was seen to reach.
  quantities(threshold) {
    const { name, censored } = this.target;
    const statistic = (of, noun) => ({ id: `${name} ${of}`, target: name, of, label: `the ${noun} of ${name}` });
    const chances = threshold === null ? [] : [{
      id: `${name} chance`,
      target: name,
      of: `survival_${threshold}`,
      label: `the chance that ${name} is above ${threshold}`,
      isChance: true,
    }];
    const median = statistic("median", "median");
    if (censored) return [...chances, median];
    return [statistic("mean", "mean"), median, statistic("sd", "standard deviation"), ...chances];
  }

  showFigures([current, pinned], [low, , high]) {
    const fill = (selector, spell) => {
      $(`${selector} dd`, this.node).textContent = spell(current);
      say($(`${selector} .pinned`, this.node), pinned ? `pinned: ${spell(pinned)}` : "");
    };
    const value = ({ quantiles }, x) => {
      const spread = Math.abs(quantiles.get(0.9) - quantiles.get(0.1));
      const isPrecise = spread > 0 && spread < Math.abs(x) / 100;
      return show(x, isPrecise ? 10 ** Math.floor(Math.log10(spread) - 1) : undefined);
    };
    const quantile = (prediction, level) => value(prediction, prediction.quantiles.get(level));
    fill(".peaks", (prediction) =>
      listed(prediction.peaks.map(({ values, mass }) => `${percent(mass)} around ${value(prediction, values[0])}`), 4));
    fill(".mean", (prediction) => (prediction.mean === null ? "–" : value(prediction, prediction.mean)));
    fill(".median", (prediction) => quantile(prediction, 0.5));
    fill(".interval", (prediction) => `${quantile(prediction, low)} to ${quantile(prediction, high)}`);
    fill(".chance", ({ chance }) => (chance === undefined ? "–" : percent(chance)));
    // With joint peaks of like weight, the targets' means and medians may belong to different ones, or to none.
    const { peaks } = current;
    const isDivided = peaks.length > 1 && peaks[0].mass < 0.8 && peaks[0].isJoint;
    $(".peaks", this.node).hidden = peaks.length < 2 || peaks[0].isJoint || this.target.censored;
    $(".mean", this.node).hidden = isDivided || this.target.censored;
    $(".median", this.node).hidden = isDivided;
  }

  showPlots(predictions, bins, threshold) {
    const view = { predictions, bins, threshold, target: this.target };
    const bars = $(".bars", this.node);
    const captions = [];
    bars.toggleAttribute("hidden", Boolean(this.target.censored));
    const warning = "Beyond the longest times in the training rows, the curve and the interval are extrapolated.";
    captions.push(this.target.censored ? warning : drawBars(bars, view));
    this.plot = drawSurvival($(".survival", this.node), view);
    const [{ noise, doubt }] = predictions;
    if (doubt > 0 && !this.target.censored) {
      captions.push(`The standard deviation is ${show(noise)} from noise,`,
        `and ${show(doubt)} from doubt about the model.`);
    }
    captions.push("Click or drag on a plot to move the threshold.");
    if (predictions.length > 1) captions.push("The dashed grey lines are the pinned row.");
    $(".caption", this.node).textContent = captions.join(" ");
  }
}
