// A chosen file: its options and preview, then its progress, and then its result.

import { bytes } from "../core/format.js";
import { stageName } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useState } from "../core/preact.js";
import { path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { sentenceFor } from "../problems/wording.js";
import { Icon, IconButton } from "../ui/icon.js";
import { JobCard, Status } from "../ui/job-progress.js";
import { Notice } from "../ui/states.js";
import { ReadOptions } from "./options.js";
import { Counts, Preview, Warnings } from "./result.js";

const Busy = ({ label }) => html`<span class="row muted"><i class="spinner" />${label}</span>`;

function State({ chosen }) {
  const { step, checking, job, found } = chosen;
  if (step === "waiting") return html`<${Status} status="queued" />`;
  if (step) return step === "uploading" && html`<${Busy} label=${t("Uploading")} />`;
  if (chosen.isImported) return html`<${Counts} result=${job.result} />`;
  if (checking === "queued") return html`<${Busy} label=${stageName("queued")} />`;
  if (checking) return html`<${Busy} label=${t("Checking the file")} />`;
  if (chosen.needsChoice) return html`<span class="tag undecided">${t("Needs a choice")}</span>`;
  if (!chosen.usableRows) return html`<span class="tag failed">${t("Left out")}</span>`;
  if (job || chosen.refusal) return html`<${Status} status=${job?.status ?? "failed"} />`;
  return html`<${Counts} result=${found} />`;
}

function TextQuestion({ chosen }) {
  const column = chosen.guessedText;
  if (!column) return html`<${Notice} kind="warning">${sentenceFor(chosen.error)}<//>`;
  return html`<${Notice} kind="warning">
    ${t("No column is named as the text. “{column}” looks most like it.", { column })}${" "}
    <button type="button" class="link" onClick=${() => chosen.acceptGuess()}>
      ${t("Use it as the text")}
    </button>
  <//>`;
}

/** Why it was not imported, or cannot be. */
function Obstacles({ chosen }) {
  const { error, refusal, job } = chosen;
  if (chosen.isLost) {
    return html`<${Notice} kind="bad" role="alert">
      ${t("The browser cannot open this. It is a folder, or it has changed since you chose it.")}
    <//>`;
  }
  return html`
    <${Problem} error=${refusal ?? job?.error} />
    ${job?.result.created > 0 &&
    html`<${Notice}>
      ${t("{n} document was stored. Import again for the rest, or take it back below.|{n} documents were stored. Import again for the rest, or take them back below.", { n: job.result.created })}
    <//>`}
    ${chosen.needsChoice
      ? html`<${TextQuestion} chosen=${chosen} />`
      : html`<${Problem} error=${error} retry=${() => chosen.check()} />`}
  `;
}

/** Among several files, the columns and rows are folded away unless they need a look. */
function Reading({ chosen, zone, isAlone }) {
  const { found, checking } = chosen;
  const [isUnfolded, setUnfolded] = useState(isAlone);
  const needsLook = chosen.needsChoice || Boolean(chosen.error);
  useLayoutEffect(() => void (needsLook && setUnfolded(true)), [needsLook]);
  const isOpen = isAlone || isUnfolded;
  // A form, in which a problem finds the menu that it is about.
  return html`<form class="stack">
    <${Obstacles} chosen=${chosen} />
    ${isOpen && html`<${ReadOptions} chosen=${chosen} />`}
    ${found &&
    html`<div class="stack ${checking ? "stale" : ""}">
      <${Warnings} result=${found} />
      ${isOpen && html`<${Preview} result=${found} zone=${zone} />`}
      ${!isAlone &&
      html`<button type="button" class="link" onClick=${() => setUnfolded(!isOpen)}>
        ${isOpen ? t("Hide the columns and rows") : t("Show the columns and rows")}
      </button>`}
    </div>`}
  </form>`;
}

export function FileImport({ chosen, zone, isAlone, afterwards, onMoveUp, onRemove }) {
  const { file, step, job, isImported } = chosen;
  const isIdle = !step && !isImported;
  return html`<section class="panel stack chosen-file" aria-label=${file.name}>
    <header>
      <h2 class="row">
        <${Icon} name=${isImported ? "check" : "file"} />
        <span>${file.name}</span><small>${file.size > 0 && bytes(file.size)}</small>
      </h2>
      <div class="row wrap file-state">
        <${State} chosen=${chosen} />
        ${isImported && afterwards?.(job)}
      </div>
      ${(isIdle || step === "waiting") &&
      html`<div class="row file-actions">
        ${onMoveUp && html`<${IconButton} icon="back" label=${t("Move up")} onClick=${onMoveUp} />`}
        <${IconButton} icon="close" label=${t("Remove this file")} onClick=${onRemove} />
      </div>`}
    </header>
    ${step === "importing" &&
    html`<${JobCard} title=${t("Importing")} path=${path`imports/${job.id}`} news=${chosen.news} />`}
    ${isImported && html`<${Warnings} result=${job.result} />`}
    ${isIdle && html`<${Reading} chosen=${chosen} zone=${zone} isAlone=${isAlone} />`}
  </section>`;
}
