// Undo and redo for one file. The browser's own is shared by all files, and lost when a script edits.

import { sharedEnds } from "./difference.js";

const MAX_STEPS = 500;

export class History {
  #done = [];
  #undone = [];

  constructor(text) {
    this.text = text;
  }

  // Make one step of whatever has changed since the last.
  record(text) {
    if (text === this.text) return;
    const [start, end] = sharedEnds(this.text, text);
    const part = (whole) => whole.slice(start, whole.length - end);
    this.#done = [...this.#done.slice(1 - MAX_STEPS), { start, removed: part(this.text), added: part(text) }];
    this.#undone = [];
    this.text = text;
  }

  // Each gives the place for the caret, or undefined if there is no step to take.
  undo() {
    return this.#reverse(this.#done, this.#undone);
  }

  redo() {
    return this.#reverse(this.#undone, this.#done);
  }

  #reverse(from, to) {
    if (!from.length) return undefined;
    const { start, removed, added } = from.pop();
    to.push({ start, removed: added, added: removed });
    this.text = this.text.slice(0, start) + removed + this.text.slice(start + added.length);
    return start + removed.length;
  }
}
