// The editor: a native text area, so that input methods, phones and screen readers work as they do anywhere.

import { History } from "./history.js";
import * as keys from "./indenting.js";
import { find } from "./page.js";
import { Picture } from "./picture.js";

const PAUSE_MS = 800; // typing after a pause is a new step to undo
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

// One file, with what the editor remembers of it.
export class Sheet {
  constructor(name, text, isGiven = false) {
    Object.assign(this, { name, text, isGiven, history: new History(text), caret: 0 });
  }

  // It can be undone, like typing.
  replace(text) {
    this.history.record(this.text);
    this.history.record((this.text = text));
  }
}

export class Editor {
  #frame = find("#editor");
  #area = find("#code");
  #picture = new Picture(find("#picture"), find("#numbers"));
  #tabLeaves = false;
  #typedAt = 0;

  constructor(onChange) {
    this.onChange = onChange;
    const area = this.#area;
    area.addEventListener("keydown", (event) => this.#onKey(event));
    area.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    area.addEventListener("input", () => this.#changed());
    area.addEventListener("pointerdown", () => (this.#tabLeaves = false));
    area.addEventListener("blur", () => (this.#tabLeaves = false));
    area.addEventListener("compositionstart", () => {
      this.sheet.history.record(area.value);
      this.#frame.classList.add("composing");
    });
    area.addEventListener("compositionend", () => this.#frame.classList.remove("composing"));
    // Someone who is only tabbing through the page passes through the editor too.
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Tab" || event.target === area) return;
      this.#tabLeaves = true;
      setTimeout(() => (this.#tabLeaves &&= document.activeElement === area));
    });
    // The frame scrolls, with the picture and the text area in it.
    area.addEventListener("scroll", () => area.scrollTo(0, 0));
    for (const key of find("#keys").children) {
      // The focus stays, so a phone's keyboard does too.
      key.addEventListener("mousedown", (event) => event.preventDefault());
      key.addEventListener("click", () => this.#command(key.dataset.command, key.textContent));
    }
  }

  open(sheet) {
    if (this.sheet) this.sheet.caret = this.#area.selectionStart;
    this.sheet = sheet;
    this.#area.readOnly = sheet.isGiven;
    this.#area.value = sheet.text;
    this.#area.setSelectionRange(sheet.caret, sheet.caret);
    this.#draw();
    this.#reveal(this.#area.selectionStart);
  }

  // Colour the line where the code crashed, or with 0 none.
  mark(line) {
    this.#frame.classList.toggle("crashed", line > 0);
    this.#frame.style.setProperty("--marked", line);
    if (line) this.#reveal(this.#codeStart(line));
  }

  goTo(line) {
    const offset = this.#codeStart(line);
    this.#area.setSelectionRange(offset, offset);
    this.#area.focus({ preventScroll: true });
    this.#frame.scrollIntoView({ block: "nearest" });
    this.#reveal(offset);
  }

  #codeStart(line) {
    const above = this.#area.value.split("\n", line);
    return above.join("\n").length - above.at(-1).trimStart().length;
  }

  #onKey(event) {
    // While an input method is at work, Enter, Tab and Escape are its own.
    if (event.isComposing || event.keyCode === 229 || MODIFIERS.includes(event.key)) return;
    if (event.key !== "Tab") this.#tabLeaves = event.key === "Escape";
    const command = this.#commandOf(event);
    if (!command || this.sheet.isGiven) return;
    event.preventDefault();
    this.#command(command);
  }

  #commandOf(event) {
    const { key, shiftKey, altKey } = event, control = event.ctrlKey || event.metaKey;
    if (altKey) return null;
    if (!control) return key === "Tab" && !this.#tabLeaves ? (shiftKey ? "outdent" : "tab") : null;
    return { z: shiftKey ? "redo" : "undo", y: "redo", "/": "comment" }[latinKey(event)];
  }

  // Phones' keyboards do not name their keys, so Enter and Backspace are known by what they would do.
  #beforeInput(event) {
    if (event.isComposing) return;
    const command = {
      insertLineBreak: "newLine", deleteContentBackward: "backspace", historyUndo: "undo", historyRedo: "redo",
    }[event.inputType];
    if (command && event.cancelable && this.#command(command)) return event.preventDefault();
    const { value, selectionStart, selectionEnd } = this.#area;
    const isTyping = event.inputType === "insertText" && selectionStart === selectionEnd;
    const goesOn = isTyping || event.inputType === "deleteContentBackward";
    if (!goesOn || event.timeStamp - this.#typedAt > PAUSE_MS) this.sheet.history.record(value);
    this.#typedAt = goesOn ? event.timeStamp : 0;
  }

  // Returns whether it had something to do.
  #command(name, typed) {
    const area = this.#area, { history, isGiven } = this.sheet;
    const { value, selectionStart: from, selectionEnd: to } = area;
    if (isGiven) return false;
    if (name === "undo" || name === "redo") {
      history.record(value);
      const caret = history[name]();
      if (caret === undefined) return true;
      area.value = history.text;
      area.setSelectionRange(caret, caret);
    } else {
      const edit = name ? keys[name](value, from, to) : { from, to, text: typed };
      if (!edit) return false;
      history.record(value);
      area.setRangeText(edit.text, edit.from, edit.to, "end");
      if (edit.selection) area.setSelectionRange(...edit.selection);
      history.record(area.value);
    }
    this.#changed();
    return true;
  }

  #changed() {
    this.sheet.text = this.#area.value;
    this.#draw();
    this.#reveal(this.#area.selectionEnd);
    this.onChange();
  }

  #draw() {
    this.#picture.draw(this.#area.value, this.sheet.name.endsWith(".py"));
  }

  #reveal(offset) {
    const frame = this.#frame, place = this.#picture.placeOf(offset), { left, top } = frame.getBoundingClientRect();
    const beyond = (at, least, most) => Math.min(0, at - least) + Math.max(0, at - most);
    const room = 2 * place.height;
    frame.scrollBy(
      beyond(place.left - left, this.#picture.numbers.offsetWidth + room, frame.clientWidth - room),
      beyond(place.top - top, place.height, frame.clientHeight - room),
    );
  }
}

// The letter of a shortcut. On a Thai layout the Z key gives "ผ".
export function latinKey({ key, code }) {
  return (/^[ -~]+$/.test(key) ? key : code.replace("Key", "").replace("Slash", "/")).toLowerCase();
}
