// Reports that can be chosen and corrected. With a `caseId`, they are that case's, folded.

import { CasePicker } from "../case/case-picker.js";
import { addDays, calendarDay, minute } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { setQuery } from "../core/router.js";
import { keep, move, split, takeOut } from "../corrections/corrections.js";
import { ActionButton, Field, Filter, Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { IconButton } from "../ui/icon.js";
import { Loaded, More, Notice } from "../ui/states.js";
import { announceError } from "../ui/toast.js";
import { Report } from "./report.js";
import { useSelection, withCopies } from "./selection.js";

function periodName(since, until, zone) {
  const hours = (Date.parse(until) - Date.parse(since)) / 3_600_000;
  if (Number.isNaN(hours)) return [since, until].join(" – ");
  if (hours <= 2) return minute(since, zone);
  const days = new Set([since.slice(0, 10), addDays(until.slice(0, 10), -1)]);
  return [...days].map((date) => calendarDay(date)).join(" – ");
}

export function PeriodFilter({ corpus, query: { since, until } }) {
  if (!since && !until) return null;
  return html`<${Filter} label=${periodName(since, until, corpus.timezone)}
    onRemove=${() => setQuery({ since: null, until: null })} />`;
}

function SelectionBar({ selection, listed = [], inCase, onAct }) {
  const inSight = listed.filter(({ id }) => selection.reports.has(id));
  const unseen = inSight.reduce((rest, each) => rest - (each.count ?? 1), selection.reports.size);
  const act = (action, label) => html`<${ActionButton} onError=${announceError}
    action=${async () => onAct(action, await selection.settled())}>${label}<//>`;
  return html`<div class="selection-bar" role="toolbar" aria-label=${t("Selected reports")}>
    <strong class="grow">
      ${t("{n} selected", { n: selection.reports.size })}${" "}
      ${unseen > 0 && html`<small>${t("{n} of them folded or not listed here", { n: unseen })}</small>`}
    </strong>
    ${inCase && act("keep", t("Confirm"))}
    ${act("move", t("Move to…"))}
    ${act("split", inCase ? t("Split off…") : t("New case…"))}
    ${act("takeOut", t("Take out"))}
    <${IconButton} icon="close" label=${t("Clear the selection")} onClick=${() => selection.drop()} />
  </div>`;
}

function SplitDialog({ caseId, count, takesAll, onSplit, onClose }) {
  const submit = ({ name, pin_rest: pinsRest }) =>
    onSplit({ name: name.trim() || null, from_case_id: caseId, pin_rest: Boolean(pinsRest) });
  return html`<${Dialog} title=${t("Make a new case of {n} report|Make a new case of {n} reports", { n: count })}
    action=${t("Make the case")} onSubmit=${submit} onClose=${onClose}>
    <${Field} label=${t("Name")} hint=${t("Leave it empty for the automatic name")}>
      <input name="name" maxlength="200" autocomplete="off" />
    <//>
    ${takesAll &&
    html`<${Notice} kind="warning">
      ${t("These are all the reports of this case, which would be left empty.")}
    <//>`}
    ${caseId &&
    !takesAll &&
    html`<label class="check">
      <input type="checkbox" name="pin_rest" defaultChecked />
      ${t("Keep the other reports in this case, so that no run mixes the two again")}
    </label>`}
  <//>`;
}

/** `address` and `filters` are those that `reports` were asked for with. */
export function ReportList(props) {
  const { corpus, caseId, reports, address, filters, explained, empty } = props;
  const selection = useSelection(address, filters);
  const [asking, setAsking] = useState(null); // {action, subjects}, while its dialog is open

  async function correct(correction, subjects, ...values) {
    try {
      await correction(corpus, subjects, ...values);
    } catch (error) {
      if (error.code === "documents_not_in_case") selection.drop(subjects); // some are out of sight
      throw error;
    }
    selection.drop(subjects);
  }
  async function act(action, subjects, target) {
    if (action === "keep") await correct(keep, subjects, caseId);
    else if (action === "takeOut") await correct(takeOut, subjects);
    else if (target) await correct(move, subjects, target);
    else setAsking({ action, subjects });
  }

  const line = (report) => html`<${Report} key=${report.id} ...${props} report=${report}
    explained=${report.id === explained} selection=${selection}
    onAct=${async (action, target) => act(action, await withCopies(address, filters, report), target)} />`;
  const list = ({ items }) => html`
    ${items.length > 1 &&
    items.some((each) => !each.comment_of) &&
    html`<${Writable}>
      <${ActionButton} class="link select-all" action=${selection.selectAll}>${t("Select all")}<//>
    <//>`}
    <ul class="lines ${reports.stale ? "stale" : ""}">${items.map(line)}</ul>
  `;
  const close = () => setAsking(null);
  return html`<div class="report-list">
    <${Loaded} resource=${reports} rows=${5}>${(page) => (page.items.length ? list(page) : empty)}<//>
    <${More} pages=${reports} />
    ${selection.reports.size > 0 &&
    html`<${Writable}>
      <${SelectionBar} selection=${selection} listed=${reports.data?.items} inCase=${Boolean(caseId)}
        onAct=${act} />
    <//>`}
    ${asking?.action === "move" &&
    html`<${CasePicker} corpus=${corpus} near=${caseId} action=${t("Move")} onClose=${close}
      title=${t("Move {n} report to another case|Move {n} reports to another case", { n: asking.subjects.size })}
      onPick=${([target]) => correct(move, asking.subjects, target)} />`}
    ${asking?.action === "split" &&
    html`<${SplitDialog} caseId=${caseId} count=${asking.subjects.size} onClose=${close}
      takesAll=${asking.subjects.size >= props.caseSize}
      onSplit=${(fields) => correct(split, asking.subjects, fields)} />`}
  </div>`;
}
