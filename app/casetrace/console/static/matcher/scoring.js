// The two texts are kept in the URL, and whatever is there is scored.

import { Elements } from "../cases/elements.js";
import { send } from "../core/api.js";
import { score } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { setQuery } from "../core/router.js";
import { path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { Field } from "../ui/controls.js";

const CONFLICTS = {
  place: t("They name different places."),
  person: t("They name different people."),
};

function Evidence({ result: { shared, conflicts } }) {
  const words = shared.words.filter((word) => !shared.elements.some(({ text }) => text === word));
  return html`<dl class="evidence">
    <dt>${t("They share")}</dt>
    <dd>
      ${shared.elements.length + words.length
        ? html`<${Elements} elements=${shared.elements} words=${words} />`
        : t("None")}
    </dd>
    ${conflicts.length > 0 &&
    html`<dt>${t("They differ")}</dt>
      <dd>
        <ul class="conflicts">
          ${conflicts.map((conflict) => html`<li>${CONFLICTS[conflict]}</li>`)}
        </ul>
      </dd>`}
  </dl>`;
}

function Verdict({ result, threshold }) {
  const place = (value) => `${value * 100}%`;
  return html`<div class="verdict ${result.match ? "match" : ""}">
    <output class="figure">${score(result.score)}</output>
    <div class="grow">
      <strong>${result.match ? t("They match") : t("They do not match")}</strong>
      <div class="gauge" aria-hidden="true">
        <span style=${{ width: place(result.score) }} /><i style=${{ left: place(threshold) }} />
      </div>
      <small>${t("A match scores {threshold} or more.", { threshold: score(threshold) })}</small>
    </div>
  </div>`;
}

export function Scoring({ matcher, query: { a = "", b = "" } }) {
  const identity = a && b ? JSON.stringify([a, b]) : null;
  const ask = () =>
    send("POST", path`matchers/${matcher.name}/score`, { pairs: [{ text_a: a, text_b: b }] });
  const scores = useLoaded(identity, ask, { lasting: true });
  const submit = (event) => {
    event.preventDefault();
    setQuery({ name: matcher.name, ...Object.fromEntries(new FormData(event.currentTarget)) });
  };
  const submitOnControlEnter = ({ key, ctrlKey, metaKey, currentTarget }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
  };
  const box = (name, label, text) => html`<${Field} label=${label}>
    <textarea name=${name} rows="6" required defaultValue=${text} />
  <//>`;
  return html`<form class="panel stack" onSubmit=${submit} onKeyDown=${submitOnControlEnter}>
    <div class="fields texts">${box("a", t("First text"), a)}${box("b", t("Second text"), b)}</div>
    <div class="row end">
      <button class="primary" aria-busy=${identity !== null && scores.stale}>${t("Compare")}</button>
    </div>
    <${Problem} error=${scores.error} retry=${scores.retry} />
    ${scores.data &&
    !scores.stale &&
    html`<${Verdict} result=${scores.data.items[0]} threshold=${matcher.threshold} />
      <${Evidence} result=${scores.data.items[0]} />`}
  </form>`;
}
