// Every run on a line: choose it for comparing, activate it or delete it.

import { send } from "../core/api.js";
import { count, duration, minute, MISSING } from "../core/format.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { corpusLink, path } from "../core/urls.js";
import { sentenceFor } from "../problems/wording.js";
import { Dialog } from "../ui/dialog.js";
import { IconButton } from "../ui/icon.js";
import { Status } from "../ui/job-progress.js";
import { announce } from "../ui/toast.js";
import { dateRange, shortId } from "./names.js";

function timeTaken({ started_at: start, finished_at: end }) {
  return start && end ? duration((Date.parse(end) - Date.parse(start)) / 1000) : MISSING;
}

function ActivateDialog({ run, zone, onClose }) {
  async function activate() {
    await send("POST", path`runs/${run.id}/activate`);
    refresh();
    const link = { href: corpusLink(run.corpus, "cases"), label: t("Open") };
    announce(t("The cases now follow this run"), { link });
  }
  return html`<${Dialog} title=${t("Activate {name}?", run)}
    action=${t("Activate")} onSubmit=${activate} onClose=${onClose}>
    <p>${t("Its clusters become the cases. Corrections hold, and you can go back to an earlier run.")}</p>
    ${dateRange(run, zone) &&
    html`<p>${t("The reports of its dates are sorted anew, and the others keep their cases.")}</p>`}
  <//>`;
}

function DeleteDialog({ run, onDeleted, onClose }) {
  async function remove() {
    await send("DELETE", path`runs/${run.id}`);
    onDeleted(run);
    refresh();
  }
  return html`<${Dialog} title=${t("Delete {name}?", run)} action=${t("Delete")}
    danger onSubmit=${remove} onClose=${onClose}>
    <p>${t("Its results and its saved model are deleted for good. The cases stay as they are.")}</p>
  <//>`;
}

export function RunTable({ corpus, runs, compared, onToggle, onDeleted }) {
  const mayWrite = useMayWrite();
  const [asking, setAsking] = useState(null); // {Question, run}
  const line = (run) => {
    const finished = run.status === "succeeded";
    const color = compared.find((each) => each.id === run.id)?.color;
    const ask = (Question) => () => setAsking({ Question, run });
    return html`<tr key=${run.id}>
      <td>
        <label class="check" style=${{ accentColor: color }}>
          <input type="checkbox" disabled=${!finished} checked=${Boolean(color)} title=${t("Compare")}
            onChange=${() => onToggle(run)} />
          <span>
            <strong>${run.name}</strong> <code class="muted">${shortId(run)}</code>
            <small class="below">${minute(run.created_at, corpus.timezone)}</small>
            ${run.error && html`<small class="below failure">${sentenceFor(run.error)}</small>`}
          </span>
        </label>
      </td>
      <td>
        ${run.active
          ? html`<span class="tag active">${t("Active")}</span>`
          : html`<${Status} status=${run.status} />`}
      </td>
      <td class="number wide-only">${count(run.n_documents)}</td>
      <td class="number wide-only">${count(run.n_clusters)}</td>
      <td class="number wide-only">${timeTaken(run)}</td>
      <td>
        ${mayWrite &&
        !run.active &&
        html`<div class="row end run-actions">
          ${finished &&
          html`<button class="small" onClick=${ask(ActivateDialog)}>${t("Activate")}</button>`}
          <${IconButton} icon="trash" label=${t("Delete")} onClick=${ask(DeleteDialog)} />
        </div>`}
      </td>
    </tr>`;
  };
  return html`
    <div class="table-box">
      <table>
        <thead>
          <tr>
            <th>${t("Method")}</th>
            <th>${t("Status")}</th>
            <th class="number wide-only">${t("Documents")}</th>
            <th class="number wide-only">${t("Clusters")}</th>
            <th class="number wide-only">${t("Time")}</th>
            <td />
          </tr>
        </thead>
        <tbody>${runs.map(line)}</tbody>
      </table>
    </div>
    ${asking &&
    html`<${asking.Question} run=${asking.run} zone=${corpus.timezone} onDeleted=${onDeleted}
      onClose=${() => setAsking(null)} />`}
  `;
}
