// A corpus's runs, and some of them side by side.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { setQuery, useTitle } from "../core/router.js";
import { colorAt } from "../ui/chart.js";
import { Panel } from "../ui/controls.js";
import { Empty, Loaded, More } from "../ui/states.js";
import { Losses, StageTimes } from "./charts.js";
import { Parameters, Results } from "./comparison.js";
import { StartRunButton } from "./run-dialog.js";
import { RunTable } from "./run-table.js";

const COMPARED_AT_FIRST = 3;
const NONE = "none";

function comparedRuns(runs, query) {
  const finished = runs.filter((run) => run.status === "succeeded");
  const activeFirst = [...finished].sort((a, b) => b.active - a.active);
  const ids = query.compare?.split(",") ?? activeFirst.slice(0, COMPARED_AT_FIRST).map((r) => r.id);
  return ids
    .flatMap((id) => finished.filter((run) => run.id === id))
    .map((run, at) => ({ ...run, color: colorAt(at) }));
}

function Runs({ corpus, runs, query }) {
  const compared = comparedRuns(runs.data.items, query);
  function toggle({ id }) {
    const ids = new Set(compared.map((run) => run.id));
    if (!ids.delete(id)) ids.add(id);
    setQuery({ compare: [...ids].join(",") || NONE });
  }
  return html`
    <${Panel} title=${t("Runs")} aside=${html`<${StartRunButton} corpus=${corpus} />`}>
      <${RunTable} corpus=${corpus} runs=${runs.data.items} compared=${compared} onToggle=${toggle} />
      <${More} pages=${runs} />
    <//>
    ${compared.length > 0 &&
    html`
      <${Results} runs=${compared} />
      <${StageTimes} runs=${compared} />
      <${Losses} runs=${compared} />
      <${Parameters} runs=${compared} />
    `}
  `;
}

export function RunsScreen({ corpus, runs, query }) {
  useTitle(t("Runs"), corpus.name);
  return html`<div class="stack">
    <h1 class="unseen">${t("Runs")}</h1>
    <${Loaded} resource=${runs}>
      ${({ items }) =>
        items.length
          ? html`<${Runs} corpus=${corpus} runs=${runs} query=${query} />`
          : html`<div class="panel">
              <${Empty} icon="play" title=${t("No runs yet")}
                hint=${corpus.document_count
                  ? t("Next, a run sorts the documents into cases.")
                  : t("This corpus has no documents yet")}>
                <${StartRunButton} corpus=${corpus} />
              <//>
            </div>`}
    <//>
  </div>`;
}
