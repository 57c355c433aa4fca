// How far a case has got.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";

export const STAGES = {
  incident: t("First report"),
  notice: t("Official notice"),
  investigation: t("Investigation"),
  findings: t("Findings"),
  detention: t("Detention"),
  arrest: t("Arrest"),
  indictment: t("Indictment"),
  trial: t("Trial"),
  verdict: t("Verdict"),
  appeal_trial: t("Appeal hearing"),
  appeal_verdict: t("Appeal ruling"),
  execution: t("Execution"),
  development: t("Development"),
};

export function Stage({ stage }) {
  return stage && html`<span class="tag stage" data-stage=${stage}>${STAGES[stage] ?? stage}</span>`;
}
