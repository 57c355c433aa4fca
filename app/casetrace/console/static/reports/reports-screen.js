// All of a corpus's reports, and the way to those that are in no case.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { oneOf, setQuery, useTitle } from "../core/router.js";
import { path } from "../core/urls.js";
import { SearchBox, Segmented } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Empty } from "../ui/states.js";
import { ReportList } from "./report-list.js";

const ASSIGNMENTS = { "": t("All"), none: t("Left alone"), pinned: t("Pinned") };

export function ReportsScreen({ corpus, query }) {
  useTitle(t("Reports"), corpus.name);
  const { q, id } = query;
  const assignment = oneOf(query.assignment, Object.keys(ASSIGNMENTS));
  // Comments are neither left alone nor pinned: they follow their parents.
  const asked = { q, id, assignment, kind: assignment && "report", limit: 20 };
  const reports = usePages(path`corpora/${corpus.name}/documents`, asked);
  const nothing = corpus.document_count
    ? t("No report matches")
    : t("This corpus has no documents yet");
  return html`<div class="stack">
    <h1 class="unseen">${t("Reports")}</h1>
    <div class="toolbar">
      <${SearchBox} label=${t("Search titles and texts")} value=${q}
        onSearch=${(phrase) => setQuery({ q: phrase, id: null })} />
      <${Segmented} label=${t("View")} options=${Object.entries(ASSIGNMENTS)} value=${assignment}
        onChange=${(value) => setQuery({ assignment: value, id: null })} />
      ${id &&
      html`<button class="filter" onClick=${() => setQuery({ id: null })}>
        ${t("One report")}<${Icon} name="close" />
      </button>`}
    </div>
    <section class="panel" aria-label=${t("Reports")}>
      <${ReportList} corpus=${corpus} reports=${reports} explained=${query.why}
        empty=${html`<${Empty} icon="search" title=${nothing} />`} />
    </section>
  </div>`;
}
