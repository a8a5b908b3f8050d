// Saves the work by itself. Until the server has a change, the browser keeps a copy of it.

import { copiesLeft, dropCopy, keepCopy } from "./copies.js";
import { sameFiles } from "./difference.js";
import { ask, find, given, tell, words } from "./page.js";
import { request } from "./requests.js";
import { fits, storable } from "./sizes.js";

const PAUSE_MS = 800, LONGEST_WAIT_MS = 5000, RETRY_MS = 3000, COPY_MS = 200;

export class Drafts {
  #revision = given.draft.revision; // of the work that the editor's grew from
  #saved = given.draft.files;
  #aside = []; // versions that were replaced, for the server to keep
  // A save whose answer was lost may have been stored. It is sent again as it was, since a later
  // one would meet it as a conflict.
  #unanswered = null;
  #saving = null;
  #isCopied = true;
  #timer;
  #copyTimer = null;
  #due = Infinity;
  conflict = null; // the other version, while the student has not chosen

  // `onNews` gets the list of other versions, when the server has sent one.
  constructor(files, onNews) {
    this.files = files;
    this.onNews = onNews;
    addEventListener("online", () => this.save());
    addEventListener("focus", () => this.#look());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) return this.#look();
      this.#copy();
      this.save();
    });
    addEventListener("beforeunload", (event) => {
      this.#copy();
      if (this.#isUnsaved && !this.#isCopied) event.preventDefault();
    });
  }

  // Go on from what a page that was closed too soon left in the browser.
  recover() {
    const copies = copiesLeft(), [newest, ...older] = copies;
    if (!newest) return this.#show("saved");
    this.#aside = [...copies.flatMap((copy) => copy.aside), ...older.map((copy) => copy.files)];
    if (!sameFiles(newest.files, this.#saved)) {
      this.files.show(newest.files);
      this.#revision = newest.revision;
      this.#unanswered = newest.unanswered;
    }
    this.changed();
    this.#copy();
    // If there was no room for a new copy, the old ones stay until the server has their work.
    const drop = () => copies.forEach((copy) => dropCopy(copy.name));
    if (this.#isCopied) drop();
    this.save().then(() => this.#isUnsaved || drop());
  }

  changed() {
    this.#copyTimer ??= setTimeout(() => this.#copy(), COPY_MS);
    if (this.conflict) return;
    if (find("#saving").dataset.state !== "failed") this.#show("saving");
    this.#due = Math.min(this.#due, performance.now() + LONGEST_WAIT_MS);
    this.#saveIn(Math.min(PAUSE_MS, this.#due - performance.now()));
  }

  // Put other files in the editor, and keep the present ones as another version.
  // Returns whether it was done.
  async replace(files, news = "") {
    const isWhole = fits(this.files.texts());
    if (!isWhole && !(await ask("#too-large-dialog"))) return false;
    this.#aside.push(storable(this.files.texts(), this.#saved));
    this.files.show(files);
    this.changed();
    this.save();
    tell(`${news} ${isWhole ? words("keptAside") : ""}`.trim());
    return true;
  }

  // End a conflict. The version that was not chosen is kept too.
  async choose(isMine) {
    const other = this.conflict, isWhole = isMine || fits(this.files.texts());
    if (!isWhole && !(await ask("#too-large-dialog"))) return;
    this.#aside.unshift(isMine ? other.files : storable(this.files.texts(), this.#saved));
    if (!isMine) this.files.show(other.files);
    [this.#revision, this.#saved, this.conflict] = [other.revision, other.files, null];
    this.onNews();
    this.changed();
    this.save();
    tell(isWhole ? words("bothKept") : "");
  }

  // It never fails: the page says what went wrong, and it tries again.
  save() {
    clearTimeout(this.#timer);
    this.#due = Infinity;
    return (this.#saving ??= this.#sendAll().finally(() => (this.#saving = null)));
  }

  get #isUnsaved() {
    return Boolean(this.#unanswered || this.#aside.length) || !sameFiles(this.files.texts(), this.#saved);
  }

  async #sendAll() {
    try {
      while (this.#isUnsaved && !this.conflict) {
        await this.#send();
        // What was typed meanwhile waits for its own pause.
        if (this.#due < Infinity && this.#isUnsaved && !this.conflict) return this.#saveIn(PAUSE_MS);
      }
      if (!this.conflict) this.#show("saved");
    } catch (failure) {
      if (failure.mayPass) this.#saveIn(RETRY_MS);
      else this.#unanswered = null;
      this.#show("failed", failure);
    }
  }

  async #send() {
    const sent = (this.#unanswered ??= { files: this.files.texts(), revision: this.#revision, aside: this.#aside[0] });
    this.#copy();
    const answer = await request(given.urls.draft, sent);
    this.#unanswered = null;
    if (answer.conflict) return this.#meet(answer.conflict);
    [this.#revision, this.#saved] = [answer.revision, sent.files];
    this.#aside = this.#aside.filter((files) => !sent.aside || !sameFiles(files, sent.aside));
    this.#copy();
    this.onNews(answer.others);
  }

  // On coming back to this tab, so that a conflict is seen before more is typed.
  async #look() {
    await this.save();
    if (this.#isUnsaved || this.conflict) return;
    const revision = this.#revision, found = await request(given.urls.draft).catch(() => null);
    if (!found || this.#saving || this.#unanswered || revision !== this.#revision) return;
    if (found.revision === revision || sameFiles(found.files, this.files.texts())) this.onNews(found.others);
    else this.#meet(found);
  }

  #meet(other) {
    this.conflict = other;
    this.#copy();
    this.#show("conflict");
    this.onNews(other.others);
  }

  #copy() {
    clearTimeout(this.#copyTimer);
    this.#copyTimer = null;
    if (!this.#isUnsaved) return dropCopy();
    const copy = { files: this.files.texts(), revision: this.#revision, aside: this.#aside, unanswered: this.#unanswered };
    this.#isCopied = keepCopy(copy);
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }

  #show(state, failure) {
    find("#saving").dataset.state = state;
    find("#saving").textContent = words(state === "conflict" ? "failed" : state);
    find("#unsaved").hidden = !failure;
    find("#sign-in-again").hidden = failure?.kind !== "signed-out";
    const why = failure ? `${failure.message} ${words(this.#isCopied ? "copied" : "noCopy")}` : "";
    // A screen reader would read it again at every try.
    if (find("#unsaved-why").textContent !== why) find("#unsaved-why").textContent = why;
  }
}
