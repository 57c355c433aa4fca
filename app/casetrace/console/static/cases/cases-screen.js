// A corpus's cases, as a list beside a map.

import { elementName } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useMemo } from "../core/preact.js";
import { usePages, useResource } from "../core/resources.js";
import { oneOf, setQuery, useTitle } from "../core/router.js";
import { createStore } from "../core/store.js";
import { path } from "../core/urls.js";
import { colorAt } from "../ui/chart.js";
import { SearchBox, Segmented } from "../ui/controls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded, More } from "../ui/states.js";
import { CaseRow } from "./case-row.js";
import { CaseMap } from "./map.js";
import { NoCasesYet } from "./no-cases-yet.js";
import { Rising, WINDOWS } from "./rising.js";
import { SPARKLINE_PARTS } from "./sparkline.js";

const SORTS = { size: t("Largest"), growth: t("Rising"), latest: t("Latest") };
const VIEWS = { list: t("List"), map: t("Map") };

function NoMatch({ filtered }) {
  if (!filtered) {
    return html`<${Empty} icon="search" title=${t("The active run found no cases")}
      hint=${t("No documents tell of the same incident. Add more, or try a broader run.")} />`;
  }
  return html`<${Empty} icon="search" title=${t("No case matches")}
    hint=${t("Try fewer words, or a name or a place.")}>
    <button onClick=${() => setQuery({ q: null, element: null })}>${t("Show all cases")}</button>
  <//>`;
}

function Cases({ corpus, query }) {
  const { q, element } = query;
  const sort = oneOf(query.sort, Object.keys(SORTS));
  const window = oneOf(query.window, Object.keys(WINDOWS));
  const view = oneOf(query.view, Object.keys(VIEWS));
  const asked = { q, element, sort, window, sparkline: SPARKLINE_PARTS, limit: 40 };
  const cases = usePages(path`corpora/${corpus.name}/cases`, asked);
  const fastest = useResource(path`corpora/${corpus.name}/cases`, { sort: "growth", window, limit: 3 });
  const rising = fastest.data?.items.filter((each) => each.growth > 0);
  // In a busy week nearly every case grows, so only those that keep up with the fastest stand out.
  const isRising = ({ growth }) => growth > 0 && growth >= rising?.at(-1)?.growth;
  // After the list, which would otherwise share the service's time with it.
  const map = useResource(cases.data || cases.error ? path`corpora/${corpus.name}/map` : null);
  const colors = useMemo(
    () => new Map(map.data?.cases.map((each, rank) => [each.id, colorAt(rank)])),
    [map.data],
  );
  const pointedAt = useMemo(() => createStore(null), []);
  const filtered = Boolean(q || element);
  const matches = useMemo(
    () => (filtered && cases.data ? new Set(cases.data.items.map((each) => each.id)) : null),
    [filtered && cases.data],
  );
  return html`
    <${Rising} corpus=${corpus} rising=${rising} window=${window} />
    <div class="toolbar">
      <${SearchBox} label=${t("Search cases, people and places")} value=${q}
        onSearch=${(words) => setQuery({ q: words })} />
      ${element &&
      html`<button class="filter" title=${t("Remove this filter")}
        onClick=${() => setQuery({ element: null })}>
        ${elementName({ text: element })}<${Icon} name="close" />
      </button>`}
      <${Segmented} label=${t("Order")} options=${Object.entries(SORTS)} value=${sort}
        onChange=${(value) => setQuery({ sort: value })} />
      <span class="spacer" />
      <${Segmented} kind="narrow-only" label=${t("View")} options=${Object.entries(VIEWS)}
        value=${view} onChange=${(value) => setQuery({ view: value })} />
      <${ExportMenu} path=${path`corpora/${corpus.name}/export`} />
    </div>
    <div class="cases showing-${view}">
      <section class="card case-list ${cases.stale ? "stale" : ""}" aria-label=${t("Cases")}>
        <${Loaded} resource=${cases} rows=${7}>
          ${({ items }) =>
            items.length
              ? html`<ol>
                  ${items.map(
                    (each) => html`<${CaseRow} key=${each.id} corpus=${corpus} case=${each}
                      color=${colors.get(each.id)} rising=${isRising(each)} onPoint=${pointedAt.set} />`,
                  )}
                </ol>`
              : html`<${NoMatch} filtered=${filtered} />`}
        <//>
        <${More} pages=${cases} />
      </section>
      <${CaseMap} corpus=${corpus} map=${map} colors=${colors} matches=${matches}
        pointedAt=${pointedAt} />
    </div>
  `;
}

export function CasesScreen({ corpus, runs, query }) {
  useTitle(t("Cases"), corpus.name);
  return html`<div class="stack">
    <h1 class="unseen">${t("Cases")}</h1>
    ${corpus.active_run_id
      ? html`<${Cases} corpus=${corpus} query=${query} />`
      : html`<${NoCasesYet} corpus=${corpus} runs=${runs} />`}
  </div>`;
}
