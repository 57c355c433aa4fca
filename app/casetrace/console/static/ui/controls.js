// Small parts of forms and toolbars.

import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef, useState } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { Icon } from "./icon.js";

const TYPING_PAUSE_MILLISECONDS = 250;

/** Controls that store something, which a read-only key is not offered. */
export const Writable = ({ children }) => useMayWrite() && children;

/** It has an action of its own, so a click counts while another button's is still saving. */
export function ActionButton({ action, onError, children, ...rest }) {
  const { busy, run } = useAction(action, onError);
  // By the second half of a double click, another row may have slid under the pointer.
  const click = ({ detail }) => detail > 1 || run();
  return html`<button type="button" aria-busy=${busy} onClick=${click} ...${rest}>${children}</button>`;
}

export function Field({ label, hint, children }) {
  return html`<div class="field">
    <label><span>${label}</span>${children}</label>
    ${hint && html`<small>${hint}</small>`}
  </div>`;
}

/** The name of a corpus or a matcher. */
export function NameField({ initial }) {
  return html`<${Field} label=${t("Name")}
    hint=${t("Letters of any script, digits, _ and -. It cannot be changed later.")}>
    <input name="name" defaultValue=${initial} required maxlength="64" autocomplete="off"
      pattern=${String.raw`[\p{L}\p{M}\p{N}_\-]+`} />
  <//>`;
}

/** `options` are `[value, label]` pairs, here and in `Segmented`. */
export function Select({ options, value, onChange, ...rest }) {
  return html`<select onChange=${(event) => onChange?.(event.target.value)}
    ...${onChange ? { value } : {}} ...${rest}>
    ${options.map(([each, label]) => html`<option key=${each} value=${each}>${label}</option>`)}
  </select>`;
}

export function Segmented({ label, options, value, onChange, kind = "" }) {
  return html`<div class="segmented ${kind}" role="group" aria-label=${label}>
    ${options.map(
      ([each, text]) => html`<button type="button" aria-pressed=${each === value}
        onClick=${() => onChange(each)}>${text}</button>`,
    )}
  </div>`;
}

/** Searches after a pause in typing, and never for half-composed pinyin. `/` focuses it. */
export function SearchBox({ label, value = "", onSearch }) {
  const [text, setText] = useState(value);
  const input = useRef();
  const timer = useRef();
  useEffect(() => setText((typed) => (typed.trim() === value ? typed : value)), [value]);
  useEffect(() => {
    const focus = (event) => {
      if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
      event.preventDefault();
      input.current.focus();
    };
    addEventListener("keydown", focus);
    return () => {
      removeEventListener("keydown", focus);
      clearTimeout(timer.current);
    };
  }, []);
  const typed = ({ target, isComposing }) => {
    setText(target.value);
    clearTimeout(timer.current);
    if (isComposing) return;
    timer.current = setTimeout(() => onSearch(target.value.trim()), TYPING_PAUSE_MILLISECONDS);
  };
  const searchAtOnce = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault(); // in a dialog, it would submit
    clearTimeout(timer.current);
    onSearch(event.target.value.trim());
  };
  return html`<div class="search">
    <${Icon} name="search" />
    <input ref=${input} type="search" value=${text} maxlength="200" aria-label=${label}
      title=${t("All the words must occur. Use OR, NOT and quotation marks for more.")}
      placeholder=${label} onInput=${typed} oncompositionend=${typed} onKeyDown=${searchAtOnce} />
  </div>`;
}

/** A filter in force, which a click removes. */
export function Filter({ label, title = t("Remove this filter"), onRemove }) {
  return html`<button type="button" class="filter" title=${title} onClick=${onRemove}>
    <span class="one-line">${label}</span><${Icon} name="close" />
  </button>`;
}

/** A share from 0 to 1, as a bar. */
export function Bar({ share, kind = "" }) {
  return html`<span class="bar ${kind}" aria-hidden="true">
    <span style=${{ width: `${Math.max(0, share) * 100}%` }} />
  </span>`;
}

export function Panel({ title, aside, kind = "", children }) {
  return html`<section class="panel ${kind}" aria-label=${title}>
    <header><h2>${title}</h2>${aside}</header>
    ${children}
  </section>`;
}
