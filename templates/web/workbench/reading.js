// The side of the page that is read: the lesson, the hints and the quiz.

import { find, given, tried, words } from "./page.js";

const HINTS_SHOWN = `dojo-hints-1:${given.owner}`;

export function offerReading() {
  find("#next-hint")?.addEventListener("click", nextHint);
  showHints(Number(tried(() => localStorage.getItem(HINTS_SHOWN))));
  for (const question of document.querySelectorAll(".question")) question.addEventListener("submit", checkAnswer);
  rememberPlace();
  // What scrolls has to be within the keyboard's reach.
  for (const wide of document.querySelectorAll(".lesson :is(pre, table)")) {
    new ResizeObserver(() => (wide.tabIndex = wide.scrollWidth > wide.clientWidth ? 0 : -1)).observe(wide);
  }
}

function nextHint() {
  const hint = find(".hints [hidden]"), count = [...hint.parentElement.children].indexOf(hint) + 1;
  showHints(count);
  hint.focus();
  tried(() => localStorage.setItem(HINTS_SHOWN, count));
}

function showHints(count) {
  for (const hint of [...document.querySelectorAll(".hints > li")].slice(0, count)) hint.hidden = false;
  find("#next-hint")?.toggleAttribute("hidden", !find(".hints [hidden]"));
}

function checkAnswer(event) {
  event.preventDefault();
  const question = event.target, { correct, explanation } = question.querySelector(":checked").dataset;
  question.querySelector(".explanation").replaceChildren(document.getElementById(explanation).content.cloneNode(true));
  question.dataset.first ??= correct;
  if (find(".question:not([data-first])")) return;
  const count = (selector) => document.querySelectorAll(selector).length;
  find("#quiz-score").textContent = words("quizScore", { right: count("[data-first=true]"), total: count(".question") });
}

// On a phone the editor is under the lesson. Going back to the lesson returns to the same line.
function rememberPlace() {
  const isReading = () => find("#work").getBoundingClientRect().top > innerHeight / 2;
  let place = null;
  find(".jumps [href='#work']").addEventListener("click", () => isReading() && (place = scrollY));
  find(".jumps [href='#reading']").addEventListener("click", (event) => {
    if (place === null || isReading()) return;
    event.preventDefault();
    find("#reading").focus({ preventScroll: true });
    scrollTo(0, place);
  });
}
