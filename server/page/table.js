// The page for a model of a table: a control for each input, and the answer for that row.

import { post, usageCard } from "./api.js";
import { ClassPanel } from "./classes.js";
import { Control } from "./controls.js";
import { $, element, instance, notices } from "./dom.js";
import { JointPanel } from "./joint.js";
import { listed, sum } from "./numbers.js";
import { RowsCard } from "./scores.js";
import { Source } from "./source.js";
import { TargetPanel } from "./target.js";
import { WhyCard } from "./why.js";

// The part of the URL after the # holds the state as JSON. It is never sent to the server.
function readState() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1))) ?? {};
  } catch {
    return {};
  }
}

// Each panel has answer(rows, signal), where the rows are the current one and any pinned one. It gives a function
// that shows the answer, and may give a request for curl, notes, a novelty, quantities to explain and a state.
export class TablePage {
  // previous is the page for the model before, whose inputs carry over.
  constructor(model, refresh, previous) {
    this.refresh = refresh;
    this.controls = model.inputs.map((input, i) => new Control(input, `input-${i}`, refresh));
    this.source = new Source(model.inputs.map((input) => input.name).join(","), refresh);
    const { row, pinned, targets, why } = { ...readState(), ...(previous?.row && { row: previous.row() }) };
    if (pinned) {
      this.setRow(pinned);
      this.pinned = this.row();
    }
    this.setRow(row ?? {});
    this.panels = model.targets.map((target) =>
      target.classes ? new ClassPanel(target) : new TargetPanel(target, targets?.[target.name], refresh));
    if (model.targets.length > 1) this.panels.unshift(new JointPanel(model.targets));
    this.notes = element("div", { id: "notes" });
    this.why = new WhyCard(this.controls, why, refresh);
    this.allRows = new RowsCard(model.targets);
    this.usage = element("div");
    const cards = [...this.panels, this.why, this.allRows].map(({ node }) => node);
    $("#answer").replaceChildren(this.notes, ...cards, this.usage);
    this.buildForm();
  }

  buildForm() {
    $("#question").replaceChildren(instance("#row-form"));
    $(".source").append(this.source.node);
    $("#inputs").append(...this.controls.map((control) => control.node));
    $("#search").hidden = this.controls.length <= 6;
    $("#search").placeholder = `Find one of the ${this.controls.length} inputs`;
    $("#search").oninput = ({ target }) => {
      const wanted = target.value.trim().toLowerCase();
      for (const { node, input } of this.controls) node.hidden = !input.name.toLowerCase().includes(wanted);
    };
    const onClick = (selector, act) => {
      $(selector).onclick = () => {
        act();
        this.refresh();
      };
    };
    onClick("#pin", () => (this.pinned = this.row()));
    onClick("#unpin", () => (this.pinned = undefined));
    onClick("#reset", () => this.setRow({}));
    $("#row-choice input").oninput = ({ target }) => {
      const row = this.source.rows[target.valueAsNumber - 1];
      if (row) this.setRow(row);
      this.refresh();
    };
  }

  row() {
    return Object.fromEntries(this.controls.map(({ input, value }) => [input.name, value]));
  }

  // setRow resets each input that a row lacks.
  setRow(row) {
    for (const control of this.controls) {
      const value = row[control.input.name];
      if (control.accepts(value)) control.set(value);
      else control.reset();
    }
  }

  async answer(signal) {
    if (!this.sorted) await this.sortInputs(signal);
    if (await this.source.tryRead(signal)) this.useSource();
    const { rows: allRows, fileRead } = this.source;
    const rows = this.pinned ? [this.row(), this.pinned] : [this.row()];
    const answers = await Promise.all(this.panels.map((panel) => panel.answer(rows, signal)));
    const main = answers.find((answer) => answer.request);
    return () => {
      $("#unpin").hidden = rows.length < 2;
      const notes = [...this.source.notes, ...this.warnings(rows[0], main.novelty), ...main.notes];
      this.notes.replaceChildren(...notices(notes), ...this.differences(...rows));
      for (const answer of answers) answer.show();
      this.why.show(rows[0], answers.flatMap((answer) => answer.quantities ?? []));
      this.allRows.show(allRows, fileRead);
      this.usage.replaceChildren(usageCard("v1/predict", main.request));
      this.keepState(rows, answers);
    };
  }

