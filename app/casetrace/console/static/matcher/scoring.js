// The two texts are kept in the URL, and whatever is there is scored.

import { Elements } from "../cases/elements.js";
import { send } from "../core/api.js";
import { score } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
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
  return html`<dl class="evidence">
    <dt>${t("They share")}</dt>
    <dd>
      ${shared.elements.length + shared.words.length
        ? html`<${Elements} elements=${shared.elements} words=${shared.words} />`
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

const isBlank = (text) => !text.trim();

function TextBox({ name, label, text, onChange }) {
  const box = useRef();
  useLayoutEffect(
    () => box.current.setCustomValidity(isBlank(text) ? t("Type or paste a text here.") : ""),
    [text],
  );
  return html`<${Field} label=${label}>
    <textarea ref=${box} name=${name} rows="6" aria-required="true" value=${text}
      onInput=${(event) => onChange(event.target.value)} />
  <//>`;
}

export function Scoring({ matcher, query: { a = "", b = "" } }) {
  const [typed, setTyped] = useState({ a, b });
  useLayoutEffect(() => setTyped({ a, b }), [a, b]);
  const identity = JSON.stringify([matcher.name, matcher.created_at, a, b]);
  const isAsked = !isBlank(a) && !isBlank(b);
  const ask = () =>
    send("POST", path`matchers/${matcher.name}/score`, { pairs: [{ text_a: a, text_b: b }] });
  const scores = useLoaded(isAsked ? identity : null, ask, { lasting: true });
  // An answer is shown only under the very texts that it is about.
  const isAboutTyped = isAsked && typed.a === a && typed.b === b;
  const result = isAboutTyped && !scores.stale && scores.data?.items[0];
  const submit = (event) => {
    event.preventDefault();
    if (isAboutTyped && scores.error) scores.retry();
    setQuery({ name: matcher.name, ...typed });
  };
  const submitOnControlEnter = ({ key, ctrlKey, metaKey, currentTarget }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
  };
  const box = (side, label) => html`<${TextBox} name="text_${side}" label=${label}
    text=${typed[side]} onChange=${(text) => setTyped((last) => ({ ...last, [side]: text }))} />`;
  return html`<form class="panel stack" onSubmit=${submit} onKeyDown=${submitOnControlEnter}>
    <div class="fields texts">${box("a", t("First text"))}${box("b", t("Second text"))}</div>
    <div class="row end">
      <button class="primary" aria-busy=${isAboutTyped && scores.stale}>${t("Compare")}</button>
    </div>
    ${isAboutTyped && html`<${Problem} error=${scores.error} retry=${scores.retry} />`}
    ${result &&
    html`<${Verdict} result=${result} threshold=${matcher.threshold} />
      <${Evidence} result=${result} />`}
  </form>`;
}
