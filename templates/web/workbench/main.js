// Puts the workbench together.

import { Drafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { Files } from "./files.js";
import { offerMenu } from "./menu.js";
import { given } from "./page.js";
import { offerReading } from "./reading.js";
import { Results } from "./results.js";
import { offerTabs } from "./tabs.js";
import { offerVersions, showVersions } from "./versions.js";

const files = new Files(
  new Editor(() => {
    drafts.changed();
    results.edited();
  }),
);
const drafts = new Drafts(files, (others) => showVersions(drafts.conflict, others));
const results = new Results(files, drafts);

files.show(given.draft.files);
showVersions(null, given.draft.others);
drafts.recover();
offerMenu(files, drafts);
offerVersions(drafts);
offerReading();
offerTabs();