  useSource() {
    const { rows } = this.source;
    if (rows.length > 0) this.setRow(rows[0]);
    Object.assign($("#row-choice input"), { max: rows.length, value: 1 });
    $("#row-choice span").textContent = `of ${rows.length}`;
    $("#row-choice").hidden = rows.length < 2;
  }

  // sortInputs tries each input's usual values in a typical row, and orders the controls by how far the answer moves.
  async sortInputs(signal) {
    const mostCells = 200_000;
    const base = Object.fromEntries(this.controls.map((control) => [control.input.name, control.startingValue()]));
    const trials = this.controls.flatMap((control) => control.usualValues().map((usual) => ({ control, ...usual })));
    $("#order").hidden = true;
    if (this.controls.length > 1 && trials.length * this.controls.length <= mostCells) {
      const rows = [base, ...trials.map(({ control, value }) => ({ ...base, [control.input.name]: value }))];
      try {
        this.sortBy(trials, (await post("v1/predict", { rows }, signal)).rows);
      } catch (error) {
        if (error.status !== 413) throw error; // a server with low limits gets the model's own order
      }
    }
    this.sorted = true;
  }

  sortBy(trials, [before, ...after]) {
    const columns = Object.keys(before).filter((name) => typeof before[name] === "number");
    const effects = new Map(this.controls.map((control) => [control, 0]));
    for (const name of columns) {
      const moves = after.map((result, i) => trials[i].share * (result[name] - before[name]) ** 2);
      const total = sum(moves) || 1;
      trials.forEach(({ control }, i) => effects.set(control, effects.get(control) + moves[i] / total));
    }
    const sorted = this.controls.toSorted((a, b) => effects.get(b) - effects.get(a));
    $("#inputs").append(...sorted.map((control) => control.node));
    $("#order").hidden = false;
    this.byEffect = sorted;
  }

  warnings(row, novelty) {
    const warnings = [];
    for (const control of this.controls) {
      const warning = control.warning(row[control.input.name]);
      control.node.classList.toggle("unusual", Boolean(warning));
      if (warning) warnings.push(`${warning} Trust the answer less.`);
    }
    if (warnings.length > 0 || !(novelty > 1)) return warnings;
    const numbers = (this.byEffect ?? this.controls).filter(({ input }) => input.type === "number").slice(0, 12);
    const rarity = (control) => control.rarity(row[control.input.name]);
    const names = numbers.toSorted((a, b) => rarity(b) - rarity(a)).slice(0, 3).map(({ input }) => input.name);
    return [`Hardly any training row is like this one, so trust the answer less. Look first at ${listed(names, 3)}.`];
  }

  differences(row, pinned) {
    if (!pinned) return [];
    const changes = this.controls
      .filter(({ input }) => row[input.name] !== pinned[input.name])
      .map((control) => `${control.input.name} = ${control.spell(pinned[control.input.name])}`);
    const text = changes.length > 0 ? `The pinned row has ${listed(changes, 8)}.` : "This is the pinned row.";
    return [element("p", { className: "notice plain" }, text)];
  }

  // keepState waits for a pause, since browsers limit how often the URL may change.
  keepState([row, pinned], answers) {
    const targets = Object.assign({}, ...answers.map((answer) => answer.state));
    const hash = `#${encodeURIComponent(JSON.stringify({ row, pinned, targets, why: this.why.chosen }))}`;
    clearTimeout(this.stateTimer);
    this.stateTimer = setTimeout(() => history.replaceState(null, "", hash), 100);
  }
}
