// A corpus's runs, and some of them side by side.

import { get } from "../core/api.js";
import { isUnfinished } from "../core/jobs.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { setQuery, useTitle } from "../core/router.js";
import { path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { colorAt } from "../ui/chart.js";
import { Panel } from "../ui/controls.js";
import { Empty, Loaded, More, Notice } from "../ui/states.js";
import { Losses, StageTimes } from "./charts.js";
import { Parameters, Results } from "./comparison.js";
import { runName, shortId } from "./names.js";
import { StartRunButton } from "./run-dialog.js";
import { RunTable } from "./run-table.js";

const COMPARED_AT_FIRST = 3;
const NONE = "none";

const unique = (ids) => [...new Set(ids.filter((id) => id && id !== NONE))];
const hasResults = (run) => run?.status === "succeeded";

/** The runs of these ids that the corpus has. A key may be refused those of another corpus. */
async function readRuns(corpus, ids) {
  const read = (id) =>
    get(path`runs/${id}`).catch((error) =>
      [403, 404].includes(error.status) ? null : Promise.reject(error),
    );
  return (await Promise.all(ids.map(read))).filter((run) => run?.corpus === corpus.name);
}

/** The listed runs, and after them those of `ids` that are further down the list. */
function useRunsWith(corpus, listed, ids) {
  const unlisted = (id) => !listed.some((run) => run.id === id);
  const wanted = unique(ids).filter(unlisted);
  const older = useLoaded(wanted.join(), () => readRuns(corpus, wanted));
  const all = [...listed, ...(older.data ?? []).filter(({ id }) => wanted.includes(id))];
  return {
    runs: all.map((run) => ({ ...run, name: runName(run, corpus.timezone) })),
    isComplete: !wanted.length || !(older.stale || older.error),
    older,
  };
}

function NotCompared({ id, run, onRemove }) {
  const values = { id: shortId({ id }) };
  const reason = !run
    ? t("The run {id} has been deleted, or is not of this corpus.", values)
    : isUnfinished(run)
      ? t("The run {id} joins the comparison when it has finished.", values)
      : t("The run {id} did not finish, so it has nothing to compare.", values);
  return html`<${Notice} kind="warning" role="status">
    <div class="row wrap">
      <p class="grow">${reason}</p>
      <button class="link" onClick=${onRemove}>${t("Leave it out")}</button>
    </div>
  <//>`;
}

function Runs({ corpus, pages, query }) {
  const listed = pages.data.items;
  const newest = listed.filter(hasResults).map((run) => run.id);
  const ids = query.compare
    ? unique(query.compare.split(","))
    : unique([corpus.active_run_id, ...newest]).slice(0, COMPARED_AT_FIRST);
  const { runs, isComplete, older } = useRunsWith(corpus, listed, [corpus.active_run_id, ...ids]);
  const runOf = (id) => runs.find((run) => run.id === id);
  const compared = ids
    .map(runOf)
    .filter(hasResults)
    .map((run, at) => ({ ...run, color: colorAt(at) }));
  const leftOut = isComplete ? ids.filter((id) => !hasResults(runOf(id))) : [];

  const compare = (some) => setQuery({ compare: some.join() || NONE });
  const leaveOut = (id) => compare(ids.filter((each) => each !== id));
  return html`
    <${Panel} title=${t("Runs")} aside=${html`<${StartRunButton} corpus=${corpus} />`}>
      <${RunTable} corpus=${corpus} runs=${runs} compared=${compared}
        onToggle=${({ id }) => (ids.includes(id) ? leaveOut(id) : compare([...ids, id]))}
        onDeleted=${({ id }) => query.compare && ids.includes(id) && leaveOut(id)} />
      <${More} pages=${pages} />
    <//>
    <${Problem} error=${older.error} retry=${older.retry} />
    ${leftOut.map(
      (id) => html`<${NotCompared} id=${id} run=${runOf(id)} onRemove=${() => leaveOut(id)} />`,
    )}
    ${compared.length > 0 &&
    html`
      <${Results} runs=${compared} />
      <${StageTimes} runs=${compared} />
      <${Losses} runs=${compared} />
      <${Parameters} runs=${compared} zone=${corpus.timezone} />
    `}
  `;
}

function NoRuns({ corpus }) {
  const next = useMayWrite()
    ? t("Next, a run sorts the documents into cases.")
    : t("A run sorts the documents into cases. Your key can read runs, but not start one.");
  return html`<div class="panel">
    <${Empty} icon="play" title=${t("No runs yet")}
      hint=${corpus.document_count ? next : t("This corpus has no documents yet")}>
      <${StartRunButton} corpus=${corpus} />
    <//>
  </div>`;
}

export function RunsScreen({ corpus, runs, query }) {
  useTitle(t("Runs"), corpus.name);
  return html`<div class="stack">
    <h1 class="unseen">${t("Runs")}</h1>
    <${Loaded} resource=${runs}>
      ${({ items }) =>
        items.length
          ? html`<${Runs} corpus=${corpus} pages=${runs} query=${query} />`
          : html`<${NoRuns} corpus=${corpus} />`}
    <//>
  </div>`;
}
