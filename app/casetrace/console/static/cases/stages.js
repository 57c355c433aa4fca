// How far a case has got, in the words that a downloaded briefing has too.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";

export const STAGES = {
  incident: t("First reports"),
  notice: t("Official statement"),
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

/** What stands beside a case's name in a list. */
export function Marks({ case: { stage, tags, muted, rule } }) {
  return html`
    <${Stage} stage=${stage} />
    ${rule && html`<span class="tag">${t("Known case")}</span>`}
    ${muted && html`<span class="tag">${t("Muted")}</span>`}
    ${tags.map((tag) => html`<span class="tag label">${tag}</span>`)}
  `;
}
