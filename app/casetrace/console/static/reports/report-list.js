// Reports that can be chosen and corrected. With a `caseId`, they are that case's, folded.

import { keep, move, split, takeOut } from "../corrections/corrections.js";
import { CasePicker } from "../case/case-picker.js";
import { getAll } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Field } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { IconButton } from "../ui/icon.js";
import { Loaded, More } from "../ui/states.js";
import { announceError } from "../ui/toast.js";
import { Report } from "./report.js";

/** A folded report stands for its copies, which go where it goes. */
async function idsWithCopies(caseId, reports, filters) {
  const idsOf = async ({ id, count }) => {
    if (!(count > 1)) return [id];
    const copies = await getAll(path`cases/${caseId}/documents`, { ...filters, copies_of: id });
    return copies.map((each) => each.id);
  };
  return (await Promise.all(reports.map(idsOf))).flat();
}

function SelectionBar({ chosen, busy, canKeep, onAct, onClear }) {
  const n = chosen.reduce((sum, each) => sum + (each.count ?? 1), 0);
  return html`<div class="selection-bar" role="toolbar" aria-label=${t("Selected reports")}>
    <strong class="grow">${t("{n} selected", { n })}${busy && html`<i class="spinner" />`}</strong>
    ${canKeep && html`<button onClick=${() => onAct("keep")}>${t("Confirm")}</button>`}
    <button onClick=${() => onAct("move")}>${t("Move to…")}</button>
    <button onClick=${() => onAct("split")}>${canKeep ? t("Split off…") : t("New case…")}</button>
    <button onClick=${() => onAct("takeOut")}>${t("Take out")}</button>
    <${IconButton} icon="close" label=${t("Clear the selection")} onClick=${onClear} />
  </div>`;
}

export function ReportList({ corpus, caseId, reports, filters, explained, reviewing, empty }) {
  const [selection, setSelection] = useState(new Set());
  const [asking, setAsking] = useState(null); // {action, subjects}, while its dialog is open
  const chosen = reports.data?.items.filter((each) => selection.has(each.id)) ?? [];

  function toggle(id) {
    const next = new Set(selection);
    if (!next.delete(id)) next.add(id);
    setSelection(next);
  }
  async function correct(correction, subjects, ...values) {
    await correction(corpus, await idsWithCopies(caseId, subjects, filters), ...values);
    setSelection((ids) => new Set([...ids].filter((id) => !subjects.some((s) => s.id === id))));
  }
  const acting = useAction(async (action, subjects, target) => {
    if (action === "keep") await correct(keep, subjects, caseId);
    else if (action === "takeOut") await correct(takeOut, subjects);
    else if (target) await correct(move, subjects, target);
    else setAsking({ action, subjects });
  }, announceError);

  const line = (report) => html`<${Report} key=${report.id} corpus=${corpus} caseId=${caseId}
    report=${report} filters=${filters} reviewing=${reviewing} explained=${report.id === explained}
    selected=${selection.has(report.id)} onToggle=${() => toggle(report.id)}
    onAct=${(action, target) => acting.run(action, [report], target)} />`;
  const close = () => setAsking(null);
  return html`<div class="report-list">
    <${Loaded} resource=${reports} rows=${5}>
      ${({ items }) =>
        items.length
          ? html`<ul class="lines ${reports.stale ? "stale" : ""}">${items.map(line)}</ul>`
          : empty}
    <//>
    <${More} pages=${reports} />
    ${chosen.length > 0 &&
    html`<${SelectionBar} chosen=${chosen} busy=${acting.busy} canKeep=${Boolean(caseId)}
      onAct=${(action) => acting.run(action, chosen)} onClear=${() => setSelection(new Set())} />`}
    ${asking?.action === "move" &&
    html`<${CasePicker} corpus=${corpus} near=${caseId} title=${t("Move to another case")}
      action=${t("Move")} onPick=${([target]) => correct(move, asking.subjects, target)}
      onClose=${close} />`}
    ${asking?.action === "split" &&
    html`<${Dialog} title=${t("Make a new case of these reports")} action=${t("Make the case")}
      onSubmit=${({ name }) => correct(split, asking.subjects, name.trim(), caseId)} onClose=${close}>
      <${Field} label=${t("Name")} hint=${t("Leave it empty for the automatic name")}>
        <input name="name" maxlength="200" autocomplete="off" />
      <//>
    <//>`}
  </div>`;
}
