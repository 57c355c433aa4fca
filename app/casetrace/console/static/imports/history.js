import { minute } from "../core/format.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh, usePages } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Panel } from "../ui/controls.js";
import { JobProgress, Status } from "../ui/job-progress.js";
import { Loaded, More } from "../ui/states.js";
import { Counts } from "./result.js";

function PastImport({ job, zone }) {
  if (isUnfinished(job)) {
    return html`<${JobProgress} title=${job.file_name} path=${path`imports/${job.id}`} job=${job}
      onEnd=${refresh} />`;
  }
  return html`<div class="row wrap">
    <div class="grow">
      <strong>${job.file_name}</strong>
      <p class="muted">${job.error?.detail ?? minute(job.created_at, zone)}</p>
    </div>
    <${Counts} result=${job.result} /><${Status} status=${job.status} />
  </div>`;
}

export function ImportHistory({ corpus }) {
  const imports = usePages(path`corpora/${corpus.name}/imports`);
  return html`<${Loaded} resource=${imports} rows=${1}>
    ${({ items, next_cursor: more }) => {
      const real = items.filter((job) => !job.dry_run);
      if (!real.length && !more) return null;
      return html`<${Panel} title=${t("Earlier imports")}>
        <ul class="lines">
          ${real.map(
            (job) => html`<li key=${job.id}><${PastImport} job=${job} zone=${corpus.timezone} /></li>`,
          )}
        </ul>
        <${More} pages=${imports} />
      <//>`;
    }}
  <//>`;
}
