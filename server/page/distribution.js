// Draws one target's distribution from its CDF: as bars whose area is probability, and as a survival curve.
//
// A prediction is { quantiles, cdf }: maps from levels to values, and from the values in probesOf to chances.

import { percent, roundStep, show, upTo } from "./numbers.js";
import { Plot } from "./plot.js";

const binCount = 60;
const curveDetail = 4; // points of the curve in each bin

// reachOf returns the values to keep in view. A very long tail is left to the end bar.
function reachOf({ quantiles }, target) {
  const body = quantiles.get(0.98) - quantiles.get(0.02);
  if (target.censored) return [quantiles.get(0.002), Math.min(quantiles.get(0.98), 3 * quantiles.get(0.5))];
  return [
    Math.max(quantiles.get(0.002), quantiles.get(0.02) - body / 2),
    Math.min(quantiles.get(0.998), quantiles.get(0.98) + body / 2),
  ];
}

// binsOver returns equal bins, each of which holds the same number of a grid's values. It keeps the old ones while
// the predictions fit them well, so that the eye sees the distribution move.
export function binsOver(predictions, target, old) {
  if (target.period) return binsAround(target);
  const ends = predictions.flatMap((prediction) => reachOf(prediction, target));
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const step = target.step ?? 0;
  const span = Math.max(high - low, step, 1e-9 * Math.abs(low)) || 1;
  if (old && old.low < low && high < old.high && old.high - old.low < 4 * span) return old;

  const margin = span / 6;
  const below = low < 0 ? margin : Math.min(margin, low); // a target that has been positive probably stays so
  const rough = (below + span + margin) / binCount;
  const width = step ? step * Math.ceil(rough / step) : rough;
  const onGrid = predictions[0].quantiles.get(0.5);
  const first = step ? onGrid + step * (Math.floor((low - below - onGrid) / step) - 0.5) : low - below - width / 2;
  const edges = upTo(Math.ceil((high + margin - first) / width) + 1).map((i) => first + i * width);
  const single = step > 0 && width < 1.5 * step;
  return {
    edges,
    low: first,
    high: edges.at(-1),
    // single is set if each bin is one of the grid's values.
    single,
    precision: single ? step : 10 ** Math.floor(Math.log10(span / 200)),
    roundValue: single ? step : roundStep(span, 50),
  };
}

// binsAround covers one turn of a target that wraps around. Its CDF runs from the start of that turn.
function binsAround({ period, period_start: start = 0, step = 0 }) {
  const count = step > 0 && period / step <= 1.5 * binCount ? Math.round(period / step) : binCount;
  const edges = upTo(count + 1).map((i) => start - step / 2 + (period * i) / count);
  const precision = step || 10 ** Math.floor(Math.log10(period / 200));
  return { edges, low: edges[0], high: edges.at(-1), single: false, precision, roundValue: precision };
}

// repeatedQuantiles returns the values that may have a mass of their own, each with a value just below it.
function repeatedQuantiles({ quantiles }, target) {
  const values = [...quantiles.values()];
  const repeated = new Set(values.filter((value, i) => values.indexOf(value) < i));
  return [...repeated].map((value) => [value, value - (target.step / 2 || 1e-9 * (Math.abs(value) || 1e-9))]);
}

function curveValues({ edges, single }) {
  if (single) return edges;
  const spacing = (edges[1] - edges[0]) / curveDetail;
  return [...edges.slice(0, -1).flatMap((edge) => upTo(curveDetail).map((i) => edge + i * spacing)), edges.at(-1)];
}

// probesOf lists the values at which the plots need a prediction's CDF.
export const probesOf = (prediction, bins, target) =>
  [...curveValues(bins), ...repeatedQuantiles(prediction, target).flat()];

// pointMasses returns the two heaviest values that hold 5% of the probability. Each spans a stretch of the CDF.
function pointMasses(prediction, target) {
  return repeatedQuantiles(prediction, target)
    .map(([value, under]) => ({ value, from: prediction.cdf.get(under), to: prediction.cdf.get(value) }))
    .filter(({ from, to }) => to - from >= 0.05)
    .toSorted((a, b) => b.to - b.from - (a.to - a.from))
    .slice(0, 2);
}

