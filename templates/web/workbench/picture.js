// The coloured text and line numbers that lie under the text area, whose own text is transparent.

import { sharedEnds } from "./difference.js";
import { highlight } from "./highlight.js";
import { element } from "./page.js";

// Past these a file has no colours, so that typing in it stays quick.
const MAX_LINES = 5000, MAX_CHARACTERS = 200_000;

export class Picture {
  #drawn = []; // for each child: the quote that is open before it, a line break, and its text
  #count = 0;

  constructor(text, numbers) {
    this.text = text;
    this.numbers = numbers;
  }

  draw(text, isPython) {
    const lines = text.split("\n");
    if (lines.length !== this.#count) this.numbers.textContent = lines.map((_, index) => index + 1).join("\n");
    this.#count = lines.length;
    const isPlain = !isPython || lines.length > MAX_LINES || text.length > MAX_CHARACTERS;
    const rows = isPlain ? [{ key: `plain\n${text}`, pieces: [[text, ""]] }] : coloured(lines);
    const keys = rows.map((row) => row.key);
    const [start, end] = sharedEnds(this.#drawn, keys);
    const old = [...this.text.children];
    for (const row of old.slice(start, old.length - end)) row.remove();
    const added = document.createDocumentFragment();
    for (const { pieces } of rows.slice(start, rows.length - end)) {
      const row = added.appendChild(element("div"));
      for (const [piece, kind] of pieces) row.append(kind ? element("span", piece, `python-${kind}`) : piece);
      row.append("\n");
    }
    this.text.insertBefore(added, old[old.length - end] ?? null);
    this.#drawn = keys;
  }

  // Where on the screen the character at this offset starts. It is measured, since letters differ in width.
  placeOf(offset) {
    const texts = document.createTreeWalker(this.text, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && offset >= texts.currentNode.length) offset -= texts.currentNode.length;
    const range = new Range();
    range.setStart(texts.currentNode, offset);
    range.setEnd(texts.currentNode, offset + 1);
    return range.getBoundingClientRect();
  }
}

function coloured(lines) {
  let open = "";
  return lines.map((line) => {
    const key = `${open}\n${line}`, row = highlight(line, open);
    open = row.open;
    return { key, pieces: row.pieces };
  });
}
