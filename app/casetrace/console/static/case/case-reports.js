// A case's reports: by time with copies folded, or the least confident first.

import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { oneOf, setQuery } from "../core/router.js";
import { path } from "../core/urls.js";
import { PeriodFilter, ReportList } from "../reports/report-list.js";
import { Filter, Panel, SearchBox, Segmented } from "../ui/controls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { Empty } from "../ui/states.js";

const ORDERS = {
  oldest: [t("Oldest"), { sort: "time" }],
  newest: [t("Newest"), { sort: "time", order: "desc" }],
  review: [t("To review"), { sort: "confidence" }],
};
const NO_FILTERS = { q: null, since: null, until: null, source: null };

/** Filters the list from elsewhere on the page, and brings it into view. */
export function showReports(filters) {
  setQuery({ ...NO_FILTERS, ...filters });
  document.querySelector(".case-reports").scrollIntoView({ behavior: "smooth" });
}

export function CaseReports({ corpus, case: { id, size }, query }) {
  const { q, since, until, source } = query;
  const order = oneOf(query.order, Object.keys(ORDERS));
  const address = path`cases/${id}/documents`;
  const filters = { query: q, since, until, source, kind: "report" };
  const reports = usePages(address, { ...ORDERS[order][1], ...filters, collapse: true, limit: 20 });
  const mayWrite = useMayWrite();
  const isFiltered = Boolean(q || since || until || source);
  const exporting = html`<${ExportMenu} path=${path`corpora/${corpus.name}/export`}
    query=${{ case_id: id, ...(isFiltered && filters) }}
    note=${isFiltered ? t("Only the reports that match") : t("All its reports and comments")} />`;
  return html`<${Panel} title=${t("Reports")} aside=${exporting} kind="case-reports">
    <div class="toolbar">
      <${SearchBox} label=${t("Search within this case")} value=${q}
        onSearch=${(words) => setQuery({ q: words })} />
      <${Segmented} label=${t("Order")} value=${order} onChange=${(value) => setQuery({ order: value })}
        options=${Object.entries(ORDERS).map(([value, [label]]) => [value, label])} />
      <${PeriodFilter} corpus=${corpus} query=${query} />
      ${source && html`<${Filter} label=${source} onRemove=${() => setQuery({ source: null })} />`}
    </div>
    ${order === "review" &&
    mayWrite &&
    html`<p class="muted">
      ${t("The least confident come first. Confirm those that belong, and move the others.")}
    </p>`}
    <${ReportList} corpus=${corpus} caseId=${id} caseSize=${size} reports=${reports} address=${address}
      filters=${filters} explained=${query.why} reviewing=${order === "review"}
      empty=${html`<${Empty} title=${t("No report matches")}>
        <button onClick=${() => setQuery(NO_FILTERS)}>${t("Remove the filters")}</button>
      <//>`} />
  <//>`;
}
