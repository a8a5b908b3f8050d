// The Files menu: a new file, upload, download, remove and start again.

import { ask, element, find, given, onClick, tell, words } from "./page.js";
import { filesInNotebook, isNotebook } from "./notebook.js";
import { bytesIn } from "./sizes.js";

const MODULE = /^(\p{XID_Continue}+\/)*\p{XID_Continue}+\.py$/u;
const NEVER = new RegExp(`^(${given.neverNames})$`, "i");

export function offerMenu(files, drafts) {
  const menu = find("#menu"), picker = find("#picker"), field = find("#file-name");
  // The focus moves first, so that a dialog gives it back to something that can be seen.
  const close = () => {
    menu.open = false;
    menu.firstElementChild.focus();
  };
  menu.addEventListener("click", (event) => event.target.matches("button") && close(), true);
  menu.addEventListener("keydown", (event) => event.key === "Escape" && close());
  for (const kind of ["pointerdown", "focusin"]) {
    document.addEventListener(kind, (event) => menu.contains(event.target) || (menu.open = false));
  }

  const typedName = () => field.value.trim().replace(/(\.py)?$/, ".py");
  field.addEventListener("input", () => field.setCustomValidity(whyNotNew(typedName(), files.texts())));
  onClick("#new", async () => {
    field.value = "";
    if (!(await ask("#new-dialog"))) return;
    files.show({ ...files.texts(), [typedName()]: "" });
    files.open(typedName());
    files.editor.goTo(1);
    drafts.changed();
  });

  onClick("#upload", () => picker.click());
  picker.addEventListener("change", async () => {
    await upload([...picker.files], files, drafts);
    picker.value = "";
  });
  find("#editor").addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    upload([...event.dataTransfer.files], files, drafts);
  });

  onClick("#download", () => {
    const { name, text } = files.editor.sheet, href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(element("a"), { href, download: name.split("/").at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

  onClick("#remove", () => {
    const { name } = files.editor.sheet, { [name]: _, ...rest } = files.texts();
    drafts.replace(rest, words("removed", { file: name }));
  });

  onClick("#start-again", () => drafts.replace(given.starter, words("startedAgain")));
}

function whyNotNew(name, texts) {
  const taken = Object.keys({ ...texts, ...given.data });
  if (!MODULE.test(name)) return words("badName", { file: name });
  const path = name.slice(0, -".py".length);
  if (path.split("/").some((part) => NEVER.test(part)) || bytesIn(path) > given.maxNameBytes) return words("otherName", { file: name });
  // Windows and macOS ignore the case of a file's name.
  if (taken.some((other) => other.toLowerCase() === name.toLowerCase())) return words("nameTaken", { file: name });
  return Object.keys(texts).length - given.names.length < given.maxHelpers ? "" : words("tooMany");
}

// All of them or none.
async function upload(uploads, files, drafts) {
  const texts = {}, refuse = (sentence) => tell(sentence, true);
  tell("");
  for (const one of uploads) {
    if (isNotebook(one)) {
      try {
        Object.assign(texts, await filesInNotebook(one));
      } catch (failure) {
        return refuse(failure.message);
      }
      continue;
    }
    if (one.size > given.maxBytes) return refuse(words("fileTooLarge", { file: one.name }));
    const known = { ...files.texts(), ...texts };
    const name = await placeFor(one.name, known, uploads.length === 1 && files.editor.sheet);
    if (!name) return;
    const whyNot = Object.hasOwn(known, name) ? "" : whyNotNew(name, known);
    if (whyNot) return refuse(whyNot);
    try {
      texts[name] = new TextDecoder("utf-8", { fatal: true }).decode(await one.arrayBuffer()).replace(/\r\n?/g, "\n");
    } catch {
      return refuse(words("notText", { file: one.name }));
    }
    if (texts[name].includes("\0")) return refuse(words("notText", { file: one.name }));
  }
  const names = Object.keys(texts);
  if (!names.length) return;
  if (await drafts.replace({ ...files.texts(), ...texts }, words("uploaded", { file: names.join(", ") }))) files.open(names[0]);
}

// A lone file of another name, such as "problem (1).py", is often meant as the open one.
// Notepad saves it as "problem.py.txt".
async function placeFor(name, known, open) {
  const matches = Object.keys(known).filter((path) => path.split("/").at(-1) === name);
  if (Object.hasOwn(known, name) || matches.length === 1) return Object.hasOwn(known, name) ? name : matches[0];
  if (!open || open.isGiven || !/\.(py|txt)$/i.test(name)) return name;
  find("#upload-title").textContent = words("whereTo", { file: name });
  find("#upload-over").textContent = words("putIn", { file: open.name });
  find("#upload-beside").hidden = Boolean(whyNotNew(name, known));
  return { over: open.name, beside: name }[await ask("#upload-dialog")];
}
