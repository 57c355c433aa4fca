import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { corpusLink, path } from "../core/urls.js";
import { JobProgress } from "../ui/job-progress.js";
import { announce, announceError } from "../ui/toast.js";
import { runName } from "./names.js";

function ended(run) {
  refresh();
  if (run.status === "failed") return announceError(run.error, t("The run failed"));
  if (run.status === "cancelled") return announce(t("The run was cancelled"));
  const link = !run.active && { href: corpusLink(run.corpus, "runs"), label: t("Compare") };
  const message = t("The run found {n} cluster|The run found {n} clusters", { n: run.n_clusters });
  return announce(message, { link });
}

export function RunProgress({ run }) {
  return html`<${JobProgress} title=${t("Run: {name}", { name: runName(run) })} job=${run}
    path=${path`runs/${run.id}`} onEnd=${ended} />`;
}
