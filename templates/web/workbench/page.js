// Small things that every module does with the page. The page holds all the words.

export const find = (selector) => document.querySelector(selector);
export const given = JSON.parse(find("#bench").dataset.given);

export function words(name, values = {}) {
  return given.words[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text }, className && { className });
}

export function onClick(selector, action) {
  find(selector).addEventListener("click", action);
}

// Show a sentence under the editor, or with "" none. A screen reader reads it out.
export function tell(sentence, isProblem = false) {
  find("#told").textContent = sentence;
  find("#told").classList.toggle("problem", isProblem);
}

// Storage may be full, or blocked in a frame.
export function tried(action) {
  try {
    return action();
  } catch {
    return false;
  }
}

// Open a dialog, and give the value of the button that closed it: "" for Cancel or Escape.
export function ask(selector) {
  const dialog = find(selector);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) => dialog.addEventListener("close", () => answer(dialog.returnValue), { once: true }));
}

// The files of a version, to read or copy from.
export function listing(files) {
  return Object.entries(files).map(([name, text]) => {
    const figure = element("figure", "", "listing");
    figure.append(element("figcaption", name), Object.assign(element("pre", text), { tabIndex: 0 }));
    return figure;
  });
}
