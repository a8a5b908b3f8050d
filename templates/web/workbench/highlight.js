// Splits a line of Python into pieces to colour.

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const BUILTINS = new Set(
  `abs all any bool dict enumerate filter float getattr int isinstance len list map max min next
  open print range repr reversed round set sorted str sum super tuple type zip`.split(/\s+/),
);
// A name takes its combining marks with it, so that no Thai letter is parted from its vowel.
const TOKEN = /(?<comment>#.*)|[rbfutRBFUT]{0,2}(?<quote>"""|'''|"|')|(?<number>\d[\w.]*)|(?<name>[\p{L}_][\p{L}\p{M}\p{N}_]*)/gsu;

// `open` is the quote of a string that an earlier line left open, or "".
// Gives [text, kind] pairs that make up the line, and the quote that is open after it.
export function highlight(line, open) {
  const pieces = [];
  let done = 0, previous = "";
  const take = (end, kind) => {
    if (end > done) pieces.push([line.slice(done, end), kind]);
    done = end;
  };
  const takeString = (from, quote) => {
    let at = from;
    while (at < line.length && !line.startsWith(quote, at)) at += line[at] === "\\" ? 2 : 1;
    take(Math.min(at + quote.length, line.length), "string");
    const goesOn = quote.length === 3 ? at >= line.length : at > line.length;
    open = goesOn ? quote : "";
  };
  if (open) takeString(0, open);
  for (let from = done; from < line.length; ) {
    TOKEN.lastIndex = from;
    const found = TOKEN.exec(line);
    if (!found) break;
    const { comment, quote, number, name } = found.groups;
    const kind = comment ? "comment" : number ? "number" : name && kindOfName(name, previous, line[found.index - 1]);
    if (quote || kind) take(found.index, "");
    if (quote) takeString(TOKEN.lastIndex, quote);
    else if (kind) take(TOKEN.lastIndex, kind);
    from = Math.max(done, TOKEN.lastIndex);
    previous = name;
  }
  take(line.length, "");
  return { pieces, open };
}

function kindOfName(name, previous, before) {
  if (KEYWORDS.has(name)) return "keyword";
  const isDefined = previous === "def" || previous === "class" || before === "@";
  return isDefined || (BUILTINS.has(name) && before !== ".") ? "name" : "";
}
