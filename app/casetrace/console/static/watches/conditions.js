// What a watch or a known case asks of a report: as chips in a list, and as fields in a form.

import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { caseLink, path } from "../core/urls.js";
import { wordsOf } from "../core/word-lists.js";
import { WordsField } from "../ui/fields.js";

const SHOWN_AT_FIRST = 8;
const MOST_TERMS = 100;

export const WORD_LISTS = {
  any: t("Any of these words"),
  all: t("All of these words"),
  none: t("None of these words"),
};

const word = (text) => html`<span key=${text} class="chip">${text}</span>`;

/** `chip` draws an item. */
export function Chips({ items, chip = word }) {
  const [most, setMost] = useState(SHOWN_AT_FIRST);
  const n = items.length - most;
  return html`<div class="chips">
    ${items.slice(0, most).map(chip)}
    ${n > 0 &&
    html`<button type="button" class="link" onClick=${() => setMost(most + 100)}>
      ${t("and {n} more", { n })}
    </button>`}
  </div>`;
}

export function Condition({ label, ...chips }) {
  if (!chips.items.length) return null;
  return html`<div><dt>${label}</dt><dd><${Chips} ...${chips} /></dd></div>`;
}

/** A case by its id. It is a link if `corpus` is given. */
export function CaseChip({ corpus, id, children }) {
  const { data: found, error } = useResource(path`cases/${id}`);
  let name = found?.short_name || "…";
  if (error) name = t("A case that cannot be loaded");
  else if (found?.status === "empty") name = t("A case that is now empty");
  else if (found?.muted) name = t("{name} (muted, so it raises no alerts)", { name });
  return html`<span class="chip case-chip">
    ${corpus ? html`<a href=${caseLink(corpus.name, id)}>${name}</a>` : name}${children}
  </span>`;
}

/** A field of words to leave out is given the text of those that are `wanted`. */
export function TermsField({ wanted = "", ...field }) {
  function check(words) {
    if (field.required && !words.length) return t("Give at least one word.");
    const asked = new Set(wordsOf(wanted.toLowerCase()));
    const both = words.find((each) => asked.has(each.toLowerCase()));
    return both && t("“{word}” cannot be both wanted and left out.", { word: both });
  }
  return html`<${WordsField} most=${MOST_TERMS} check=${check} rows="1" ...${field} />`;
}
