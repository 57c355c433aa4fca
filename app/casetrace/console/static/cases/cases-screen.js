// A corpus's cases, as a list beside a map.

import { elementName } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useMemo } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { oneOf, setQuery, useTitle } from "../core/router.js";
import { createStore } from "../core/store.js";
import { path } from "../core/urls.js";
import { colorAt } from "../ui/chart.js";
import { Filter, SearchBox, Segmented } from "../ui/controls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { IconButton } from "../ui/icon.js";
import { Empty } from "../ui/states.js";
import { CaseRow } from "./case-row.js";
import { FacetMenus, useFacets } from "./facets.js";
import { CaseMap } from "./map.js";
import { NoCasesYet } from "./no-cases-yet.js";
import { Rising, WINDOWS } from "./rising.js";
import { Found, useCaseSearch } from "./search.js";
import { SPARKLINE } from "./sparkline.js";

const SORTS = { size: t("Largest"), heat: t("Hottest"), growth: t("Rising"), latest: t("Latest") };
const VIEWS = { list: t("List"), map: t("Map") };
const NO_FILTERS = { q: null, element: null, region: null, stage: null, tag: null, muted: null };

function NoMatch({ isFiltered }) {
  if (!isFiltered) {
    return html`<${Empty} icon="search" title=${t("The active run found no cases")}
      hint=${t("No documents tell of the same incident. Add more, or try a broader run.")} />`;
  }
  return html`<${Empty} icon="search" title=${t("No case matches")}
    hint=${t("Try fewer words, or a name or a place. English words must be whole.")}>
    <button onClick=${() => setQuery(NO_FILTERS)}>${t("Show all cases")}</button>
  <//>`;
}

function Cases({ corpus, facets, query }) {
  const { q, element, region, stage, tag } = query;
  const muted = query.muted === "true" || null;
  const sort = oneOf(query.sort, Object.keys(SORTS));
  const window = oneOf(query.window, Object.keys(WINDOWS));
  const view = oneOf(query.view, Object.keys(VIEWS));
  const filters = { query: q, element, region, stage, tag, muted };
  const isFiltered = Object.values(filters).some(Boolean);
  const address = path`corpora/${corpus.name}/cases`;
  const search = useCaseSearch(corpus, { ...filters, sort, window, ...SPARKLINE, limit: 40 });
  const fastest = useResource(address, { sort: "growth", window, muted: false, limit: 3 });
  const rising = fastest.data?.items.filter((each) => each.growth > 0);
  // In a busy week nearly every case grows, so only those that keep up with the fastest stand out.
  const isRising = ({ growth }) => growth > 0 && growth >= rising?.at(-1)?.growth;
  // After the list, which would otherwise share the service's time with it.
  const isListed = search.about.data || search.about.error;
  const map = useResource(isListed ? path`corpora/${corpus.name}/map` : null);
  const colors = useMemo(
    () => new Map(map.data?.cases.map((each, rank) => [each.id, colorAt(rank)])),
    [map.data],
  );
  const pointedAt = useMemo(() => createStore(null), []);
  const matching = isFiltered ? search.cases.map((each) => each.id) : null;
  const matches = useMemo(() => matching && new Set(matching), [matching?.join()]);
  const row = (each, words) => html`<${CaseRow} key=${each.id} corpus=${corpus} case=${each} q=${words}
    color=${colors.get(each.id)} rising=${isRising(each)} onPoint=${pointedAt.set} />`;
  return html`
    <${Rising} corpus=${corpus} rising=${rising} window=${window} />
    <div class="toolbar">
      <${SearchBox} label=${t("Search cases, people and places")} value=${q}
        onSearch=${(words) => setQuery({ q: words })} />
      <${FacetMenus} facets=${facets} query=${query} />
      ${element &&
      html`<${Filter} label=${elementName({ text: element })} onRemove=${() => setQuery({ element: null })} />`}
      ${muted
        ? html`<${Filter} label=${t("Muted")} onRemove=${() => setQuery({ muted: null })} />`
        : facets?.muted_count > 0 &&
          html`<${IconButton} icon="bellOff" onClick=${() => setQuery({ muted: true })}
            label=${t("{n} muted case|{n} muted cases", { n: facets.muted_count })} />`}
      <${Segmented} label=${t("Order")} options=${Object.entries(SORTS)} value=${sort}
        onChange=${(value) => setQuery({ sort: value })} />
      <span class="spacer" />
      <${Segmented} kind="narrow-only" label=${t("View")} options=${Object.entries(VIEWS)}
        value=${view} onChange=${(value) => setQuery({ view: value })} />
      ${isFiltered
        ? html`<${ExportMenu} path=${`${address}/export`} query=${filters}
            note=${t("The documents of the cases that match")} />`
        : html`<${ExportMenu} path=${path`corpora/${corpus.name}/export`}
            note=${t("Every document, with its case")} />`}
    </div>
    <div class="cases showing-${view}">
      <section class="card case-list" aria-label=${t("Cases")}>
        <${Found} search=${search} empty=${html`<${NoMatch} isFiltered=${isFiltered} />`}>
          ${(cases, mention) => html`<ol>${cases.map((each) => row(each, mention && q))}</ol>`}
        <//>
      </section>
      <${CaseMap} corpus=${corpus} map=${map} colors=${colors} matches=${matches}
        pointedAt=${pointedAt} />
    </div>
  `;
}

export function CasesScreen({ corpus, runs, query }) {
  useTitle(t("Cases"), corpus.name);
  const facets = useFacets(corpus);
  return html`<div class="stack">
    <h1 class="unseen">${t("Cases")}</h1>
    ${!corpus.active_run_id && html`<${NoCasesYet} corpus=${corpus} runs=${runs} facets=${facets} />`}
    ${(corpus.active_run_id || facets?.case_count > 0) &&
    html`<${Cases} corpus=${corpus} facets=${facets} query=${query} />`}
  </div>`;
}
