// An uploaded notebook. The server turns it into Python, by the same rules as `dojo grade`.

import { given, words } from "./page.js";
import { request } from "./requests.js";

export const isNotebook = (file) => /\.ipynb(\.txt|\.json)?$/i.test(file.name);

export async function filesInNotebook(file) {
  if (file.size > given.maxNotebookBytes) {
    throw new Error(words("notebookTooLarge", { file: file.name, limit: given.maxNotebookBytes / 1e6 }));
  }
  return (await request(given.urls.notebook, { name: file.name, text: onlyCode(await file.text()) })).files;
}

// Outputs and pictures are most of a notebook, and would be slow to send from a phone.
function onlyCode(text) {
  const slim = (key, value) => {
    if (key === "metadata") return undefined;
    if (!value?.cell_type) return value;
    const { cell_type, source, input } = value;
    return cell_type === "code" ? { cell_type, source, input } : { cell_type };
  };
  try {
    return JSON.stringify(JSON.parse(text), slim);
  } catch {
    return text; // the server reads more than a browser does, and says what is wrong with the rest
  }
}
