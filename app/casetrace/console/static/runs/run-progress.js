// A run that is under way, and what it did to the cases when it ends.

import { joined } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { corpusLink, path } from "../core/urls.js";
import { JobProgress } from "../ui/job-progress.js";
import { announce, announceError } from "../ui/toast.js";
import { dateRange, runName } from "./names.js";

function outcome(run, corpus) {
  const dates = dateRange(run, corpus.timezone);
  const n = run.n_clusters;
  const found = t("The run found {n} cluster.|The run found {n} clusters.", { n });
  if (!run.active) return [found, t("The live cases are unchanged.")];
  return [
    found,
    t("The cases now follow it."),
    dates && t("It sorted only the reports of its dates ({dates}).", { dates }),
  ];
}

function announceEnd(run, corpus) {
  refresh();
  if (run.status === "failed") return announceError(run.error, t("The run failed"));
  if (run.status === "cancelled") return announce(t("The run was cancelled"));
  const compare = [corpus.active_run_id, run.id].filter(Boolean).join();
  const href = corpusLink(run.corpus, "runs", { compare });
  const link = !run.active && { href, label: t("Compare") };
  return announce(joined(outcome(run, corpus).filter(Boolean)), { link });
}

export function RunProgress({ corpus, run }) {
  const title = t("Run: {name}", { name: runName(run, corpus.timezone) });
  return html`<${JobProgress} title=${title} job=${run} path=${path`runs/${run.id}`}
    onEnd=${(ended) => announceEnd(ended, corpus)} />`;
}
