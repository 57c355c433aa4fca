// A form for a method's parameters. `typed` has the text of each that the user has touched.

import { getAll } from "../core/api.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { Field, Select } from "../ui/controls.js";
import { Loaded, Notice } from "../ui/states.js";

const isNumeric = ({ type }) => type === "integer" || type === "number";

function Control({ parameter, value, onChange }) {
  const name = `params.${parameter.name}`;
  if (parameter.choices) {
    return html`<${Select} name=${name} options=${parameter.choices} value=${value}
      onChange=${onChange} />`;
  }
  const rules = isNumeric(parameter) && {
    type: "number",
    required: true,
    min: parameter.minimum,
    max: parameter.maximum,
    step: parameter.type === "integer" ? 1 : "any",
  };
  return html`<input name=${name} ...${rules} value=${value}
    onInput=${(event) => onChange(event.target.value)} />`;
}

/** Leaves out those that the preset does not use, and the matcher, which has a menu of its own. */
export function ParameterFields({ method, preset, typed, onChange }) {
  const isShown = ({ name, "x-preset": only = preset.name }) =>
    name !== "matcher" && only === preset.name;
  const field = ({ name, ...rules }) => html`<${Field} key=${name}
    label=${html`<code>${name}</code>`} hint=${rules.description}>
    <${Control} parameter=${{ name, ...rules }} value=${typed[name] ?? String(preset.params[name])}
      onChange=${(text) => onChange({ ...typed, [name]: text })} />
  <//>`;
  return html`<div class="fields pair">${method.parameters.filter(isShown).map(field)}</div>`;
}

/** Only those that differ from the preset's, so that a repeated run is known as one. */
export function changedParameters(method, preset, typed) {
  const changed = {};
  for (const { name, type } of method.parameters.filter((each) => each.name in typed)) {
    const text = typed[name];
    const value = isNumeric({ type }) ? Number(text) : type === "boolean" ? text === "true" : text;
    if (value !== preset.params[name]) changed[name] = value;
  }
  return changed;
}

/** The names of the matchers that a run can use. Nothing is fetched unless they are `wanted`. */
export function useMatcherNames(wanted) {
  return useLoaded(wanted ? "matchers" : null, async () =>
    (await getAll("matchers")).filter((each) => each.status === "succeeded").map(({ name }) => name),
  );
}

export function MatcherField({ names, value, onChange }) {
  return html`<${Loaded} resource=${names} rows=${1}>
    ${(all) =>
      all.length
        ? html`<${Field} label=${t("Matcher")}>
            <${Select} name="params.matcher" options=${all.map((name) => [name, name])}
              value=${value} onChange=${onChange} />
          <//>`
        : html`<${Notice} kind="warning">
            <p>${t("This method needs a trained matcher, and there is none yet.")}</p>
            <a href="#/matcher">${t("Train a matcher")}</a>
          <//>`}
  <//>`;
}
