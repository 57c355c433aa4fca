// People, places and the like, as chips that lead to the cases which mention them.

import { count, elementName } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { corpusLink } from "../core/urls.js";

export const ELEMENT_TYPES = new Map([
  ["person", t("People")],
  ["place", t("Places")],
  ["organization", t("Organisations")],
  ["charge", t("Charges")],
  ["topic", t("Topics")],
]);

/** Without a `corpus`, chips lead nowhere. `terse` ones fill one line at most, and the Tab key passes over them. */
export function Elements({ corpus, elements, words = [], terse = false }) {
  const others = words.filter((word) => !elements.some(({ text }) => text === word));
  return html`<div class="chips ${terse ? "terse" : ""}">
    ${elements.map(
      (element) => html`<a class="chip" data-type=${element.type} tabindex=${terse || !corpus ? -1 : 0}
        title=${[ELEMENT_TYPES.get(element.type) ?? element.type, ...(element.aliases ?? [])].join(" · ")}
        href=${corpus && corpusLink(corpus.name, "cases", { element: element.text })}>
        ${elementName(element)}
        ${!terse && element.count > 0 && html`<small>${count(element.count)}</small>`}
      </a>`,
    )}
    ${others.map((word) => html`<span class="chip word">${word}</span>`)}
  </div>`;
}
