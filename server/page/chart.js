// Draws one density in an SVG element.

const frame = { left: 76, right: 740, top: 18, bottom: 256 };

// roundStep returns the 1, 2 or 5 times a power of ten that cuts a span into about so many parts.
export function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * [1, 2, 5, 10].find((factor) => factor * power * 1.4 >= span / parts);
}

// snap rounds to a multiple of a step, so that 0.3 is not 0.30000000000000004.
export const snap = (x, step) => Number((Math.round(x / step) * step).toPrecision(15));

// show spells a number, to the nearest step.
export function show(x, step) {
  const rounded = snap(x, step), size = Math.abs(rounded);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return rounded.toExponential();
  return (rounded + 0).toLocaleString("en-US", { maximumFractionDigits: 12 });
}

function ticks(low, high, parts) {
  const step = roundStep(high - low, parts), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => [(first + i) * step, show((first + i) * step, step)]);
}

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// valueAt returns the target's value under a pointer.
export function valueAt(svg, event, edges) {
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const share = Math.min(Math.max((x - frame.left) / (frame.right - frame.left), 0), 1);
  return edges[0] + share * (edges.at(-1) - edges[0]);
}

// draw takes the CDF at the edges of equal bins. Its differences show point masses
// and whole numbers at their true size, which the density at points would not.
export function draw(svg, { name, edges, cdf, stepped, threshold, quantiles }) {
  const low = edges[0], high = edges.at(-1);
  const densities = cdf.slice(1).map((p, i) => Math.max(p - cdf[i], 0) / (edges[i + 1] - edges[i]));
  // A lone spike, such as the mass at zero or at a cap, would flatten the rest. It is cut short and labelled with its chance.
  const body = densities.filter((density, i) => stepped || density < 4 * Math.max(densities[i - 1] ?? 0, densities[i + 1] ?? 0));
  const peak = Math.max(1.1 * Math.max(...body), Math.max(...densities) / 500) || 1;
  const x = (value) => frame.left + (frame.right - frame.left) * Math.min(Math.max((value - low) / (high - low), 0), 1);
  const y = (density) => frame.bottom - (frame.bottom - frame.top) * Math.min(density / peak, 1);

  const points = densities.flatMap((density, i) =>
    (stepped ? [edges[i], edges[i + 1]] : [(edges[i] + edges[i + 1]) / 2]).map((value) => [x(value), y(density)]));
  const area = (clamp) => [[frame.left, frame.bottom], ...points, [frame.right, frame.bottom]].map(([a, b]) => [clamp(a), b]).join(" ");
  // Bars count whole, so their cut falls at an edge.
  const cut = x(stepped ? edges.find((edge, i) => (edge + edges[i + 1]) / 2 > threshold) ?? high : threshold);
  const [from, median, to] = quantiles.map(x), under = frame.bottom + 12;

  svg.replaceChildren(
    ...ticks(0, peak, 4).flatMap(([value, label]) => [
      shape("line", { class: "grid", x1: frame.left, x2: frame.right, y1: y(value), y2: y(value) }),
      shape("text", { class: "left", x: frame.left - 8, y: y(value) }, label)]),
    ...ticks(low, high, 7).flatMap(([value, label]) => [
      shape("line", { class: "grid", x1: x(value), x2: x(value), y1: frame.top, y2: frame.bottom }),
      shape("text", { x: x(value), y: frame.bottom + 36 }, label)]),
    shape("text", { x: (frame.left + frame.right) / 2, y: frame.bottom + 58 }, name),
    shape("text", { transform: `translate(12 ${(frame.top + frame.bottom) / 2}) rotate(-90)` }, "density"),
    shape("polygon", { class: "below", points: area((a) => Math.min(a, cut)) }),
    shape("polygon", { class: "above", points: area((a) => Math.max(a, cut)) }),
    shape("polyline", { class: "curve", points: points.join(" ") }),
    ...densities.flatMap((density, i) => (density > peak ? shape("text", { x: x(edges[i]), y: frame.top - 4 }, `${show(100 * (cdf[i + 1] - cdf[i]), 0.1)}%`) : [])),
    shape("line", { class: "cut", x1: cut, x2: cut, y1: frame.top, y2: frame.bottom }),
    shape("line", { class: "span", x1: from, x2: to, y1: under, y2: under }),
    shape("circle", { class: "dot", cx: median, cy: under, r: 5 }));
}
