// Builds elements. Names and values reach the page as text nodes alone, so they stay text.

export const $ = (selector, root = document) => root.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function svgElement(tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

export const instance = (template) => $(template).content.firstElementChild.cloneNode(true);

// say sets an element's text, and hides it if there is none.
export function say(node, text) {
  node.textContent = text;
  node.hidden = !text;
}

export const caption = (text) => element("p", { className: "muted" }, text);

export const notices = (texts) => texts.map((text) => element("p", { className: "notice" }, text));

export const card = (id, title, ...children) =>
  element("article", { className: "card", id }, element("h2", {}, title), ...children);

// figures sets out headline numbers, each as [label, text].
export const figures = (pairs) => element("dl", {}, ...pairs.map(([label, text]) =>
  element("div", {}, element("dt", {}, label), element("dd", {}, text))));

// legend has a swatch for each [class, label]. A swatch takes its colour from the rule that its mark does.
export const legend = (keys) => element("p", { className: "muted legend" }, ...keys.map(([className, label]) =>
  element("span", {}, element("span", { className: `swatch ${className}` }), label)));

export function table(header, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const lines = [line("th", header), ...rows.map((row) => line("td", row))];
  return element("div", { className: "scroller" }, element("table", {}, ...lines));
}

// barList has a bar for each item, from its start to its end. Those, and any pinned mark, are shares of the width.
export function barList(items) {
  const cells = items.flatMap(({ label, amount, start, end, pinned }) => {
    const bar = element("div", { className: end < start ? "negative" : "positive" });
    bar.style.left = `${100 * Math.min(start, end)}%`;
    bar.style.width = `${100 * Math.abs(end - start)}%`;
    const track = element("div", { className: "track" }, bar);
    if (pinned !== undefined) {
      const mark = element("div", { className: "pinned" });
      mark.style.left = `${100 * pinned}%`;
      track.append(mark);
    }
    return [element("span", {}, label), track, element("span", { className: "amount" }, amount)];
  });
  return element("div", { className: "bar-list" }, ...cells);
}
