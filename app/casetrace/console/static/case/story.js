// What a case is about: its summary, its milestones, and what people say of it.

import { Stage } from "../cases/stages.js";
import { get } from "../core/api.js";
import { addDays, dateIn, day } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded, useResource } from "../core/resources.js";
import { path, reportLink } from "../core/urls.js";
import { Panel } from "../ui/controls.js";
import { Loaded } from "../ui/states.js";
import { showReports } from "./case-reports.js";
import { Quote, Reactions } from "./quotes.js";

async function readSummary(corpus, caseId) {
  const { sentences } = await get(path`cases/${caseId}/summary`);
  if (!sentences.length) return [];
  const id = sentences.map((each) => each.document_id);
  const { items } = await get(path`corpora/${corpus.name}/documents`, { id });
  return sentences.map((each) => ({ ...each, cited: items.find((it) => it.id === each.document_id) }));
}

export function Summary({ corpus, case: { id } }) {
  const summary = useLoaded(id, () => readSummary(corpus, id));
  const line = ({ text, document_id: from, cited }) =>
    html`<li><${Quote} corpus=${corpus} text=${text} id=${from} cited=${cited} /></li>`;
  return html`<${Panel} title=${t("Summary")} aside=${html`<small>${t("Quoted from its reports")}</small>`}>
    <${Loaded} resource=${summary} rows=${2}>
      ${(sentences) =>
        sentences.length
          ? html`<ul class="quotes">${sentences.map(line)}</ul>`
          : html`<p class="muted">${t("Its reports have no sentence to quote.")}</p>`}
    <//>
  <//>`;
}

export function Milestones({ corpus, case: { id, started_at: start } }) {
  const milestones = useResource(start && path`cases/${id}/milestones`);
  if (!start) return null;
  const line = ({ stage, at, headline, document_id: from, count }) => {
    const since = dateIn(at, corpus.timezone);
    return html`<li>
      <time>${day(at, corpus.timezone)}</time>
      <span><${Stage} stage=${stage} /></span>
      <a class="plain" href=${reportLink(corpus.name, from)}>${headline}</a>
      <button class="link" title=${t("List the reports of this day")}
        onClick=${() => showReports({ since, until: addDays(since, 1) })}>
        ${t("{n} report|{n} reports", { n: count })}
      </button>
    </li>`;
  };
  return html`<${Panel} title=${t("Milestones")}>
    <${Loaded} resource=${milestones} rows=${2}>
      ${({ items }) => html`<ol class="milestones">${items.map(line)}</ol>`}
    <//>
  <//>`;
}

export function CaseReactions({ corpus, case: { id, size, comment_count: comments } }) {
  // Grouping can take seconds, so it is asked for again only when there is more to group.
  const read = () => get(path`cases/${id}/reactions`);
  const reactions = useLoaded(`${id} ${size} ${comments}`, read, { lasting: true });
  const aside = html`<small>${t("Grouped by subject, not by sentiment")}</small>`;
  if (!comments && !reactions.error && !reactions.data?.items.length) return null;
  return html`<${Panel} title=${t("What people say")} aside=${aside}>
    <${Loaded} resource=${reactions} rows=${2}>
      ${({ items }) =>
        items.length
          ? html`<${Reactions} corpus=${corpus} reactions=${items} examples=${2} />`
          : html`<p class="muted">${t("Its comments are too few, or too different, to group.")}</p>`}
    <//>
  <//>`;
}
