// The files that were chosen for a corpus. They are kept here, and not by a screen, so that they
// stay, and go on being imported, while the user looks at something else.

import { get, send } from "../core/api.js";
import { apiKey } from "../core/key.js";
import { t } from "../core/language.js";
import { useLayoutEffect } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { navigate } from "../core/router.js";
import { createStore, useStore } from "../core/store.js";
import { corpusLink, path } from "../core/urls.js";
import { announce } from "../ui/toast.js";
import { ChosenFile } from "./chosen-file.js";

export const DEFAULT_ZONE = "Asia/Shanghai";
const NEW_DRAFT = { name: null, description: "", timezone: DEFAULT_ZONE };

const revision = createStore(0);
const batches = new Map();

/** Each file of comments waits for one of posts, since numbered posts may be given other ids. */
function postsFirst(files) {
  const [ordered, waiting] = [[], []];
  let spare = 0; // files of posts that no file of comments has followed
  for (const each of files) {
    (each.holdsComments ? waiting : ordered).push(each);
    if (!each.holdsComments && (each.found || each.needsChoice)) spare++;
    if (spare && waiting.length) {
      ordered.push(waiting.shift());
      spare--;
    }
  }
  return [...ordered, ...waiting];
}

class Batch {
  draft = NEW_DRAFT; // of the corpus to make, if there is none
  made = null; // that corpus, from when Import is pressed until it is known to hold something
  error = null; // why it could not be made
  isSending = false;
  isShown = false;
  #files = [];
  #isArranged = false; // by the user, or for sending
  #previews = null; // the last in line; many uploads at once would leave no connection free

  constructor(corpus) {
    this.corpus = corpus;
  }

  /** In the order in which they are imported. */
  get files() {
    return this.#isArranged ? this.#files : postsFirst(this.#files);
  }

  get unsent() {
    return this.files.filter((each) => !each.isImported);
  }

  changed() {
    revision.set(revision.get() + 1);
  }

  add(files) {
    const chosen = files.map((file) => new ChosenFile(file, this));
    this.#isArranged &&= this.unsent.some((each) => each.found);
    this.#files = [...this.#files, ...chosen];
    this.check(chosen);
  }

  remove(gone) {
    gone.forEach((each) => each.stopChecking());
    this.#files = this.#files.filter((each) => !gone.includes(each));
    if (!this.#files.length && !this.isSending) {
      Object.assign(this, { draft: NEW_DRAFT, error: null });
      if (this.made) this.#settleMade();
    }
    this.changed();
  }

  moveUp(file) {
    const files = [...this.files];
    const at = files.indexOf(file);
    files.splice(at - 1, 2, file, files[at - 1]);
    [this.#files, this.#isArranged] = [files, true];
    this.changed();
  }

  check(files = this.unsent.filter((each) => !each.step)) {
    for (const each of files) this.#previews = each.check(this.#previews);
  }

  changeDraft(changes) {
    Object.assign(this, { draft: { ...this.draft, ...changes }, error: null });
    if (changes.timezone) this.check();
    this.changed();
  }

  /** Gives the files to a corpus that exists, and goes there if they were on the screen. */
  moveTo(corpus) {
    const [files, other] = [this.files, batchOf(corpus)];
    this.made = null;
    this.remove(files);
    for (const each of files) each.batch = other;
    other.#files = [...other.#files, ...files];
    other.#isArranged ||= this.#isArranged;
    other.check(files.filter((each) => !each.isImported && !each.error));
    if (this.isShown) navigate(corpusLink(corpus.name, "import"));
  }

  /** Imports the files that can be read, one after another. `name` is that of a new corpus. */
  async send(name) {
    if (this.isSending) return;
    [this.#files, this.#isArranged] = [this.files, true];
    const files = this.#files.filter((each) => each.usableRows);
    Object.assign(this, { isSending: true, error: null });
    files.forEach((each) => each.update({ step: "waiting" }));
    try {
      const corpus = this.corpus ?? (this.made ??= await this.#makeCorpus(name));
      for (const each of files) {
        if (!this.#files.includes(each)) continue;
        await each.importInto(corpus);
        if (this.corpus) refresh();
        if (each.job?.status === "cancelled") break;
      }
    } catch (error) {
      this.error = error;
    }
    const corpus = this.corpus ?? (this.made && (await this.#settleMade()));
    this.isSending = false;
    files.forEach((each) => each.update({ step: null }));
    if (!this.isShown) announceEnd(this.files, corpus);
    if (corpus && !this.corpus) this.moveTo(corpus);
    refresh();
  }

  #makeCorpus(name) {
    const { description, timezone } = (this.draft = { ...this.draft, name });
    return send("POST", "corpora", { name, timezone, description: description || null });
  }

  /** Gives the corpus that was made if it holds something, and otherwise deletes it again. */
  async #settleMade() {
    const address = path`corpora/${this.made.name}`;
    try {
      const corpus = await get(address);
      if (!corpus.document_count) await send("DELETE", address);
      this.made = null;
      return corpus.document_count ? corpus : null;
    } catch (error) {
      // If it may still be there, it is kept in mind, so that the next try goes into it.
      if (error.status === 404) this.made = null;
      return this.files.some((each) => each.isImported) ? this.made : null;
    } finally {
      refresh();
    }
  }
}

function announceEnd(files, corpus) {
  const left = files.filter((each) => !each.isImported).length;
  const message = left
    ? t("{n} file was not imported|{n} files were not imported", { n: left })
    : t("The file is imported|{n} files are imported", { n: files.length });
  const href = corpus ? corpusLink(corpus.name, "import") : "#/";
  announce(message, { link: { href, label: t("Open") } });
}

function batchOf(corpus) {
  // A name can be used again, once its corpus has been deleted.
  const key = corpus && `${corpus.name} ${corpus.created_at}`;
  if (!batches.has(key)) batches.set(key, new Batch(corpus));
  return batches.get(key);
}

/** The files for this corpus, or with null for a new one. */
export function useBatch(corpus) {
  useStore(revision);
  const batch = batchOf(corpus);
  useLayoutEffect(() => {
    batch.isShown = true;
    return () => {
      batch.isShown = false;
      // Their results have been seen.
      if (!batch.isSending) batch.remove(batch.files.filter((each) => each.isImported));
    };
  }, [batch]);
  useLayoutEffect(() => {
    if (batch.corpus?.timezone === corpus?.timezone) return;
    batch.corpus = corpus;
    batch.check();
  }, [batch, corpus?.timezone]);
  return batch;
}

// A refusal was of the key before.
apiKey.subscribe(() => {
  const isOfKey = (error) => [401, 403].includes(error?.status);
  for (const batch of batches.values()) {
    batch.error = null;
    for (const each of batch.files) if (isOfKey(each.refusal)) each.refusal = null;
    batch.check(batch.files.filter((each) => isOfKey(each.error)));
    batch.changed();
  }
});

// The service goes on with a file that it has, but the others are only in this page.
addEventListener("beforeunload", (event) => {
  const files = [...batches.values()].flatMap((batch) => batch.files);
  if (files.some(({ step }) => step === "waiting" || step === "uploading")) event.preventDefault();
});
