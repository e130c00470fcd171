// The card that splits one number of a row's answer among the inputs.
//
// A quantity is { id, target, of, label, isChance }, where "of" is as /v1/explain takes it, and the id stays the same
// while a threshold moves.

import { post } from "./api.js";
import { barList, caption, card, element } from "./dom.js";
import { percent, roundStep, show, sum } from "./numbers.js";
import { SlowAnswer } from "./slow.js";

const mostBars = 8;

export class WhyCard {
  // chosen is the id of a quantity, if the user has picked one.
  constructor(controls, chosen, changed) {
    this.controls = controls;
    this.chosen = chosen;
    this.select = element("select", { ariaLabel: "The number to explain" });
    this.select.oninput = () => {
      this.chosen = this.select.value;
      changed();
    };
    this.parts = new SlowAnswer("There is no explanation");
    this.node = card("why", "Why this answer", element("label", {}, "Explain ", this.select), this.parts.node);
    this.node.hidden = controls.length < 2;
  }

  // show takes the quantities on offer, with the default first.
  show(row, quantities) {
    if (this.node.hidden) return;
    const quantity = quantities.find(({ id }) => id === this.chosen) ?? quantities[0];
    this.select.replaceChildren(...quantities.map(({ id, label }) => element("option", { value: id }, label)));
    this.select.value = quantity.id;
    const request = { rows: [row], of: quantity.of };
    this.parts.update(JSON.stringify([request, quantity.id]), async (signal) => {
      const [result] = (await post("v1/explain", request, signal)).rows;
      return (node) => node.replaceChildren(...this.describe(row, quantity, result));
    });
  }

  describe(row, { target, isChance }, result) {
    const parts = this.controls
      .map((control) => ({
        label: `${control.input.name} = ${control.spell(row[control.input.name])}`,
        part: result[`${target}_from_${control.input.name}`],
      }))
      .toSorted((a, b) => Math.abs(b.part) - Math.abs(a.part));
    if (parts.length > mostBars) {
      const others = parts.splice(mostBars - 1);
      parts.push({ label: `${others.length} other inputs`, part: sum(others.map(({ part }) => part)) });
    }
    const values = parts.map(({ part }) => part);
    const base = result[`${target}_base`];
    const low = Math.min(0, ...values);
    const span = Math.max(0, ...values) - low || 1;
    const step = 10 ** Math.floor(Math.log10(roundStep(span, 200)));
    const size = (x) => (isChance ? `${(100 * x).toFixed(1)} points` : show(x, step));
    const bars = parts.map(({ label, part }) => ({
      label,
      amount: (part < 0 ? "−" : "+") + size(Math.abs(part)),
      start: -low / span,
      end: (part - low) / span,
    }));
    const spell = isChance ? percent : show;
    return [
      element("p", {}, `For typical inputs it is ${spell(base)}. These parts take it to ${spell(base + sum(values))}.`),
      barList(bars),
      caption("Each bar is an input's Shapley part. The parts describe the model, and not what causes what."),
    ];
  }
}
