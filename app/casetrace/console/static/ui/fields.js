// What the forms of settings, watches and known cases share.

import { shortened } from "../core/format.js";
import { useMayWrite } from "../core/key.js";
import { locale, t } from "../core/language.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../core/preact.js";
import { createStore, useStore } from "../core/store.js";
import { wordsOf } from "../core/word-lists.js";
import { Field, Select } from "./controls.js";

const LONGEST_WORD = 100;
export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/**
 * What has been typed over the `saved` values, so that a field which was left alone follows them.
 * `edits` has `{before, after}` for each other field. A `store` keeps them beyond the form's life.
 */
export function useDraft(saved, store) {
  const [kept] = useState(() => store ?? createStore({}));
  const edits = useStore(kept);
  const mayWrite = useMayWrite();
  const values = { ...saved };
  Object.entries(edits).forEach(([name, { after }]) => (values[name] = after));
  function set(name, after) {
    const { [name]: edit, ...others } = kept.get();
    const before = edit ? edit.before : saved[name];
    kept.set(after === before ? others : { ...others, [name]: { before, after } });
  }
  return {
    values,
    edits,
    set,
    input: (name) => ({
      name,
      value: values[name],
      readOnly: !mayWrite,
      autocomplete: "off",
      onInput: ({ target }) => set(name, target.value),
    }),
    select: (name) => ({
      name,
      value: values[name],
      disabled: !mayWrite,
      onChange: (value) => set(name, value),
    }),
  };
}

/** A ref for a control, whose form the browser does not submit while there is an `objection`. */
export function useObjection(objection) {
  const control = useRef();
  useLayoutEffect(() => control.current.setCustomValidity(objection ?? ""), [objection]);
  return control;
}

export function tooLong(words) {
  const word = words.find((each) => [...each].length > LONGEST_WORD);
  return word && t("“{word}” is too long. Is a comma missing?", { word: shortened(word, 20) });
}

export function ListField({ label, hint, objection, ...input }) {
  return html`<${Field} label=${label} hint=${hint}>
    <textarea ref=${useObjection(objection)} class="growing" spellcheck=${false} ...${input} />
  <//>`;
}

/** `check` gives what is wrong with the words, if anything. */
export function WordsField({ most, check, ...field }) {
  const words = useMemo(() => wordsOf(field.value), [field.value]);
  const tooMany = words.length > most && t("Give at most {n} words here.", { n: most });
  return html`<${ListField} ...${field} objection=${tooMany || tooLong(words) || check?.(words)} />`;
}

/** In the largest unit that gives it exactly. */
export function timeSpan(seconds) {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, size] = units.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return (seconds / size).toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" });
}

/** Offers the `usual` spans, and a `stored` one that is not among them. 0 reads as `zero`. */
export function SpanSelect({ usual, stored, zero, ...select }) {
  const spans = [...new Set([0, ...usual, Number(stored), Number(select.value)])];
  const options = spans.sort((a, b) => a - b).map((n) => [String(n), n ? timeSpan(n) : zero]);
  return html`<${Select} options=${options} ...${select} />`;
}

/** The `first` zone, and then all that the browser knows. */
export function ZoneSelect({ first, ...select }) {
  const known = useMemo(() => Intl.supportedValuesOf("timeZone"), []);
  const zones = [...new Set([first, select.value, "UTC", ...known])];
  return html`<${Select} options=${zones.map((zone) => [zone, zone])} ...${select} />`;
}