// barsOf gives each bin its stretch of the CDF. The end bars take in the tails, so the bars sum to 1.
function barsOf({ cdf }, { edges }) {
  return edges.slice(1).map((right, i) => ({
    left: edges[i],
    right,
    from: i === 0 ? 0 : cdf.get(edges[i]),
    to: right === edges.at(-1) ? 1 : cdf.get(right),
  }));
}

const overlap = (a, b) => Math.max(Math.min(a.to, b.to) - Math.max(a.from, b.from), 0);

const inView = (value, { low, high }) => value !== null && low <= value && value <= high;

const axisOf = (target, bins) => ({ label: target.name, low: bins.low, high: bins.high, whole: target.step >= 1 });

// drawBars returns its caption. A bar is a stack: its point masses, then the rest below and above the threshold.
export function drawBars(svg, { predictions: [current, pinned], bins, threshold, target }) {
  const bars = barsOf(current, bins);
  const pinnedBars = pinned ? barsOf(pinned, bins) : [];
  const tallest = Math.max(...[...bars, ...pinnedBars].map(({ from, to }) => to - from));
  const y = { label: "chance of each bar", low: 0, high: 1.12 * tallest, percent: true };
  const plot = new Plot(svg, { x: axisOf(target, bins), y, height: 240 });

  const cut = threshold === null ? 1 : current.cdf.get(threshold);
  const masses = bins.single ? [] : pointMasses(current, target);
  const boxes = { "below mass": [], "above mass": [], below: [], above: [] };
  const labels = [];
  for (const bar of bars) {
    const rest = { below: overlap(bar, { from: 0, to: cut }), above: overlap(bar, { from: cut, to: 1 }) };
    let top = 0;
    const stack = (kind, chance) => {
      if (!(chance > 0)) return;
      const bottom = top;
      top += chance;
      boxes[kind].push([[bar.left, bottom], [bar.right, bottom], [bar.right, top], [bar.left, top]]);
    };
    for (const mass of masses.filter(({ value }) => bar.left < value && value <= bar.right)) {
      const side = threshold !== null && mass.value > threshold ? "above" : "below";
      stack(`${side} mass`, mass.to - mass.from);
      rest[side] -= mass.to - mass.from;
      labels.push(`${percent(mass.to - mass.from)} at exactly ${show(mass.value)}`);
    }
    stack("below", rest.below);
    stack("above", rest.above);
  }
  for (const [kind, pieces] of Object.entries(boxes)) plot.path(kind, ...pieces);
  if (pinned) {
    const outline = pinnedBars.flatMap(({ left, right, from, to }) => [[left, to - from], [right, to - from]]);
    plot.path("curve dashed pinned", outline);
  }
  if (inView(threshold, bins)) plot.vertical("cut", threshold);
  return barsCaption(labels, current.cdf.get(bins.low) + 1 - current.cdf.get(bins.high));
}

function barsCaption(masses, beyond) {
  const sentences = ["The area of the bars is probability, and the orange part is above the threshold."];
  if (masses.length > 0) sentences.push(`In a stronger colour: ${masses.join(", and ")}.`);
  if (beyond >= 0.005) sentences.push(`The end bars include the ${percent(beyond)} that lies beyond the axis.`);
  return sentences.join(" ");
}

function survivalPoints({ cdf }, bins) {
  if (bins.single) {
    return bins.edges.slice(1).flatMap((right, i) => {
      const value = (bins.edges[i] + right) / 2;
      return [[value, 1 - cdf.get(bins.edges[i])], [value, 1 - cdf.get(right)]];
    });
  }
  const values = [...cdf.keys()].filter((value) => inView(value, bins));
  return values.toSorted((a, b) => a - b).map((value) => [value, 1 - cdf.get(value)]);
}

export function drawSurvival(svg, { predictions: [current, pinned], bins, threshold, target }) {
  const y = { label: "chance of being above", low: 0, high: 1, percent: true };
  const plot = new Plot(svg, { x: axisOf(target, bins), y, height: target.censored ? 320 : 190 });
  if (pinned) plot.path("curve dashed pinned", survivalPoints(pinned, bins));
  plot.path("curve", survivalPoints(current, bins));
  if (inView(threshold, bins)) {
    plot.vertical("cut", threshold);
    plot.dots("strong", [[threshold, current.chance]]);
  }
  return plot;
}
