// What the keys that shape Python do. Each takes the text and the selection, and gives an edit:
// what to replace (`from`, `to`), its new `text`, and the selection after it, if not at its end.

import { highlight } from "./highlight.js";

const WIDTH = 4;
const LEAVES_A_BLOCK = /^\s*(return|raise|break|continue|pass)\b/;

const lineStart = (text, at) => (at ? text.lastIndexOf("\n", at - 1) + 1 : 0);
const indentOf = (line) => line.match(/^[ \t]*/)[0];
// Python refuses a mix, so a line that has tabs gets more of them.
const deeper = (line) => (line.startsWith("\t") ? "\t" : " ".repeat(WIDTH)) + line;
const shallower = (line) => line.replace(/^(\t| {1,4})/, "");

export function newLine(text, from, to) {
  const line = text.slice(lineStart(text, from), from);
  const { pieces } = highlight(line, "");
  const code = pieces.map(([piece, kind]) => ({ comment: "", string: "_" })[kind] ?? piece).join("").trimEnd();
  let indent = indentOf(line);
  if (/[:([{]$/.test(code)) indent = deeper(indent);
  else if (LEAVES_A_BLOCK.test(code) && !/[,\\]$/.test(code)) indent = shallower(indent);
  return { from, to, text: `\n${indent}` };
}

export function tab(text, from, to) {
  const start = lineStart(text, from);
  if (from !== to || text[start] === "\t") return indent(text, from, to);
  return { from, to, text: " ".repeat(WIDTH - ((from - start) % WIDTH)) };
}

// Only within an indent of spaces. Elsewhere the browser knows best what one character is.
export function backspace(text, from, to) {
  const before = text.slice(lineStart(text, from), from);
  if (from !== to || !/^ +$/.test(before)) return null;
  return { from: from - (before.length % WIDTH || WIDTH), to, text: "" };
}

export const indent = onLines((lines) => lines.map((line) => (line || lines.length === 1 ? deeper(line) : line)));
export const outdent = onLines((lines) => lines.map(shallower));
export const comment = onLines((lines) => {
  const filled = lines.filter((line) => line.trim());
  if (filled.every((line) => /^\s*#/.test(line))) return lines.map((line) => line.replace(/# ?/, ""));
  const depth = filled.reduce((least, line) => Math.min(least, indentOf(line).length), Infinity);
  return lines.map((line) => (line.trim() ? `${line.slice(0, depth)}# ${line.slice(depth)}` : line));
});

function onLines(change) {
  return (text, start, end) => {
    const from = lineStart(text, start);
    // A selection that ends at the start of a line does not include that line.
    const to = `${text}\n`.indexOf("\n", end > start ? end - 1 : end);
    const changed = change(text.slice(from, to).split("\n")).join("\n");
    const caret = Math.max(from, start + changed.length - (to - from));
    return { from, to, text: changed, selection: start === end ? [caret, caret] : [from, from + changed.length] };
  };
}
