// The versions of the work that are not in the editor: one in conflict with it, and those set aside.

import { ask, element, find, given, listing, onClick, tell } from "./page.js";
import { request } from "./requests.js";

export function offerVersions(drafts) {
  for (const [button, isMine] of [["#keep-mine", true], ["#take-other", false]]) {
    onClick(button, async () => {
      await drafts.choose(isMine);
      find("#code").focus();
    });
  }
  for (const button of ["#versions", "#see-later"]) onClick(button, () => choose(drafts));
}

export function showVersions(conflict, others) {
  find("#conflict").hidden = !conflict;
  find("#conflict-files").replaceChildren(...(conflict ? [element("p", conflict.title), ...listing(conflict.files)] : []));
  if (others) find("#later").hidden = !others.some((other) => other.source === "submission");
}

async function choose(drafts) {
  await drafts.save();
  let others;
  try {
    ({ others } = await request(given.urls.draft));
  } catch (failure) {
    return tell(failure.message, true);
  }
  find("#version-list").replaceChildren(...others.map(entry));
  find("#version-list details")?.toggleAttribute("open");
  const [action, revision] = (await ask("#versions-dialog")).split(" ");
  const chosen = others.find((other) => other.revision === revision);
  if (action === "open") {
    drafts.replace(chosen.files);
  } else if (action === "dismiss") {
    await request(given.urls.dismiss, { revision }).then(
      () => showVersions(drafts.conflict, others.filter((other) => other !== chosen)),
      (failure) => tell(failure.message, true),
    );
  }
}

function entry({ title, files, revision, source }) {
  const shown = find("#version").content.cloneNode(true);
  shown.querySelector("summary").textContent = title;
  shown.querySelector("summary").after(...listing(files));
  // A submission stays in the history, so only there is nothing lost by it.
  shown.querySelector("[value=dismiss]").hidden = source !== "submission";
  for (const button of shown.querySelectorAll("button")) button.value += ` ${revision}`;
  return shown;
}
