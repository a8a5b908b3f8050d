// The student's files, the ones that the quest gives, and the row of their names.

import { Sheet } from "./editor.js";
import { element, find, given, words } from "./page.js";

export class Files {
  #own = new Map();
  #given = Object.entries(given.data).map(([name, text]) => new Sheet(name, text, true));

  constructor(editor) {
    this.editor = editor;
  }

  // Half of an emoji, which a careless paste can leave, has no UTF-8.
  texts() {
    return Object.fromEntries([...this.#own].map(([name, sheet]) => [name, sheet.text.replace(/\p{Cs}/gu, "\uFFFD")]));
  }

  has(name) {
    return this.#own.has(name);
  }

  // These become the student's files.
  show(texts) {
    const names = new Set([...given.names, ...Object.keys(texts)]), before = this.#own;
    this.#own = new Map([...names].map((name) => [name, before.get(name) ?? new Sheet(name, texts[name] ?? "")]));
    for (const [name, sheet] of this.#own) sheet.replace(texts[name] ?? "");
    this.#list();
    const open = this.editor.sheet?.name;
    this.open(this.has(open) ? open : given.names[0]);
    this.editor.mark(0);
  }

  open(name) {
    const sheet = this.#own.get(name) ?? this.#given.find((one) => one.name === name);
    if (sheet !== this.editor.sheet) this.editor.mark(0);
    this.editor.open(sheet);
    for (const button of find("#files").children) button.setAttribute("aria-pressed", button.value === name);
    this.#revealName();
    find("#code").setAttribute("aria-label", words("codeOf", { file: name }));
    find("#read-only").hidden = !sheet.isGiven;
    find("#remove").hidden = sheet.isGiven || given.names.includes(name);
  }

  // Only the row moves: scrollIntoView would also scroll a phone's page away from the result.
  #revealName() {
    const row = find("#files"), room = row.getBoundingClientRect(), name = find("#files [aria-pressed=true]").getBoundingClientRect();
    row.scrollBy(Math.min(name.left - room.left, Math.max(0, name.right - room.right)), 0);
  }

  #list() {
    const buttons = [...this.#own.values(), ...this.#given].map(({ name, isGiven }) => {
      const button = Object.assign(element("button", name, isGiven ? "given" : ""), { value: name });
      button.addEventListener("click", () => this.open(name));
      return button;
    });
    find("#files").replaceChildren(...buttons);
  }
}
