import { send } from "../core/api.js";
import { percent } from "../core/format.js";
import { stageName, useJob } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { Problem } from "../problems/problem.js";
import { Writable } from "./controls.js";
import { Icon } from "./icon.js";

export const STATUSES = {
  queued: t("Queued"),
  running: t("Running"),
  succeeded: t("Finished"),
  failed: t("Failed"),
  cancelled: t("Cancelled"),
};

export const Status = ({ status }) => html`<span class="tag ${status}">${STATUSES[status]}</span>`;

/** Follows the job at `path`, and calls `onEnd` with it however it ends. */
export function JobProgress({ title, path, job, onEnd }) {
  return html`<${JobCard} title=${title} path=${path} news=${useJob(path, job, onEnd)} />`;
}

export function JobCard({ title, path, news: { job, stages, error } }) {
  const cancelling = useAction(() => send("POST", `${path}/cancel`));
  const passed = stages.slice(0, -1).filter((stage) => stage !== "queued");
  return html`<section class="job" aria-label=${title}>
    <div class="row">
      <strong class="grow">${title}</strong>
      <span class="muted number">${percent(job.progress.fraction)}</span>
      <${Writable}>
        <button class="small" aria-busy=${cancelling.busy} onClick=${cancelling.run}>
          ${t("Cancel")}
        </button>
      <//>
    </div>
    <progress aria-label=${title} value=${job.progress.fraction} />
    <ol class="stages">
      ${passed.map((stage) => html`<li><${Icon} name="check" />${stageName(stage)}</li>`)}
      <li class="current" aria-live="polite"><i class="spinner" />${stageName(stages.at(-1))}</li>
    </ol>
    <${Problem} error=${cancelling.error ?? error} />
  </section>`;
}
