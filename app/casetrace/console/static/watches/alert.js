// One alert, and the findings of a digest.

import { STAGES } from "../cases/stages.js";
import { calendarDay, count, listed, minute } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { caseLink, corpusLink, reportLink } from "../core/urls.js";
import { Icon } from "../ui/icon.js";
import { Delivery } from "./delivery.js";

export const TYPES = {
  new_case: { icon: "plus", name: t("New case") },
  stage: { icon: "forward", name: t("Milestone") },
  spike: { icon: "rising", name: t("Spike") },
  report: { icon: "file", name: t("New report") },
  briefing: { icon: "calendar", name: t("Daily briefing") },
  digest: { icon: "copies", name: t("Digest") },
};
const COUNTED = {
  new_case: (n) => t("{n} new case|{n} new cases", { n }),
  stage: (n) => t("{n} milestone|{n} milestones", { n }),
  spike: (n) => t("{n} spike|{n} spikes", { n }),
  report: (n) => t("{n} new report|{n} new reports", { n }),
};

const Gone = ({ children }) => html`<span class="muted">${children}</span>`;

/** What it is about, and a line that says more. Titles are null once their text is deleted. */
function partsOf(finding, corpus) {
  const { type, title, case_id: caseId, case_name: caseName, document_id: id } = finding;
  const toCase =
    caseId && caseName && html`<a href=${caseLink(corpus.name, caseId)}>${caseName}</a>`;
  const theCase = toCase || html`<${Gone}>${t("This case has no reports any more.")}<//>`;
  const theReport = id
    ? html`<a href=${reportLink(corpus.name, id)}>${title || id}</a>`
    : html`<${Gone}>${t("This report has been deleted.")}<//>`;
  if (type === "report") return [theReport, toCase];
  if (type === "stage") return [theCase, theReport];
  if (type === "spike") {
    const values = { n: finding.count, usual: count(Number(finding.usual_count.toFixed(1))) };
    return [theCase, t("{n} reports in 24 hours, against {usual} on a usual day", values)];
  }
  if (type === "briefing") {
    const link = corpusLink(corpus.name, "today", { date: finding.date });
    const text = t("The briefing for {date}", { date: calendarDay(finding.date) });
    return [html`<a href=${link}>${text}</a>`];
  }
  if (type === "digest") {
    const kinds = Object.keys(COUNTED).filter((kind) => finding.counts[kind]);
    return [listed(kinds.map((kind) => COUNTED[kind](finding.counts[kind])))];
  }
  return [theCase, title !== caseName && title];
}

function Finding({ corpus, finding }) {
  const [subject, more] = partsOf(finding, corpus);
  const kind = STAGES[finding.stage] ?? TYPES[finding.type]?.name;
  return html`<div class="finding">
    <p class="subject"><span class="tag">${kind}</span> ${subject}</p>
    ${more && html`<p class="muted">${more}</p>`}
  </div>`;
}

function DigestItems({ corpus, digest: { items, count: total } }) {
  const n = total - items.length;
  return html`<details class="fold">
    <summary>${n > 0 ? t("Show {n} of them", { n: items.length }) : t("Show them")}</summary>
    <div class="inset stack">
      ${items.map((each) => html`<${Finding} corpus=${corpus} finding=${each} />`)}
    </div>
  </details>`;
}

export function Alert({ corpus, alert, watchName }) {
  return html`<li class="entry" data-type=${alert.type}>
    <span class="badge-icon small"><${Icon} name=${TYPES[alert.type]?.icon ?? "bell"} /></span>
    <div class="grow stack tight">
      <${Finding} corpus=${corpus} finding=${alert} />
      ${alert.items && html`<${DigestItems} corpus=${corpus} digest=${alert} />`}
      <p class="entry-facts">
        <small>${minute(alert.at, corpus.timezone)} · ${watchName}</small>
        <${Delivery} delivery=${alert.delivery} zone=${corpus.timezone} />
      </p>
    </div>
  </li>`;
}
