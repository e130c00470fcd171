// The figures for a total: of many rows, or of a forecast's steps.

import { answersTo } from "./api.js";
import { figures } from "./dom.js";
import { show } from "./numbers.js";

export const totalQuery = { over: "total", stats: ["mean"], quantiles: [0.05, 0.95] };

export const hasTotal = ({ period, classes = [], censored }) => !period && !censored && classes.length <= 2;

// totalFigures takes the answer to totalQuery. The total of two classes is the count of the second.
export function totalFigures({ name, classes }, result) {
  const quantiles = answersTo(result, `${name}_total_q`);
  return figures([
    [classes ? `Expected rows of ${classes[1]}` : `Expected total of ${name}`, show(result[`${name}_total_mean`])],
    ["90% interval", `${show(quantiles.get(0.05))} to ${show(quantiles.get(0.95))}`],
  ]);
}
