// A briefing's lists of cases.

import { Quote, Reactions } from "../case/quotes.js";
import { Marks } from "../cases/stages.js";
import { count, placeName } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { caseLink } from "../core/urls.js";
import { Panel } from "../ui/controls.js";

export const SECTIONS = {
  new: t("New cases"),
  rising: t("Rising cases"),
  developments: t("Developments"),
  ongoing: t("Ongoing cases"),
};
const REACTIONS_SHOWN = 3;

const bare = (sentence) => sentence?.replace(/[\p{P}\s]/gu, "");

/** An ongoing case is told by its latest headline alone, unless `inFull`. */
function BriefedCase({ corpus, case: told, documents, inFull }) {
  const { latest_headline: latest, summary, reactions, note } = told;
  const sentences = inFull ? summary.sentences.filter(({ text }) => bare(text) !== bare(latest)) : [];
  const quote = (text, id) => html`<${Quote} corpus=${corpus} text=${text} id=${id} cited=${documents.get(id)} />`;
  return html`<li class="briefed">
    <header>
      <h3><a class="plain" href=${caseLink(corpus.name, told.id)}>${told.short_name}</a></h3>
      <${Marks} case=${told} />
      <small class="grow">${placeName(told.region)}</small>
      <span class="tally">
        <b>${count(told.window_count)}</b>${" "}
        <small>
          ${t("report|reports", { n: told.window_count })}
          ${told.size > told.window_count && ` · ${t("{n} in all", { n: told.size })}`}
        </small>
      </span>
    </header>
    ${latest && html`<p class="latest">${quote(latest, told.latest_document_id)}</p>`}
    ${sentences.length > 0 &&
    html`<ul class="quotes">${sentences.map((each) => html`<li>${quote(each.text, each.document_id)}</li>`)}</ul>`}
    ${reactions.length > 0 &&
    html`<div class="inset">
      <small>${t("What people say")}</small>
      <${Reactions} corpus=${corpus} reactions=${reactions.slice(0, REACTIONS_SHOWN)} examples=${1} />
    </div>`}
    ${note && html`<p class="note"><b>${t("Note")}</b> ${note}</p>`}
  </li>`;
}

export function Section({ corpus, briefing, name, onMore }) {
  const [cases, total] = [briefing[name], briefing.totals[name]];
  if (!total) return null;
  const documents = new Map(briefing.documents.map((each) => [each.id, each]));
  const inFull = name !== "ongoing" || Object.values(briefing.totals).filter(Boolean).length === 1;
  const rest = total - cases.length;
  return html`<${Panel} title=${briefing.date ? SECTIONS[name] : t("Cases")}
    aside=${html`<small>${t("{n} case|{n} cases", { n: total })}</small>`}>
    <ol class="lines">
      ${cases.map(
        (each) => html`<${BriefedCase} key=${each.id} corpus=${corpus} case=${each}
          documents=${documents} inFull=${inFull} />`,
      )}
    </ol>
    ${rest > 0 &&
    html`<div class="more">
      <small>${t("{n} more case is not listed.|{n} more cases are not listed.", { n: rest })}</small>
      ${onMore && html`<button onClick=${onMore}>${t("Show more")}</button>`}
    </div>`}
  <//>`;
}
