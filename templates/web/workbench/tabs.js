// The tabs beside the editor. A small laptop has no room for a result under the editor, so there it gets a tab too.

import { find } from "./page.js";

const IS_LOW = matchMedia("(min-width: 56rem) and (min-height: 32rem) and (max-height: 54rem)");

export function offerTabs() {
  const bar = find("[role=tablist]");
  bar.addEventListener("click", ({ target }) => target.matches("[role=tab]") && select(target));
  bar.addEventListener("keydown", (event) => {
    const tabs = [...bar.children].filter((tab) => !tab.hidden), at = tabs.indexOf(event.target);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    select(tabs.at(next % tabs.length)).focus();
  });
  IS_LOW.addEventListener("change", placeResult);
}

export function revealResult() {
  placeResult();
  find("#result").scrollTop = 0;
  if (!find("#result-tab").hidden) return select(find("#result-tab"));
  // On a phone, with the buttons and the last lines of the editor still above it.
  const { top } = find("#result").getBoundingClientRect();
  if (find(".jumps").offsetHeight && top > innerHeight / 2) scrollBy(0, top - innerHeight * 0.4);
}

function placeResult() {
  const tab = find("#result-tab"), result = find("#result");
  tab.hidden = !(IS_LOW.matches && find("#result .outcome"));
  const place = find(tab.hidden ? "#work" : "#result-panel");
  if (result.parentElement !== place) place.append(result);
  if (tab.hidden && !find("#result-panel").hidden) select(find("#lesson-tab"));
}

function select(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  return chosen;
}
