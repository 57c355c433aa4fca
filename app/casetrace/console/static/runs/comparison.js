// Runs side by side, a column each: what they found, and what they were asked.

import { get } from "../core/api.js";
import { bytes, count, MISSING, score } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Bar, Panel } from "../ui/controls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { Loaded } from "../ui/states.js";
import { DEVICES, useMethods } from "./methods.js";
import { dateRange, presetName, shortId } from "./names.js";

const COUNTS = { n_clusters: t("Clusters"), n_alone: t("Left alone"), n_labelled: t("Labelled") };
const SCORES = {
  bcubed: ["B³ F1", t("Precision and recall of each document's cluster")],
  acc: ["ACC", t("Documents in the right cluster, matched one to one")],
  nmi: ["NMI", t("Information that the clusters share with the labels")],
  ari: ["ARI", t("Agreement on pairs, corrected for chance")],
  fmi: ["FMI", t("Precision and recall of pairs")],
  jaccard: ["Jaccard", t("Overlap of the found and the true pairs")],
  silhouette: [t("Silhouette"), t("Separation; not comparable across methods")],
};
const SETTINGS = [
  [t("Preset"), (run) => presetName(run.preset)],
  [t("Granularity"), (run) => (run.requested_n_clusters ? null : run.granularity)],
  [t("Number of cases"), (run) => run.requested_n_clusters],
  [t("Dates of reports"), (run, zone) => dateRange(run, zone) ?? t("Any date")],
  [t("Seed"), (run) => run.seed],
  [t("Device"), (run) => DEVICES[run.device?.split(":")[0]] ?? run.device],
];
const LARGEST = 4;
const FIRST_PARAMETERS = 4;

function SideBySide({ runs, children }) {
  return html`<div class="table-box" tabindex="0">
    <table class="side-by-side" style=${{ "--runs": String(runs.length) }}>
      <thead>
        <tr>
          <td />
          ${runs.map(
            (run) => html`<th style=${{ "--case": run.color }}>
              <i class="dot" /><strong>${run.name}</strong> <code>${shortId(run)}</code>
            </th>`,
          )}
        </tr>
      </thead>
      <tbody>${children}</tbody>
    </table>
  </div>`;
}

function Row({ name, hint, kind, cells }) {
  return html`<tr class=${kind}>
    <th scope="row">${name}${hint && html`<small class="below wide-only">${hint}</small>`}</th>
    ${cells.map((cell) => html`<td>${cell}</td>`)}
  </tr>`;
}

function ScoreRow({ name, runs, values }) {
  const known = values.filter((value) => typeof value === "number");
  if (!known.length) return null;
  const best = known.length > 1 && name !== "silhouette" && Math.max(...known);
  const cell = (value, at) => html`<div class="score ${value === best ? "best" : ""}"
    style=${{ "--case": runs[at].color }}>
    <span>${score(value)}</span><${Bar} share=${value ?? 0} />
  </div>`;
  return html`<${Row} name=${SCORES[name][0]} hint=${SCORES[name][1]} cells=${values.map(cell)} />`;
}

async function readResults(runs) {
  const read = async ({ id }) => {
    const [metrics, clusters] = await Promise.all([
      get(path`runs/${id}/metrics`),
      get(path`runs/${id}/clusters`, { limit: LARGEST }),
    ]);
    return [id, { ...metrics, largest: clusters.items }];
  };
  return new Map(await Promise.all(runs.map(read)));
}

export function Results({ runs }) {
  const identity = runs.map((run) => run.id).join();
  const results = useLoaded(identity, () => readResults(runs), { lasting: true });
  const valuesOf = (name) => runs.map((run) => results.data.get(run.id)?.[name]);
  const listed = (clusters = []) => html`<ul class="largest">
    ${clusters.map((each) => html`<li><b>${count(each.size)}</b><span title=${each.name}>${each.name}</span></li>`)}
  </ul>`;
  return html`<${Panel} title=${t("Scores")}>
    <${Loaded} resource=${results} rows=${5}>
      ${() => html`
        <${SideBySide} runs=${runs}>
          ${Object.keys(SCORES).map(
            (name) => html`<${ScoreRow} name=${name} runs=${runs} values=${valuesOf(name)} />`,
          )}
          ${Object.entries(COUNTS).map(
            ([name, label]) => html`<${Row} name=${label} cells=${valuesOf(name).map(count)} />`,
          )}
          <${Row} name=${t("Peak memory")} cells=${runs.map((run) => bytes(run.peak_memory_bytes))} />
          <${Row} name=${t("Largest clusters")} cells=${valuesOf("largest").map(listed)} />
          <${Row} kind="exports"
            cells=${runs.map(({ id }) => html`<${ExportMenu} path=${path`runs/${id}/export`} />`)} />
        <//>
        ${valuesOf("n_labelled").every((labelled) => labelled === 0) &&
        html`<small>${t("For more scores, import a column that holds each document's true case.")}</small>`}
      `}
    <//>
  <//>`;
}

const differ = (values) => new Set(values.filter((value) => value !== undefined)).size > 1;

function SettingRow({ values, ...row }) {
  const isGiven = (value) => (value ?? "") !== "";
  if (!values.some(isGiven)) return null;
  const cells = values.map((value) => (isGiven(value) ? String(value) : MISSING));
  return html`<${Row} ...${row} kind=${differ(values) ? "differs" : ""} cells=${cells} />`;
}

function ParameterRow({ name, parameter, values }) {
  const label = (value) => parameter?.choices?.find(([each]) => each === String(value))?.[1];
  return html`<${SettingRow} name=${html`<code>${name}</code>`} hint=${parameter?.description}
    values=${values.map((value) => label(value) ?? value)} />`;
}

export function Parameters({ runs, zone }) {
  const methods = useMethods();
  const [showsAll, setShowsAll] = useState(false);
  const parameterOf = (name) =>
    runs
      .flatMap((run) => methods.data.find((method) => method.name === run.method)?.parameters ?? [])
      .find((parameter) => parameter.name === name);
  const valuesOf = (name) => runs.map((run) => run.params[name]);
  const names = [...new Set(runs.flatMap((run) => Object.keys(run.params)))];
  const shown = names.filter((name, at) => showsAll || at < FIRST_PARAMETERS || differ(valuesOf(name)));
  const note = runs.length > 1 && html`<small>${t("Differences are highlighted.")}</small>`;
  return html`<${Panel} title=${t("Parameters")} aside=${note}>
    <${Loaded} resource=${methods}>
      ${() => html`<${SideBySide} runs=${runs}>
        ${SETTINGS.map(
          ([name, read]) => html`<${SettingRow} name=${name}
            values=${runs.map((run) => read(run, zone))} />`,
        )}
        ${shown.map(
          (name) => html`<${ParameterRow} name=${name} parameter=${parameterOf(name)}
            values=${valuesOf(name)} />`,
        )}
      <//>`}
    <//>
    ${shown.length < names.length &&
    html`<div class="more">
      <button onClick=${() => setShowsAll(true)}>${t("Show all parameters")}</button>
    </div>`}
  <//>`;
}
