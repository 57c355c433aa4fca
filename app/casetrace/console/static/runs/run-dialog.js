// Asks for a run. The methods, their presets and their parameters all come from /v1/methods.

import { send } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useResource } from "../core/resources.js";
import { navigate } from "../core/router.js";
import { path } from "../core/urls.js";
import { Field, Select } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { Loaded } from "../ui/states.js";
import { changedParameters, ParameterFields } from "./parameter-fields.js";

const DEVICES = [["auto", t("Automatic")], ["cpu", "CPU"], ["cuda", "GPU"]];
const ACTIVATIONS = [
  ["", t("If it is the first, or repeats the active run")],
  ["true", t("Always")],
  ["false", t("Never")],
];

const named = (each) => [each.name, each.name];

function requestFrom(fields, method, preset) {
  return {
    method: method.name,
    preset: preset.name,
    n_clusters: fields.n_clusters ? Number(fields.n_clusters) : null,
    granularity: Number(fields.granularity ?? 0.5),
    since: fields.since || null,
    until: fields.until || null,
    seed: Number(fields.seed),
    device: fields.device,
    activate: fields.activate ? fields.activate === "true" : null,
    params: changedParameters(fields, method.params_schema, preset.params),
  };
}

function Grouping({ needsCount }) {
  const [count, setCount] = useState("");
  const [granularity, setGranularity] = useState("0.5");
  return html`<div class="fields pair">
    <${Field} label=${t("Number of cases")}>
      <input name="n_clusters" type="number" min="1" required=${needsCount} value=${count}
        placeholder=${needsCount ? t("Required") : t("Automatic")}
        onInput=${(event) => setCount(event.target.value)} />
    <//>
    <div class="field">
      <label>
        <span>${t("Granularity")}</span>
        <input name="granularity" type="range" min="0" max="1" step="0.05" value=${granularity}
          disabled=${needsCount || count !== ""}
          onInput=${(event) => setGranularity(event.target.value)} />
      </label>
      <small class="scale"><span>${t("Broad")}</span><b>${granularity}</b><span>${t("Narrow")}</span></small>
    </div>
  </div>`;
}

function MoreOptions({ method, preset }) {
  return html`<details class="fold">
    <summary>${t("More options")}</summary>
    <div class="fields pair">
      <${Field} label=${t("Published from")}><input name="since" type="date" /><//>
      <${Field} label=${t("Published before")}><input name="until" type="date" /><//>
      <${Field} label=${t("Seed")}><input name="seed" type="number" min="0" defaultValue="0" /><//>
      <${Field} label=${t("Device")}><${Select} name="device" options=${DEVICES} /><//>
    </div>
    <${Field} label=${t("Activate it when it ends")}>
      <${Select} name="activate" options=${ACTIVATIONS} />
    <//>
  </details>
  <details class="fold" key=${`${method.name} ${preset.name}`} open=${"matcher" in preset.params}>
    <summary>${t("Parameters")}</summary>
    <${ParameterFields} schema=${method.params_schema} values=${preset.params} />
  </details>`;
}

function RunDialog({ corpus, then, onClose }) {
  const methods = useResource("methods", {}, { lasting: true });
  const [choice, setChoice] = useState({});
  const items = methods.data?.items ?? [];
  const method = items.find((each) => each.name === choice.method) ?? items[0];
  const preset = method?.presets.find((each) => each.name === choice.preset) ?? method?.presets[0];
  async function start(fields) {
    await send("POST", path`corpora/${corpus.name}/runs`, requestFrom(fields, method, preset));
    if (then) navigate(then);
    refresh();
  }
  return html`<${Dialog} title=${t("Start a run")} action=${t("Start")} wide ready=${Boolean(method)}
    onSubmit=${start} onClose=${onClose}>
    <${Loaded} resource=${methods}>
      ${() => html`
        <div class="fields pair">
          <${Field} label=${t("Method")}>
            <${Select} options=${items.map(named)} value=${method.name}
              onChange=${(name) => setChoice({ method: name })} />
          <//>
          <${Field} label=${t("Preset")}>
            <${Select} options=${method.presets.map(named)} value=${preset.name}
              onChange=${(name) => setChoice({ method: method.name, preset: name })} />
          <//>
          <small class="whole-row">${t(method.description)}</small>
        </div>
        <${Grouping} needsCount=${preset.needs_n_clusters} />
        <${MoreOptions} method=${method} preset=${preset} />
      `}
    <//>
  <//>`;
}

/** `then` is a link to follow once the run is queued. */
export function StartRunButton({ corpus, then }) {
  const [open, setOpen] = useState(false);
  return html`
    <button class="primary" disabled=${!corpus.document_count} onClick=${() => setOpen(true)}>
      <${Icon} name="play" />${t("Start a run")}
    </button>
    ${open && html`<${RunDialog} corpus=${corpus} then=${then} onClose=${() => setOpen(false)} />`}
  `;
}
