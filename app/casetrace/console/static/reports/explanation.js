// The answer to "Why is this here?"

import { Elements } from "../cases/elements.js";
import { percent } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { caseLink, path, reportLink } from "../core/urls.js";
import { ActionButton, Writable } from "../ui/controls.js";
import { Loaded } from "../ui/states.js";
import { announceError } from "../ui/toast.js";

const REASONS = {
  run: t("A run put it here."),
  arrival: t("It joined this case when it arrived, between runs."),
  repost: t("It has no words of its own, and follows the report that it reposts."),
  comment: t("It is a comment, and follows the document that it comments on."),
  move: t("Someone pinned it here."),
  merge: t("Someone merged its case with another."),
  split: t("It stayed here when someone split its case."),
  keywords: t("It has all the keywords of this known case."),
  no_match: t("It is like no case."),
  no_words: t("It has no usable words."),
  not_yet: t("It has not been placed yet."),
};
const CONFLICTS = {
  place: t("It names a different place."),
  person: t("It names different people."),
  time: t("It was published over a month apart."),
};
const NEAREST = 3;

function Shared({ corpus, evidence: { shared_elements: elements, shared_words: words } }) {
  return html`<${Elements} corpus=${corpus} elements=${elements} words=${words} />`;
}

function Conflicts({ evidence: { conflicts } }) {
  return html`<ul class="conflicts">
    ${conflicts.map((conflict) => html`<li>${CONFLICTS[conflict]}</li>`)}
  </ul>`;
}

function Evidence({ corpus, why, onMove }) {
  const { runner_up: other, nearest_reports: nearest } = why;
  return html`
    <strong>${why.reason === "move" && !why.case_id ? t("Someone took it out of its case.") : REASONS[why.reason]}</strong>
    <dl class="evidence">
      ${why.case_id &&
      html`<dt>${t("Shared with its case")}</dt>
        <dd>
          ${why.shared_elements.length + why.shared_words.length
            ? html`<${Shared} corpus=${corpus} evidence=${why} />`
            : t("None")}
        </dd>`}
      ${why.case_id &&
      why.conflicts.length > 0 &&
      html`<dt>${t("Differs from its case")}</dt>
        <dd><${Conflicts} evidence=${why} /></dd>`}
      ${nearest.length > 0 &&
      html`<dt>${t("Nearest reports")}</dt>
        <dd>
          <ul class="brief-list">
            ${nearest.slice(0, NEAREST).map(
              (each) => html`<li>
                <a class="plain" href=${reportLink(corpus.name, each.id)}>${each.title}</a>${" "}
                <small>${percent(each.similarity)}</small>
              </li>`,
            )}
          </ul>
        </dd>`}
      ${other &&
      html`<dt>${t("Next closest case")}</dt>
        <dd class="stack tight">
          <div class="row">
            <a class="grow" href=${caseLink(corpus.name, other.case_id)}>${other.short_name}</a>
            <${Writable}>
              <${ActionButton} class="small" action=${() => onMove({ ...other, id: other.case_id })}
                onError=${announceError}>${t("Move it there")}<//>
            <//>
          </div>
          <${Shared} corpus=${corpus} evidence=${other} />
          ${other.conflicts.length > 0 && html`<${Conflicts} evidence=${other} />`}
        </dd>`}
    </dl>
  `;
}

export function Explanation({ corpus, id, onMove }) {
  const explanation = useResource(path`corpora/${corpus.name}/explanations/${id}`);
  return html`<section class="inset" aria-label=${t("Why is this here?")}>
    <${Loaded} resource=${explanation} rows=${2}>
      ${(why) => html`<${Evidence} corpus=${corpus} why=${why} onMove=${onMove} />`}
    <//>
  </section>`;
}
