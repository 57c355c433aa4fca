// The panels beside a case's reports.

import { ELEMENT_TYPES, Elements } from "../cases/elements.js";
import { count, elementName, listed, placeName } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages, useResource } from "../core/resources.js";
import { caseLink, corpusLink, path } from "../core/urls.js";
import { Bar, Panel, Writable } from "../ui/controls.js";
import { IconButton } from "../ui/icon.js";
import { Loaded, More } from "../ui/states.js";
import { showReports } from "./case-reports.js";

const ALIKE = 0.05; // below it, cases share no more than common words

export function KeyFacts({ corpus, case: { elements, keywords, region } }) {
  // A document's own elements may be of any type.
  const types = new Set([...ELEMENT_TYPES.keys(), ...elements.map((each) => each.type)]);
  const groups = [...types].map((type) => [type, elements.filter((each) => each.type === type)]);
  return html`<${Panel} title=${t("Who, where and what")}>
    <dl class="facts">
      ${region.length > 0 &&
      html`<dt>${t("Region")}</dt>
        <dd>
          <a href=${corpusLink(corpus.name, "cases", { region: region.at(-1) })}>${placeName(region)}</a>
        </dd>`}
      ${groups
        .filter(([, members]) => members.length)
        .map(
          ([type, members]) => html`
            <dt>${ELEMENT_TYPES.get(type) ?? type}</dt>
            <dd><${Elements} corpus=${corpus} elements=${members} /></dd>
          `,
        )}
      ${keywords.length > 0 &&
      html`<dt>${t("Keywords")}</dt><dd><${Elements} elements=${[]} words=${keywords} /></dd>`}
    </dl>
  <//>`;
}

function inCommon({ shared_elements: elements, shared_keywords: keywords }) {
  const isElement = (word) => elements.some((each) => each.text === word);
  const words = [...elements.map(elementName), ...keywords.filter((word) => !isElement(word))];
  return words.length ? [t("shares {words}", { words: listed(words.slice(0, 3)) })] : [];
}

export function RelatedCases({ corpus, case: { id }, onMerge }) {
  const related = useResource(path`cases/${id}/related`, { limit: 5 });
  const line = (other) => html`<li key=${other.id} class="row">
    <div class="grow">
      <a class="plain clamp" href=${caseLink(corpus.name, other.id)}>${other.short_name}</a>
      <small>${[t("{n} report|{n} reports", { n: other.size }), ...inCommon(other)].join(" · ")}</small>
    </div>
    <${Writable}>
      <${IconButton} icon="merge" label=${t("Merge into this case")} onClick=${() => onMerge(other)} />
    <//>
  </li>`;
  return html`<${Panel} title=${t("Related cases")}>
    <${Loaded} resource=${related}>
      ${({ items }) => {
        const alike = items.filter((each) => inCommon(each).length || each.similarity >= ALIKE);
        return alike.length
          ? html`<ul class="lines">${alike.map(line)}</ul>`
          : html`<p class="muted">${t("No other case is like it.")}</p>`;
      }}
    <//>
  <//>`;
}

export function Sources({ case: { id }, query }) {
  const sources = usePages(path`cases/${id}/sources`, { limit: 8 });
  const named = sources.data?.items.filter((each) => each.source) ?? [];
  if (!named.length) return null;
  return html`<${Panel} title=${t("Sources")}>
    ${named.map(
      ({ source, count: reports }) => html`<button class="source"
        aria-pressed=${source === query.source}
        onClick=${() => showReports({ source: source === query.source ? null : source })}>
        <span>${source}</span><${Bar} share=${reports / named[0].count} /><b>${count(reports)}</b>
      </button>`,
    )}
    <${More} pages=${sources} />
  <//>`;
}
