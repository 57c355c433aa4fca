// One file's way in: a dry run, again after each change of options, and then the import.

import { upload } from "../core/api.js";
import { bytes } from "../core/format.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html, useEffect, useState } from "../core/preact.js";
import { refresh, useAction } from "../core/resources.js";
import { corpusLink, path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { StartRunButton } from "../runs/run-dialog.js";
import { Icon } from "../ui/icon.js";
import { JobProgress } from "../ui/job-progress.js";
import { Empty, Notice } from "../ui/states.js";
import { ReadOptions } from "./options.js";
import { Counts, Preview, Warnings } from "./result.js";

const STEPS = [t("Check the columns"), t("Import"), t("Find cases")];

function Steps({ at }) {
  return html`<ol class="steps">
    ${STEPS.map((step, index) => html`<li aria-current=${index === at && "step"}>${step}</li>`)}
  </ol>`;
}

function Imported({ corpus, result, onClose }) {
  const hint = corpus.active_run_id
    ? t("New documents join the cases by themselves. A run sorts everything afresh.")
    : t("Next, a run sorts the documents into cases.");
  return html`<${Empty} icon="check" title=${t("The file is imported")} hint=${hint}>
    <${Counts} result=${result} />
    <${StartRunButton} corpus=${corpus} then=${corpusLink(corpus.name)} />
    <button onClick=${onClose}>${t("Import another file")}</button>
  <//>`;
}

export function FileImport({ corpus, file, onClose }) {
  const [options, setOptions] = useState({ columns: {}, encoding: "", sheet: "" });
  const [job, setJob] = useState(null);
  const [found, setFound] = useState(null); // by the last dry run that succeeded
  const [guessed, setGuessed] = useState(false);
  const sending = useAction(async (chosen, dryRun) => {
    setOptions(chosen);
    setJob(null);
    const fields = { ...chosen, columns: JSON.stringify(chosen.columns), dry_run: dryRun, file };
    const started = await upload(path`corpora/${corpus.name}/imports`, fields);
    setJob({ ...started, status: "queued" }); // one that has ended already takes the same way
  });
  const check = (chosen) => sending.run(chosen, true);
  useEffect(() => void check(options), []);

  function ended(last) {
    setJob(last);
    if (!last.dry_run) refresh();
    else if (last.status === "succeeded") setFound(last.result);
    else if (last.error?.code === "columns_not_found" && !found && !guessed) {
      // Only a dry run that succeeds lists the columns to choose from.
      setGuessed(true);
      check({ ...options, columns: { text: 1 } });
    }
  }

  const working = job !== null && isUnfinished(job);
  const busy = sending.busy || working;
  const succeeded = job?.status === "succeeded";
  const imported = succeeded && !job.dry_run;
  const usable = found ? found.rows - found.skipped : 0;
  return html`<section class="panel stack" aria-label=${file.name}>
    <header>
      <h2 class="row"><${Icon} name="file" />${file.name}<small>${bytes(file.size)}</small></h2>
      <${Steps} at=${imported ? 2 : job?.dry_run === false ? 1 : 0} />
    </header>
    ${sending.busy && html`<p class="job row" role="status"><i class="spinner" />${t("Uploading")}</p>`}
    ${working &&
    html`<${JobProgress} key=${job.id} path=${path`imports/${job.id}`} job=${job} onEnd=${ended}
      title=${job.dry_run ? t("Checking the file") : t("Importing")} />`}
    <${Problem} error=${sending.error ?? job?.error} retry=${() => check(options)} />
    ${job?.status === "cancelled" &&
    html`<${Notice}>
      ${job.dry_run ? t("Cancelled") : t("Cancelled. The rows that were stored stay.")}${" "}
      <button class="link" onClick=${() => check(options)}>${t("Try again")}</button>
    <//>`}
    ${imported
      ? html`<${Imported} corpus=${corpus} result=${job.result} onClose=${onClose} />`
      : html`
          ${guessed && options.columns.text === 1 &&
          html`<${Notice} kind="warning">${t("No column is clearly the text. Choose it below.")}<//>`}
          ${(found || !busy) &&
          html`<${ReadOptions} options=${options} found=${found} disabled=${busy} onChange=${check} />`}
          ${found &&
          html`<div class="stack ${succeeded ? "" : "stale"}">
            <${Warnings} result=${found} />
            <${Preview} result=${found} zone=${corpus.timezone} />
          </div>`}
          <footer class="row wrap import-actions">
            <div class="grow">${found && succeeded && html`<${Counts} result=${found} />`}</div>
            <button onClick=${onClose}>${t("Choose another file")}</button>
            ${found &&
            html`<button class="primary" disabled=${!succeeded || !usable}
              onClick=${() => sending.run(options, false)}>
              ${t("Import {n} row|Import {n} rows", { n: usable })}
            </button>`}
          </footer>
        `}
  </section>`;
}
