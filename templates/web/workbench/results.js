// Run, Example and Submit, and what they give.

import { sameFiles } from "./difference.js";
import { latinKey } from "./editor.js";
import { ask, element, find, given, onClick, tell, words } from "./page.js";
import { randomName, request } from "./requests.js";
import { revealResult } from "./tabs.js";

const RETRY_MS = 1000, SAVE_WAIT_MS = 1000;

export class Results {
  #isBusy = false;
  #turn = 0; // a verdict that comes after a later run does not take its place
  #unanswered = null; // a submission that may have arrived: the same key cannot use a second try

  constructor(files, drafts) {
    this.files = files;
    this.drafts = drafts;
    const run = (kind) => this.#act(`#${kind}`, "running", (texts) => request(given.urls[kind], { files: texts, version: given.version }));
    onClick("#run", () => run("run"));
    find("#example")?.addEventListener("click", () => run("example"));
    onClick("#submit", async () => {
      const limit = find("#tries-left");
      if (limit) find("#submit-tries").textContent = limit.textContent;
      if (!limit || (await ask("#submit-dialog"))) this.#act("#submit", "submitting", (texts) => this.#submit(texts));
    });
    document.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.isComposing || find("dialog[open]")) return;
      const action = { enter: () => run("run"), s: () => drafts.save() }[latinKey(event)];
      if (action) event.preventDefault();
      action?.();
    });
  }

  // The lines that a result names may have moved.
  edited() {
    this.files.editor.mark(0);
    tell("");
  }

  async #act(button, doing, send) {
    if (this.#isBusy) return;
    const turn = ++this.#turn, texts = this.files.texts();
    // A disabled button would lose the keyboard's focus.
    const setBusy = (isBusy) => find(button).setAttribute("aria-disabled", (this.#isBusy = isBusy));
    setBusy(true);
    this.edited();
    find("#result").classList.add("stale");
    find("#announced").textContent = words(doing);
    let answer;
    try {
      answer = await send(texts);
    } catch (failure) {
      find("#announced").textContent = "";
      const mayHaveArrived = this.#unanswered && doing === "submitting" && failure.kind === "offline";
      return tell(mayHaveArrived ? words("noReceipt") : failure.message, true);
    } finally {
      setBusy(false);
      find("#result").classList.remove("stale");
    }
    this.#show(answer, texts);
    if (answer.again) this.#await(answer.again, turn, texts);
  }

  async #submit(files) {
    if (!this.#unanswered || !sameFiles(this.#unanswered.files, files)) this.#unanswered = { files, key: randomName(), version: given.version };
    // The draft goes first, but a deadline does not wait for a slow one.
    await Promise.race([this.drafts.save(), new Promise((done) => setTimeout(done, SAVE_WAIT_MS))]);
    const answer = await request(given.urls.submit, this.#unanswered);
    this.#unanswered = null;
    return answer;
  }

  async #await(address, turn, texts) {
    let answer;
    try {
      answer = await request(address);
    } catch (failure) {
      if (!failure.mayPass) return tell(failure.message, true);
    }
    if (!answer || answer.again) return setTimeout(() => this.#await(address, turn, texts), RETRY_MS);
    if (turn === this.#turn) return this.#show(answer, texts);
    find("#standing").innerHTML = answer.standing;
    tell(words("graded"));
  }

  // The server has escaped whatever came from the student's code.
  #show({ html, standing, crash }, texts) {
    const result = find("#result");
    if (standing) find("#standing").innerHTML = standing;
    result.innerHTML = html;
    // A long trace would push the hint out of sight.
    for (const hint of result.querySelectorAll(".report-trace ~ .report-hint")) {
      hint.parentElement.querySelector(".report-trace").before(hint);
    }
    for (const printed of result.querySelectorAll(".report-output")) printed.open = true;
    revealResult();
    find("#announced").textContent = [...result.querySelectorAll(".outcome, .report-failure[open] > summary")]
      .map((part) => part.textContent).join(" ");
    for (const frame of result.querySelectorAll(".report-frame[data-file]")) this.#link(frame);
    const place = crash?.places.findLast(({ file }) => this.files.has(file));
    if (!place || !sameFiles(texts, this.files.texts())) return;
    // The sentence comes first, since it takes room from the editor.
    const saysWhere = crash.message.startsWith(place.file);
    tell(saysWhere ? crash.message : words("crashedAt", { ...place, message: crash.message }), true);
    this.#point(place);
  }

  #link(frame) {
    const place = { file: frame.dataset.file, line: Number(frame.dataset.line) };
    if (!this.files.has(place.file)) return;
    const button = element("button", words("goTo", place), "go-to");
    button.addEventListener("click", () => {
      if (!this.files.has(place.file)) return;
      this.#point(place);
      this.files.editor.goTo(place.line);
    });
    frame.firstElementChild.append(button);
  }

  #point({ file, line }) {
    if (this.files.editor.sheet.name !== file) this.files.open(file);
    this.files.editor.mark(line);
  }
}
