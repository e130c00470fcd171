// A place for an answer that takes too long to keep up with a slider. It is empty until the answer for the present
// inputs is here, and the rest of the page doesn't wait for it.

import { caption, element } from "./dom.js";

const pause = 200; // milliseconds without a change before the server is asked

export class SlowAnswer {
  // apology starts the sentence that tells of a failure.
  constructor(apology) {
    this.apology = apology;
    this.node = element("div", { className: "slow" });
  }

  // update shows the answer for a key. load(signal) fetches it, and gives a function that draws it in a node.
  update(key, load) {
    if (key === this.key) {
      this.draw?.(this.node);
      return;
    }
    this.key = key;
    this.draw = undefined;
    this.node.style.minHeight = `${this.node.offsetHeight}px`; // so that the page doesn't jump
    this.node.replaceChildren(caption("Working…"));
    this.controller?.abort();
    const { signal } = (this.controller = new AbortController());
    setTimeout(() => this.fetch(load, signal), pause);
  }

  async fetch(load, signal) {
    let draw;
    let worthRetrying = false;
    try {
      signal.throwIfAborted();
      draw = await load(signal);
    } catch (error) {
      draw = (node) => node.replaceChildren(caption(`${this.apology}: ${error.message}`));
      worthRetrying = !error.isFinal;
    }
    if (signal.aborted) return;
    if (worthRetrying) this.key = undefined;
    this.draw = draw;
    this.node.style.minHeight = "";
    draw(this.node);
  }
}
