// All of a corpus's documents, and the way to the reports that are in no case.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { oneOf, setQuery, useTitle } from "../core/router.js";
import { path } from "../core/urls.js";
import { NoDocuments } from "../corpora/corpus-frame.js";
import { Filter, SearchBox, Segmented } from "../ui/controls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { Empty } from "../ui/states.js";
import { PeriodFilter, ReportList } from "./report-list.js";

// Comments are neither left alone nor pinned: they follow their parents.
const VIEWS = {
  "": [t("All"), {}],
  none: [t("Left alone"), { has_case: false, kind: "report" }],
  pinned: [t("Pinned"), { pinned_by: "move" }],
  comments: [t("Comments"), { kind: "comment" }],
};
const NO_FILTERS = { q: null, id: null, case: null, assignment: null, since: null, until: null };

function Nothing({ corpus }) {
  if (!corpus.document_count) return html`<${NoDocuments} corpus=${corpus} />`;
  return html`<${Empty} icon="search" title=${t("No report matches")}>
    <button onClick=${() => setQuery(NO_FILTERS)}>${t("Remove the filters")}</button>
  <//>`;
}

export function ReportsScreen({ corpus, query }) {
  useTitle(t("Reports"), corpus.name);
  const { q, id, case: caseId, since, until } = query;
  const view = oneOf(query.assignment, Object.keys(VIEWS));
  const address = path`corpora/${corpus.name}/documents`;
  const filters = { query: q, id, case_id: caseId, since, until, ...VIEWS[view][1] };
  const reports = usePages(address, { ...filters, limit: 20 });
  const isFiltered = Boolean(q || id || caseId || since || until || view);
  return html`<div class="stack">
    <h1 class="unseen">${t("Reports")}</h1>
    <div class="toolbar">
      <${SearchBox} label=${t("Search titles and texts")} value=${q}
        onSearch=${(words) => setQuery({ q: words, id: null })} />
      <${Segmented} label=${t("View")} value=${view}
        options=${Object.entries(VIEWS).map(([value, [label]]) => [value, label])}
        onChange=${(value) => setQuery({ assignment: value, id: null })} />
      <${PeriodFilter} corpus=${corpus} query=${query} />
      ${id && html`<${Filter} label=${t("One report")} onRemove=${() => setQuery({ id: null })} />`}
      ${caseId && html`<${Filter} label=${t("One case")} onRemove=${() => setQuery({ case: null })} />`}
      <span class="spacer" />
      <${ExportMenu} path=${path`corpora/${corpus.name}/export`} query=${filters}
        note=${isFiltered ? t("Only the reports that match") : t("Every document, with its case")} />
    </div>
    <section class="panel" aria-label=${t("Reports")}>
      <${ReportList} corpus=${corpus} reports=${reports} address=${address} filters=${filters}
        explained=${query.why} unabridged=${Boolean(id)} empty=${html`<${Nothing} corpus=${corpus} />`} />
    </section>
  </div>`;
}
