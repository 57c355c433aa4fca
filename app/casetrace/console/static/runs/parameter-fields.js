// A form for a method's parameters, from their JSON Schema.

import { html } from "../core/preact.js";
import { Field } from "../ui/controls.js";

const fieldName = (parameter) => `params.${parameter}`;
const isNumeric = ({ type }) => type === "integer" || type === "number";

function control(name, rules, value) {
  const choices = rules.type === "boolean" ? [true, false] : rules.enum;
  if (choices) {
    return html`<select name=${name}>
      ${choices.map((each) => html`<option defaultSelected=${each === value}>${`${each}`}</option>`)}
    </select>`;
  }
  if (!isNumeric(rules)) return html`<input name=${name} defaultValue=${value} />`;
  return html`<input name=${name} type="number" required defaultValue=${value} min=${rules.minimum}
    max=${rules.maximum} step=${rules.type === "integer" ? 1 : "any"} />`;
}

export function ParameterFields({ schema, values }) {
  return html`<div class="fields pair">
    ${Object.entries(schema.properties).map(
      ([name, rules]) => html`<${Field} label=${html`<code>${name}</code>`} hint=${rules.description}>
        ${control(fieldName(name), rules, values[name])}
      <//>`,
    )}
  </div>`;
}

/** Only those that differ from the preset's `values`, so that a repeated run is known as one. */
export function changedParameters(fields, schema, values) {
  const changed = {};
  for (const [name, rules] of Object.entries(schema.properties)) {
    const text = fields[fieldName(name)];
    const value = isNumeric(rules) ? Number(text) : rules.type === "boolean" ? text === "true" : text;
    if (value !== values[name]) changed[name] = value;
  }
  return changed;
}
