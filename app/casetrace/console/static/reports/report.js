// One report or comment in a list.

import { compact, headline, percent, shortened } from "../core/format.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { setQuery } from "../core/router.js";
import { caseLink, reportLink } from "../core/urls.js";
import { ActionButton, Bar } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Loaded, More } from "../ui/states.js";
import { announceError } from "../ui/toast.js";
import { Explanation } from "./explanation.js";
import { byline, Headline, marked, patternOf } from "./headline.js";

const OPENING_LENGTH = 400;
const POST_LENGTH = 160;
const LEAD_LENGTH = 15;
const DOUBTFUL = 0.5;
const ENGAGEMENT = { views: t("Views"), reposts: t("Reposts"), comments: t("Comments"), likes: t("Likes") };

/** So that an excerpt shows what a search has found. */
function fromMatch(text, pattern) {
  const at = pattern ? text.search(pattern) : 0;
  return at > 2 * LEAD_LENGTH ? `…${[...text.slice(0, at)].slice(-LEAD_LENGTH).join("")}${text.slice(at)}` : text;
}

function Tick({ report, selection, label = headline(report) }) {
  if (!useMayWrite()) return null;
  return html`<input type="checkbox" aria-label=${label} disabled=${Boolean(report.comment_of)}
    checked=${selection.reports.has(report.id)} onChange=${() => selection.toggle(report)} />`;
}

function Copies({ corpus, report, address, filters, selection }) {
  const copies = usePages(address, { ...filters, copies_of: report.id, limit: 20 });
  const line = (copy) => html`<li key=${copy.id} class="row">
    <${Tick} report=${copy} selection=${selection}
      label=${t("Only this copy: {byline}", { byline: byline(copy, corpus.timezone) })} />
    <span class="grow"><${Headline} report=${copy} /> <small>${byline(copy, corpus.timezone)}</small></span>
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

/** A merge or a split pins a whole case. That judges no report, so each keeps its confidence. */
function Standing({ report }) {
  const { assignment, pinned_by: pin, confidence, case_id: home } = report;
  const tag = (text) => html`<span class="tag">${text}</span>`;
  if (report.comment_of) return tag(t("Comment"));
  if (assignment === "pending") return tag(t("Pending"));
  if (!home) return tag(pin === "move" ? t("Taken out") : t("No case"));
  if (pin === "keywords") return tag(t("Has the keywords"));
  if (pin === "move") return html`<span class="tag succeeded"><${Icon} name="pin" />${t("Pinned")}</span>`;
  if (typeof confidence !== "number") return null;
  return html`<span class="confidence" title=${t("Confidence")}>
    <${Bar} share=${confidence} kind=${confidence < DOUBTFUL ? "warning" : ""} />${percent(confidence)}
  </span>`;
}

function Engagement({ counts }) {
  const known = Object.entries(ENGAGEMENT).filter(([name]) => counts[name] > 0);
  const text = known.map(([name, label]) => `${label} ${compact(counts[name])}`).join(" · ");
  return text && html`<span>${text}</span>`;
}

function Verdicts({ onAct }) {
  if (!useMayWrite()) return null;
  const verdict = (action, label) => html`<${ActionButton} class="small"
    action=${() => onAct(action)} onError=${announceError}>${label}<//>`;
  return html`<span class="verdicts">
    ${verdict("keep", t("Confirm"))}${verdict("move", t("Move to…"))}${verdict("takeOut", t("Take out"))}
  </span>`;
}

export function Report(props) {
  const { corpus, caseId, report, reviewing, explained, unabridged, selection, onAct } = props;
  const [opened, setOpened] = useState(null);
  const [unfolded, setUnfolded] = useState(false);
  const whole = opened ?? Boolean(unabridged);
  const text = report.text?.trim() ?? "";
  const isPost = !report.title?.trim(); // its text stands where a title would
  const hasBody = !isPost && text !== "" && text !== headline(report);
  const sought = patternOf(props.filters.query);
  const opening = shortened(fromMatch(text, sought), isPost ? POST_LENGTH : OPENING_LENGTH);
  const shownText = marked(whole ? text : opening, sought);
  const copies = (report.count ?? 1) - 1;
  return html`<li class="report ${selection.reports.has(report.id) ? "selected" : ""}">
    <${Tick} report=${report} selection=${selection} />
    <div class="grow">
      <div class="report-head">
        <h3 class=${isPost ? "post" : ""}>
          <${Headline} report=${report} text=${isPost ? shownText : marked(headline(report), sought)} />
        </h3>
        <${Standing} report=${report} />
      </div>
      ${hasBody && html`<p class="report-text ${whole ? "whole" : "clamp"}">${shownText}</p>`}
      <div class="report-foot">
        <span>${byline(report, corpus.timezone)}</span>
        <${Engagement} counts=${report.engagement} />
        ${(hasBody || opening !== text) &&
        html`<button class="link" aria-expanded=${whole} onClick=${() => setOpened(!whole)}>
          ${t("Full text")}
        </button>`}
        ${report.comment_of
          ? html`<a href=${reportLink(corpus.name, report.comment_of)}>${t("What it comments on")}</a>`
          : html`<button class="link" aria-expanded=${explained}
              onClick=${() => setQuery({ why: explained ? null : report.id })}>
              ${report.case_id ? t("Why is this here?") : t("Why is it in no case?")}
            </button>`}
        ${!caseId &&
        report.case_id &&
        html`<a href=${caseLink(corpus.name, report.case_id)}>${t("Open its case")}</a>`}
        ${copies > 0 &&
        html`<button class="link" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
          <${Icon} name="copies" />${t("{n} copy or repost|{n} copies and reposts", { n: copies })}
        </button>`}
        ${reviewing && html`<${Verdicts} onAct=${onAct} />`}
      </div>
      ${explained &&
      html`<${Explanation} corpus=${corpus} id=${report.id}
        onMove=${(target) => onAct("move", target)} />`}
      ${unfolded && copies > 0 && html`<${Copies} ...${props} />`}
    </div>
  </li>`;
}
