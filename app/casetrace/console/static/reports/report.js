// One report in a list.

import { dayOrMinute, headline, percent, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { setQuery } from "../core/router.js";
import { caseLink, path } from "../core/urls.js";
import { Bar } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Loaded, More } from "../ui/states.js";
import { Explanation } from "./explanation.js";
import { Headline } from "./headline.js";

const OPENING_LENGTH = 400;
const POST_LENGTH = 160;
const DOUBTFUL = 0.5;

function byline({ published_at: at, source, author }, zone) {
  return [at ? dayOrMinute(at, zone) : t("No date"), source, author].filter(Boolean).join(" · ");
}

function Copies({ corpus, caseId, report, filters }) {
  const asked = { ...filters, copies_of: report.id, limit: 20 };
  const copies = usePages(path`cases/${caseId}/documents`, asked);
  const line = (copy) => html`<li key=${copy.id}>
    <${Headline} report=${copy} /> <small>${byline(copy, corpus.timezone)}</small>
  </li>`;
  return html`<div class="inset">
    <${Loaded} resource=${copies} rows=${1}>
      ${({ items }) => html`<ul class="brief-list">
        ${items.filter((copy) => copy.id !== report.id).map(line)}
      </ul>`}
    <//>
    <${More} pages=${copies} />
  </div>`;
}

function Standing({ caseId, report: { assignment, confidence, case_id: home } }) {
  return html`
    ${!caseId &&
    !home &&
    html`<span class="tag">${assignment === "pending" ? t("Pending") : t("No case")}</span>`}
    ${assignment === "pinned"
      ? html`<span class="tag succeeded"><${Icon} name="pin" />${t("Pinned")}</span>`
      : typeof confidence === "number" &&
        html`<span class="confidence" title=${t("Confidence")}>
          <${Bar} share=${confidence} kind=${confidence < DOUBTFUL ? "warning" : ""} />
          ${percent(confidence)}
        </span>`}
  `;
}

export function Report(props) {
  const { corpus, caseId, report, reviewing, explained, selected, onToggle, onAct } = props;
  const [whole, setWhole] = useState(false);
  const [unfolded, setUnfolded] = useState(false);
  const text = report.text?.trim() ?? "";
  const isPost = !report.title?.trim(); // its text stands where a title would
  const hasBody = !isPost && text !== "" && text !== headline(report);
  const shownText = whole ? text : shortened(text, isPost ? POST_LENGTH : OPENING_LENGTH);
  const copies = (report.count ?? 1) - 1;
  return html`<li class="report ${selected ? "selected" : ""}">
    <input type="checkbox" checked=${selected} onChange=${onToggle} aria-label=${headline(report)} />
    <div class="grow">
      <div class="report-head">
        <h3 class=${isPost ? "post" : ""}>
          <${Headline} report=${report} text=${isPost ? shownText : undefined} />
        </h3>
        <${Standing} caseId=${caseId} report=${report} />
      </div>
      ${hasBody && html`<p class="report-text ${whole ? "whole" : "clamp"}">${shownText}</p>`}
      <div class="report-foot">
        <span>${byline(report, corpus.timezone)}</span>
        ${(hasBody || whole || shownText !== text) &&
        html`<button class="link" aria-expanded=${whole} onClick=${() => setWhole(!whole)}>
          ${t("Full text")}
        </button>`}
        <button class="link" aria-expanded=${explained}
          onClick=${() => setQuery({ why: explained ? null : report.id })}>
          ${t("Why is this here?")}
        </button>
        ${!caseId &&
        report.case_id &&
        html`<a href=${caseLink(corpus.name, report.case_id)}>${t("Open its case")}</a>`}
        ${copies > 0 &&
        html`<button class="link" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
          <${Icon} name="copies" />${t("{n} copy or repost|{n} copies and reposts", { n: copies })}
        </button>`}
        ${reviewing &&
        html`<span class="verdicts">
          <button class="small" onClick=${() => onAct("keep")}>${t("Confirm")}</button>
          <button class="small" onClick=${() => onAct("move")}>${t("Move to…")}</button>
          <button class="small" onClick=${() => onAct("takeOut")}>${t("Take out")}</button>
        </span>`}
      </div>
      ${explained &&
      html`<${Explanation} corpus=${corpus} id=${report.id}
        onMove=${(target) => onAct("move", target)} />`}
      ${unfolded && copies > 0 && html`<${Copies} ...${props} />`}
    </div>
  </li>`;
}
