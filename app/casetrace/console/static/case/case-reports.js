// A case's reports: by time with copies folded, or the least confident first.

import { day, minute } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { oneOf, setQuery } from "../core/router.js";
import { path } from "../core/urls.js";
import { ReportList } from "../reports/report-list.js";
import { Panel, Segmented } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Empty } from "../ui/states.js";

const ORDERS = {
  oldest: [t("Oldest"), { sort: "time" }],
  newest: [t("Newest"), { sort: "time", order: "desc" }],
  review: [t("To review"), { sort: "confidence" }],
};

function Filter({ label, removal }) {
  return html`<button class="filter" title=${t("Remove this filter")}
    onClick=${() => setQuery(removal)}>${label}<${Icon} name="close" /></button>`;
}

function intervalName(since, until, zone) {
  const hours = (Date.parse(until) - Date.parse(since)) / 3_600_000;
  return Number.isNaN(hours) ? since : (hours > 2 ? day : minute)(since, zone);
}

export function CaseReports({ corpus, case: { id }, query }) {
  const { since, until, source } = query;
  const order = oneOf(query.order, Object.keys(ORDERS));
  const filters = { since, until, source, kind: "report" };
  const asked = { ...ORDERS[order][1], ...filters, collapse: true, limit: 20 };
  const reports = usePages(path`cases/${id}/documents`, asked);
  const controls = html`<div class="row wrap">
    ${since &&
    html`<${Filter} label=${intervalName(since, until, corpus.timezone)}
      removal=${{ since: null, until: null }} />`}
    ${source && html`<${Filter} label=${source} removal=${{ source: null }} />`}
    <${Segmented} label=${t("Order")} value=${order} onChange=${(value) => setQuery({ order: value })}
      options=${Object.entries(ORDERS).map(([value, [label]]) => [value, label])} />
  </div>`;
  return html`<${Panel} title=${t("Reports")} aside=${controls}>
    ${order === "review" &&
    html`<p class="muted">
      ${t("The least confident come first. Confirm those that belong, and move the others.")}
    </p>`}
    <${ReportList} corpus=${corpus} caseId=${id} reports=${reports} filters=${filters}
      explained=${query.why} reviewing=${order === "review"}
      empty=${html`<${Empty} title=${t("No report matches")} />`} />
  <//>`;
}
