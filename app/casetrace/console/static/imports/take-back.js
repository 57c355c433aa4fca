// Taking an import back, which is a purge of the documents that it added.

import { getAll, send } from "../core/api.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { JobProgress } from "../ui/job-progress.js";

/** A resource of all the corpus's purges, newest first. */
export function usePurges(corpus) {
  const address = path`corpora/${corpus.name}/purges`;
  return useLoaded(address, () => getAll(address));
}

const purgesOf = (job, purges) => purges.filter((purge) => purge.import_id === job.id);
export const isTakenBack = (job, purges) =>
  purgesOf(job, purges).some((purge) => purge.status === "succeeded");

function Confirmation({ job, count, onClose }) {
  async function takeBack() {
    await send("DELETE", path`imports/${job.id}/documents`);
    refresh();
  }
  const { updated } = job.result;
  return html`<${Dialog} title=${t("Take back {file}?", { file: job.file_name })} danger
    action=${t("Delete {n} document|Delete {n} documents", { n: count })}
    onSubmit=${takeBack} onClose=${onClose}>
    <p>
      ${t("The document that this import added is deleted for good, even if it was edited since.|The {n} documents that this import added are deleted for good, even if they were edited since.", { n: count })}
    </p>
    ${updated > 0 &&
    html`<p>
      ${t("The one that it updated stays, with its new content.|The {n} that it updated stay, with their new content.", { n: updated })}
    </p>`}
  <//>`;
}

/** The button, the purge's progress, or the fact that it is done. For a row that wraps. */
export function TakeBack({ job, purges }) {
  const [isAsking, setAsking] = useState(false);
  const own = purgesOf(job, purges);
  const [latest] = own;
  const n = own.reduce((sum, purge) => sum + purge.result.deleted, 0);
  if (latest && isUnfinished(latest)) {
    return html`<${JobProgress} key=${latest.id} title=${t("Taking it back")}
      path=${path`purges/${latest.id}`} job=${latest} onEnd=${refresh} />`;
  }
  if (isTakenBack(job, purges)) {
    return html`<span class="tag">${t("Taken back: {n} deleted", { n })}</span>`;
  }
  return html`
    ${latest && html`<span class="tag">${t("Taking back stopped: {n} deleted", { n })}</span>`}
    ${job.result.created > 0 &&
    html`<${Writable}>
      <button class="small" onClick=${() => setAsking(true)}>
        <${Icon} name="undo" />${t("Take back")}
      </button>
    <//>`}
    <${Problem} error=${latest?.error} />
    ${isAsking &&
    html`<${Confirmation} job=${job} count=${job.result.created - n}
      onClose=${() => setAsking(false)} />`}
  `;
}
