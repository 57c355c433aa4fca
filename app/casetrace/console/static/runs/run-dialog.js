// Asks for a run. The methods, their presets and their parameters all come from /v1/methods.

import { send } from "../core/api.js";
import { addDays } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { navigate } from "../core/router.js";
import { path } from "../core/urls.js";
import { Field, Select, Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { Loaded } from "../ui/states.js";
import { activatesByDefault, ActivationChoice, useLiveRun } from "./activation-choice.js";
import { DEVICES, useMethods } from "./methods.js";
import { methodName, presetName } from "./names.js";
import {
  changedParameters,
  MatcherField,
  ParameterFields,
  useMatcherNames,
} from "./parameter-fields.js";

const UNTOUCHED = {
  n_clusters: "",
  granularity: "0.5",
  since: "",
  until: "",
  seed: "0",
  device: "auto",
  params: {},
};
const LARGEST_SEED = 2 ** 32 - 1;
const LAST_DAY = "9998-12-31"; // without it, a browser lets a year have six digits

function requestFrom(form, method, preset, matcher) {
  return {
    method: method.name,
    preset: preset.name,
    n_clusters: form.n_clusters ? Number(form.n_clusters) : null,
    granularity: form.n_clusters ? 0.5 : Number(form.granularity),
    since: form.since || null,
    until: form.until ? addDays(form.until, 1) : null, // the form's last day counts, the API's not
    seed: Number(form.seed),
    device: form.device,
    params: changedParameters(method, preset, { ...form.params, ...(matcher && { matcher }) }),
  };
}

/** The props that tie an input to its part of the form. */
const bound = (name, form, change) => ({
  name,
  value: form[name],
  onInput: (event) => change({ [name]: event.target.value }),
});

function MethodFields({ methods, method, preset, change }) {
  const options = (all, label) => all.map(({ name }) => [name, label(name)]);
  return html`<div class="fields pair">
    <${Field} label=${t("Method")}>
      <${Select} name="method" options=${options(methods, methodName)} value=${method.name}
        onChange=${(name) => change({ method: name, preset: null, params: {} })} />
    <//>
    <${Field} label=${t("Preset")}>
      <${Select} name="preset" options=${options(method.presets, presetName)} value=${preset.name}
        onChange=${(name) => change({ preset: name, params: {} })} />
    <//>
    <small class="whole-row">${method.description}</small>
  </div>`;
}

function Grouping({ needsCount, form, change }) {
  return html`<div class="fields pair">
    <${Field} label=${t("Number of cases")}>
      <input ...${bound("n_clusters", form, change)} type="number" min="1" required=${needsCount}
        placeholder=${needsCount ? t("Required") : t("Automatic")} />
    <//>
    <div class="field">
      <label>
        <span>${t("Granularity")}</span>
        <input type="range" min="0" max="1" step="0.05" ...${bound("granularity", form, change)}
          disabled=${needsCount || form.n_clusters !== ""} />
      </label>
      <small class="scale">
        <span>${t("Broad")}</span><b>${form.granularity}</b><span>${t("Narrow")}</span>
      </small>
    </div>
  </div>`;
}

function MoreOptions({ form, change }) {
  return html`<details class="fold">
    <summary>${t("Dates and more options")}</summary>
    <div class="fields pair">
      <${Field} label=${t("First day of reports")}>
        <input ...${bound("since", form, change)} type="date" max=${LAST_DAY} />
      <//>
      <${Field} label=${t("Last day of reports")}>
        <input ...${bound("until", form, change)} type="date" min=${form.since} max=${LAST_DAY} />
      <//>
      <${Field} label=${t("Seed")}>
        <input ...${bound("seed", form, change)} type="number" required min="0"
          max=${LARGEST_SEED} />
      <//>
      <${Field} label=${t("Device")}>
        <${Select} name="device" options=${Object.entries(DEVICES)} value=${form.device}
          onChange=${(device) => change({ device })} />
      <//>
    </div>
  </details>`;
}

function RunDialog({ corpus, then, onClose }) {
  const [form, setForm] = useState(UNTOUCHED);
  const change = (changes) => setForm((last) => ({ ...last, ...changes }));
  const methods = useMethods();
  const liveRun = useLiveRun(corpus.name);
  const chosen = (all, name) => all?.find((each) => each.name === name) ?? all?.[0];
  const method = chosen(methods.data, form.method);
  const preset = chosen(method?.presets, form.preset);
  const needsMatcher = Boolean(preset && "matcher" in preset.params);
  const matchers = useMatcherNames(needsMatcher);
  const matcher = matchers.data?.find((name) => name === form.matcher) ?? matchers.data?.[0];

  const request = method && requestFrom(form, method, preset, matcher);
  const activate = request && (form.activate ?? activatesByDefault(request, preset, liveRun.data));
  const ready = Boolean(request && liveRun.data !== undefined && (matcher || !needsMatcher));
  async function start() {
    await send("POST", path`corpora/${corpus.name}/runs`, { ...request, activate });
    if (then) navigate(then);
    refresh();
  }
  const fields = () => html`
    <div class="run-settings stack">
      <${MethodFields} methods=${methods.data} method=${method} preset=${preset} change=${change} />
      ${needsMatcher &&
      html`<${MatcherField} names=${matchers} value=${matcher}
        onChange=${(name) => change({ matcher: name })} />`}
      <${Grouping} needsCount=${preset.needs_n_clusters} form=${form} change=${change} />
      <${MoreOptions} form=${form} change=${change} />
      <details class="fold">
        <summary>${t("Parameters")}</summary>
        <${ParameterFields} method=${method} preset=${preset} typed=${form.params}
          onChange=${(params) => change({ params })} />
      </details>
    </div>
    <${Loaded} resource=${liveRun} rows=${1}>
      ${(run) => html`<${ActivationChoice} request=${request} isFirst=${!run} value=${activate}
        onChange=${(value) => change({ activate: value })} />`}
    <//>
  `;
  return html`<${Dialog} title=${t("Start a run")} action=${t("Start")} wide ready=${ready}
    onSubmit=${start} onClose=${onClose}>
    <${Loaded} resource=${methods}>${fields}<//>
  <//>`;
}

/** `then` is a link to follow once the run is queued. */
export function StartRunButton({ corpus, then }) {
  const [open, setOpen] = useState(false);
  return html`
    <${Writable}>
      <button class="primary" disabled=${!corpus.document_count} onClick=${() => setOpen(true)}>
        <${Icon} name="play" />${t("Start a run")}
      </button>
    <//>
    ${open && html`<${RunDialog} corpus=${corpus} then=${then} onClose=${() => setOpen(false)} />`}
  `;
}
