// Rounds and spells numbers.

// roundStep returns the 1, 2 or 5 times a power of ten that cuts a span into about so many parts.
export function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * [1, 2, 5, 10].find((factor) => factor * power * 1.4 >= span / parts);
}

// snap rounds to a multiple of a step, so that 0.3 is not 0.30000000000000004.
export const snap = (x, step) => Number((Math.round(x / step) * step).toPrecision(15));

// show spells a number: to the nearest step, or else with four digits and all of its whole part.
export function show(x, step = Math.min(10 ** (Math.floor(Math.log10(Math.abs(x) || 1)) - 3), 1)) {
  const rounded = snap(x, step);
  const size = Math.abs(rounded);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return rounded.toExponential();
  // Four digits stay together, since they may be a year.
  return (rounded + 0).toLocaleString("en-US", { maximumFractionDigits: 12, useGrouping: size >= 10000 });
}

// percent never rounds a chance to a certainty.
export function percent(chance) {
  if (chance > 0 && chance < 0.0005) return "under 0.1%";
  if (chance < 1 && chance > 0.9995) return "over 99.9%";
  return `${(100 * chance).toFixed(1)}%`;
}

export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

export const sum = (values) => values.reduce((total, x) => total + x, 0);

export const upTo = (n) => Array.from({ length: n }, (_, i) => i);

export const distinct = (values) => [...new Set(values)];

// listed joins items, and counts those past the most that are worth reading.
export function listed(items, most) {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return new Intl.ListFormat("en-GB").format(shown);
}
