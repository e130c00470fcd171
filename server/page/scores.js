// The card for all the rows that were pasted or opened: their total and, if they have the targets, the model's scores.

import { fetchText, post } from "./api.js";
import { caption, card, element, legend, svgElement, table } from "./dom.js";
import { percent, show } from "./numbers.js";
import { Plot } from "./plot.js";
import { SlowAnswer } from "./slow.js";
import { hasTotal, totalFigures, totalQuery } from "./total.js";

const mostTargets = 4;

export class RowsCard {
  constructor(targets) {
    this.targets = targets;
    this.total = new SlowAnswer("There is no total");
    this.scores = new SlowAnswer("These rows can't be scored");
    this.node = card("rows", "", this.total.node, this.scores.node);
  }

  show(rows, file) {
    this.node.hidden = rows.length < 2;
    if (this.node.hidden) return;
    this.node.firstChild.textContent = `All ${rows.length.toLocaleString("en-US")} rows`;
    if (this.targets.every(hasTotal)) {
      this.total.update(file, async (signal) => {
        const [result] = (await post("v1/predict", { rows, ...totalQuery }, signal)).rows;
        return (node) => node.replaceChildren(...this.targets.map((target) => totalFigures(target, result)));
      });
    }
    this.scores.update(file, async (signal) => {
      const [scores] = JSON.parse(await fetchText("v1/evaluate", file, signal)).rows;
      return (node) => drawScores(node, scores, this.targets);
    });
  }
}

// scoreLines lists the scores that apply, for the model and the baseline.
function scoreLines(scores) {
  const { baseline, targets } = scores;
  const lines = (kinds, suffix, ours, theirs) => kinds
    .filter(([, key]) => key in ours)
    .map(([label, key, spell]) => [label + suffix, spell(ours[key]), spell(theirs[key] ?? 0)]);
  const decimals = (x) => x.toFixed(3);
  const overall = [
    ["log_loss" in scores ? "Log loss" : "NLL", "nll", decimals], ["Concordance", "concordance", decimals],
    ["Brier score", "brier", decimals], ["AUC", "auc", decimals], ["Accuracy", "accuracy", percent],
  ];
  const ofTarget = [
    ["CRPS", "crps", show], ["Inside the 90% interval", "coverage90", percent],
    ["Predicted over actual total", "balance", decimals],
  ];
  return [
    ...lines(overall, "", scores, baseline),
    ...targets.flatMap((target, i) =>
      lines(ofTarget, targets.length > 1 ? ` (${target.name})` : "", target, baseline.targets[i])),
  ];
}

function drawScores(node, scores, targets) {
  const plots = element("div", { className: "checks" });
  node.replaceChildren(
    table(["", "Model", "Baseline"], scoreLines(scores)),
    caption(`On the ${scores.rows.toLocaleString("en-US")} rows that have a target. The baseline ignores the inputs. ` +
      "Rows that the model was trained on flatter it. For a verdict, run mixden report."),
    plots);
  // The figures share out the width, so all are placed before any is drawn.
  const placed = figuresFor(scores, targets).map(({ kind, title, keys, draw }) => {
    const svg = svgElement("svg", { role: "img", "aria-label": title });
    plots.append(element("figure", { className: kind }, element("h3", {}, title), legend(keys), svg));
    return () => draw(svg);
  });
  for (const draw of placed) draw();
}

function figuresFor({ curves = [], joint_coverage: joint, targets: scored }, targets) {
  const figures = curves.filter(({ points }) => points?.length > 1).map((curve) => curveFigure(curve, targets[0]));
  for (const { name, classes, pit, rows } of scored.slice(0, mostTargets)) {
    if (classes) {
      const points = classes.reliability.map(({ predicted, observed, se }) => [predicted, observed, se]);
      figures.push(agreementFigure("reliability", "Reliability", "predicted chance", "how often it came true", points));
    } else if (pit) {
      figures.push(agreementFigure("quantiles", `Quantiles of ${name}`, "level of the quantile", "true values below it",
        sharesBelow(pit, rows)));
    }
  }
  if (joint) {
    figures.push(agreementFigure("joint-coverage", "The targets together", "level of the densest region",
      "true values inside", joint.map(({ level, coverage, se }) => [level, coverage, se])));
  }
  return figures;
}

// sharesBelow adds up a PIT histogram.
function sharesBelow(pit, rows) {
  let below = 0;
  return pit.slice(0, -1).map((share, i) => {
    const level = (i + 1) / pit.length;
    below += share;
    return [level, below, Math.sqrt((level * (1 - level)) / rows)];
  });
}

const shareAxis = (label) => ({ label, low: 0, high: 1, percent: true });

// agreementFigure takes points as [predicted share, observed share, standard error].
function agreementFigure(kind, title, predicted, observed, points) {
  const draw = (svg) => {
    const plot = new Plot(svg, { x: shareAxis(predicted), y: shareAxis(observed), height: 270 });
    const box = ([x, , se]) =>
      [[x - 0.012, x - 2 * se], [x + 0.012, x - 2 * se], [x + 0.012, x + 2 * se], [x - 0.012, x + 2 * se]];
    plot.path("limits", ...points.map(box));
    plot.path("curve dashed", [[0, 0], [1, 1]]);
    plot.dots("observed", points);
  };
  return { kind, title, keys: [["curve dashed", "ideal"], ["limits", "± 2 standard errors"]], draw };
}

function curveFigure({ group, rows, points }, target) {
  const along = (key) => points.map((point) => [point.time, point[key]]);
  const draw = (svg) => {
    const x = { label: target.name, low: Math.min(0, points[0].time), high: points.at(-1).time };
    const plot = new Plot(svg, { x, y: shareAxis("chance of lasting longer"), height: 240 });
    plot.path("limits", [...along("low"), ...along("high").reverse()]);
    plot.path("curve", along("observed"));
    plot.path("curve predicted", along("predicted"));
  };
  const title = group === "all" ? "Survival of all rows" : `Survival of the ${rows} rows of ${group}`;
  const keys = [["curve predicted", "predicted"], ["curve", "Kaplan-Meier"], ["limits", "95% limits"]];
  return { kind: "survival-check", title, keys, draw };
}
