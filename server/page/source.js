// A place to paste rows or open a file. The server reads it, as the command would.

import { fetchText } from "./api.js";
import { $, instance, say } from "./dom.js";

export class Source {
  // header is a line of names for the empty box to show. changed is called when there is something new to read.
  constructor(header, changed) {
    this.node = instance("#source");
    const box = $("textarea", this.node);
    const picker = $("[type=file]", this.node);
    this.forget();
    box.placeholder = header;
    box.oninput = () => {
      picker.value = "";
      this.file = box.value.trim() ? new Blob([box.value]) : undefined;
      changed();
    };
    picker.onchange = () => {
      box.value = "";
      this.file = picker.files[0];
      changed();
    };
  }

  // read brings rows and notes up to date, and says whether they changed.
  async read(signal) {
    const file = this.file;
    if (file === this.fileRead) return false;
    const { rows = [], notes = [] } = file ? JSON.parse(await fetchText("v1/read", file, signal)) : {};
    Object.assign(this, { rows, notes, fileRead: file });
    return true;
  }

  // tryRead is read for a page that has an answer without it. A fault in the file is told here, beside the file.
  async tryRead(signal) {
    const file = this.file;
    try {
      const changed = await this.read(signal);
      if (changed) say($(".notice", this.node), "");
      return changed;
    } catch (error) {
      if (!error.isFinal) throw error;
      say($(".notice", this.node), `These rows were not used. ${error.message}`);
      Object.assign(this, { rows: [], notes: [], fileRead: file });
      return true;
    }
  }

  // forget makes the next read start again.
  forget() {
    Object.assign(this, { rows: [], notes: [], fileRead: undefined });
  }
}
