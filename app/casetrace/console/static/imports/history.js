// The files that were imported into a corpus before.

import { eachOf } from "../core/api.js";
import { minute } from "../core/format.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { sentenceFor } from "../problems/wording.js";
import { Panel } from "../ui/controls.js";
import { JobProgress, Status } from "../ui/job-progress.js";
import { Loaded } from "../ui/states.js";
import { Counts } from "./result.js";
import { TakeBack } from "./take-back.js";

const PAGE_SIZE = 20;

/** The service lists the dry runs too, and they can fill whole pages. */
async function realImports(address, wanted) {
  const jobs = [];
  for await (const job of eachOf(address)) {
    if (job.dry_run) continue;
    if (jobs.length === wanted) return { jobs, hasMore: true };
    jobs.push(job);
  }
  return { jobs, hasMore: false };
}

function PastImport({ job, purges, zone }) {
  if (isUnfinished(job)) {
    return html`<${JobProgress} title=${job.file_name} path=${path`imports/${job.id}`} job=${job}
      onEnd=${refresh} />`;
  }
  return html`<div class="row wrap file-state">
    <div class="grow">
      <strong>${job.file_name}</strong>
      <p class="muted">${minute(job.created_at, zone)}</p>
      ${job.error && html`<p class="muted">${sentenceFor(job.error)}</p>`}
    </div>
    <${Counts} result=${job.result} />
    ${job.status !== "succeeded" && html`<${Status} status=${job.status} />`}
    <${TakeBack} job=${job} purges=${purges} />
  </div>`;
}

/** `shownAbove` are the ids of imports that the screen has already. */
export function ImportHistory({ corpus, purges, shownAbove }) {
  const [pages, setPages] = useState(1);
  const address = path`corpora/${corpus.name}/imports`;
  const imports = useLoaded(`${address} ${pages}`, () => realImports(address, pages * PAGE_SIZE));
  return html`<${Loaded} resource=${imports} rows=${1}>
    ${({ jobs, hasMore }) => {
      const others = jobs.filter((job) => !shownAbove.includes(job.id));
      if (!others.length && !hasMore) return null;
      return html`<${Panel} title=${t("Earlier imports")}>
        <ul class="lines">
          ${others.map(
            (job) => html`<li key=${job.id}>
              <${PastImport} job=${job} purges=${purges} zone=${corpus.timezone} />
            </li>`,
          )}
        </ul>
        ${hasMore &&
        html`<div class="more">
          <button aria-busy=${imports.stale} onClick=${() => setPages(pages + 1)}>
            ${t("Show more")}
          </button>
        </div>`}
      <//>`;
    }}
  <//>`;
}
