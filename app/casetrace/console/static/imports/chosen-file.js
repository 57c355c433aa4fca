// One file's way in: a preview, again after each change of options, and then the import.

import { send, upload } from "../core/api.js";
import { isUnfinished, untilEnded } from "../core/jobs.js";
import { path } from "../core/urls.js";

const NO_LAYOUT = { format: null, column_names: [], sheet_names: [], sheet: null };

let lastId = 0;

/** The browser fails to send a folder, or a file that has changed, as if the service were down. */
async function isFaultOf(file, error) {
  return error.status === 0 && file.stream().getReader().read().then(() => false, () => true);
}

export class ChosenFile {
  id = ++lastId;
  options = { columns: {}, encoding: "", sheet: "" };
  layout = NO_LAYOUT; // what there is to choose from, which a reading that fails may tell too
  found = null; // the preview, which is outdated while `checking`
  error = null; // why there is none
  checking = null; // "queued" or "running", while a preview is being made
  holdsComments = false;
  isLost = false; // the browser cannot open it
  step = null; // once Import is pressed: "waiting", "uploading", "importing"
  job = null; // its latest import
  news = null; // of that, while it is followed
  refusal = null; // why it could not be sent
  #acceptedText = null;
  #reading = null;

  constructor(file, batch) {
    Object.assign(this, { file, batch });
  }

  get isImported() {
    return this.job?.status === "succeeded";
  }

  /** The column that the service took for the text by its looks, until the user has agreed. */
  get guessedText() {
    const guess = this.found?.warning_causes.find(({ code }) => code === "text_guessed");
    return guess && guess.values.column !== this.#acceptedText ? guess.values.column : null;
  }

  get needsChoice() {
    const hasColumns = this.layout.column_names.length > 0;
    return Boolean(this.guessedText) || (this.error?.code === "columns_not_found" && hasColumns);
  }

  /** How many rows Import would send. */
  get usableRows() {
    return this.found && !this.isImported && !this.isLost ? this.found.rows - this.found.skipped : 0;
  }

  update(changes) {
    Object.assign(this, changes);
    this.batch.changed();
  }

  acceptGuess() {
    this.#acceptedText = this.guessedText;
    this.batch.changed();
  }

  chooseColumn(field, column) {
    // A column that was chosen for one field is given up when another takes it.
    const others = Object.entries(this.options.columns).filter(([, each]) => each !== column);
    this.#reread({ columns: { ...Object.fromEntries(others), [field]: column || null } });
  }

  /** Another sheet or encoding has other columns. */
  chooseReading(change) {
    this.#acceptedText = null;
    this.update({ found: null, layout: { ...this.layout, column_names: [] } });
    this.#reread({ ...change, columns: {} });
  }

  #reread(change) {
    this.update({ options: { ...this.options, ...change }, job: null, refusal: null });
    this.check();
  }

  /** Makes the preview once `turn` has come. One that was under way is dropped. */
  async check(turn) {
    this.stopChecking();
    const { signal } = (this.#reading = new AbortController());
    this.update({ checking: "running", error: null });
    await turn;
    try {
      const found = await this.#preview(signal);
      if (signal.aborted) return;
      const holdsComments = found.preview.length > 0 && found.preview.every((row) => row.comment_of);
      this.update({ checking: null, found, error: null, layout: found, holdsComments });
    } catch (error) {
      const isLost = await isFaultOf(this.file, error);
      if (signal.aborted) return;
      const { format, sheet_names } = this.layout;
      const layout = { ...NO_LAYOUT, format, sheet_names, ...error.causes?.[0]?.values };
      this.update({ checking: null, found: null, error, layout, isLost });
    }
  }

  stopChecking() {
    this.#reading?.abort();
  }

  /** A corpus that exists gets a dry run, which also tells the rows that it has already. */
  async #preview(signal) {
    const { corpus, draft } = this.batch;
    const fields = this.#fields();
    if (!corpus) return upload("imports/preview", { ...fields, timezone: draft.timezone }, signal);
    const imports = path`corpora/${corpus.name}/imports`;
    const started = await upload(imports, { ...fields, dry_run: true }, signal);
    const show = ({ job, error }) => this.update({ checking: job.status, error });
    const job = await untilEnded(path`imports/${started.id}`, started, show, signal);
    // It is outdated, and would hold up the next.
    if (isUnfinished(job)) await send("POST", path`imports/${job.id}/cancel`);
    if (job.status !== "succeeded") throw job.error ?? new Error("The dry run was cancelled.");
    return job.result;
  }

  async importInto(corpus) {
    this.update({ step: "uploading", job: null, refusal: null });
    try {
      const started = await upload(path`corpora/${corpus.name}/imports`, this.#fields());
      const show = (news) => this.update({ step: "importing", job: news.job, news });
      this.update({ job: await untilEnded(path`imports/${started.id}`, started, show), step: null });
    } catch (refusal) {
      this.update({ isLost: await isFaultOf(this.file, refusal), step: null, job: null, refusal });
    }
  }

  #fields() {
    return { ...this.options, columns: JSON.stringify(this.options.columns), file: this.file };
  }
}
