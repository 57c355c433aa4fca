// The form that makes a watch, or changes one.

import { CasePicker } from "../case/case-picker.js";
import { getAll, send } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { textOf, wordsOf } from "../core/word-lists.js";
import { Problem } from "../problems/problem.js";
import { Field, Select } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { DAY, HOUR, MINUTE, SpanSelect, useDraft, useObjection } from "../ui/fields.js";
import { Icon, IconButton } from "../ui/icon.js";
import { announce } from "../ui/toast.js";
import { TYPES } from "./alert.js";
import { CaseChip, Chips, TermsField, WORD_LISTS } from "./conditions.js";

const COOLDOWNS = [5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
const TRIGGERS = {
  new_case: t("A new incident is found"),
  stage: t("A case reaches a stage, such as an arrest or a verdict"),
  spike: t("A case has twice its usual reports in a day"),
  report: t("Each report as it comes, but not its copies"),
  briefing: t("The day's cases, at a time that you set"),
};
const BLANK = {
  name: "", any: [], all: [], none: [], region: null, case_ids: [], on: ["new_case", "stage"],
  channel: null, cooldown_seconds: 0, at: "08:00",
};

// How a field is shown, and how it is read back.
const asIs = (value) => value;
const AS_WORDS = [textOf, wordsOf];
const AS_OPTIONAL = [(text) => text ?? "", (text) => text.trim() || null];
const FORMS = {
  name: [asIs, asIs], any: AS_WORDS, all: AS_WORDS, none: AS_WORDS, region: AS_OPTIONAL,
  case_ids: [asIs, asIs], on: [asIs, asIs], channel: AS_OPTIONAL,
  cooldown_seconds: [String, Number], at: [asIs, (time) => time || undefined],
};

const shownOf = (watch) =>
  Object.fromEntries(Object.entries(FORMS).map(([name, [show]]) => [name, show(watch[name])]));
const read = (values, names) =>
  Object.fromEntries(names.map((name) => [name, FORMS[name][1](values[name])]));

function Matching({ draft, onPick }) {
  const { any, all, case_ids: cases } = draft.values;
  const chip = (id) => html`<${CaseChip} key=${id} id=${id}>
    <${IconButton} icon="close" label=${t("Remove this case")}
      onClick=${() => draft.set("case_ids", cases.filter((each) => each !== id))} />
  <//>`;
  return html`<fieldset class="form-part">
    <legend>${t("What to watch")}</legend>
    <small>
      ${t("All that you fill in must hold. With nothing, it watches the whole corpus. Separate words with commas.")}
    </small>
    <div class="fields halves">
      ${Object.entries(WORD_LISTS).map(
        ([name, label]) => html`<${TermsField} label=${label} ...${draft.input(name)}
          wanted=${name === "none" ? `${any}\n${all}` : ""} />`,
      )}
      <${Field} label=${t("Region")}>
        <input maxlength="100" placeholder=${t("Such as a province or a city")}
          ...${draft.input("region")} />
      <//>
    </div>
    ${cases.length > 0 && html`<${Chips} items=${cases} chip=${chip} />`}
    <button type="button" class="link" onClick=${onPick}>
      <${Icon} name="plus" />${cases.length ? t("Add more cases") : t("Only certain cases")}
    </button>
  </fieldset>`;
}

function Triggers({ corpus, draft, saved }) {
  const { on } = draft.values;
  const first = useObjection(on.length ? "" : t("Tick at least one of these."));
  const toggle = (type) =>
    draft.set("on", on.includes(type) ? on.filter((each) => each !== type) : [...on, type]);
  return html`<fieldset class="form-part">
    <legend>${t("When to alert")}</legend>
    ${Object.entries(TRIGGERS).map(
      ([type, hint], at) => html`<label class="check">
        <input ref=${at ? undefined : first} type="checkbox" name="on" checked=${on.includes(type)}
          onChange=${() => toggle(type)} />
        <span>${TYPES[type].name} <small>${hint}</small></span>
      </label>`,
    )}
    <div class="fields halves">
      <${Field} label=${t("Pause between alerts")}
        hint=${t("Alerts of the same type wait this long, and then come as one digest.")}>
        <${SpanSelect} usual=${COOLDOWNS} stored=${saved.cooldown_seconds} zero=${t("No pause")}
          ...${draft.select("cooldown_seconds")} />
      <//>
      ${on.includes("briefing") &&
      html`<${Field} label=${t("Time of the briefing")}
        hint=${t("In the zone {zone}. Before noon it tells of yesterday, and later of the day so far.", { zone: corpus.timezone })}>
        <input type="time" required ...${draft.input("at")} />
      <//>`}
    </div>
  </fieldset>`;
}

function NameAndChannel({ draft, saved }) {
  const channels = useLoaded("channels", () => getAll("channels"));
  const names = channels.data?.map(({ name }) => name) ?? [];
  const options = [["", t("Nowhere: show them only here")], ...names.map((name) => [name, name])];
  if (saved.channel && !names.includes(saved.channel)) {
    const name = saved.channel;
    options.push([name, channels.data ? t("{name} (no longer exists)", { name }) : name]);
  }
  return html`<div class="fields halves">
      <${Field} label=${t("Name")}>
        <input required maxlength="200" pattern=${String.raw`.*\S.*`} ...${draft.input("name")} />
      <//>
      <${Field} label=${t("Send alerts to")}>
        <${Select} options=${options} ...${draft.select("channel")} />
      <//>
      ${channels.data?.length === 0 &&
      html`<small class="whole-row">
        ${t("There are no channels, so alerts only show here. Whoever runs this service can add one, such as a group chat or a mailbox.")}
      </small>`}
    </div>
    <${Problem} error=${channels.error} retry=${channels.retry} />`;
}

/** A `watch` with no id gives the values that a new one starts with. */
export function WatchDialog({ corpus, watch, onClose }) {
  const [saved] = useState(() => shownOf({ ...BLANK, ...watch }));
  const draft = useDraft(saved);
  const [picking, setPicking] = useState(false);
  async function create() {
    await send("POST", path`corpora/${corpus.name}/watches`, read(draft.values, Object.keys(FORMS)));
    refresh();
    announce(t("Made the watch. It sees what happens from now on."));
  }
  async function update() {
    const edited = Object.keys(draft.edits);
    if (!edited.length) return;
    await send("PATCH", path`watches/${watch.id}`, read(draft.values, edited)).finally(refresh);
    announce(t("Saved the watch"));
  }
  function addCases(chosen) {
    draft.set("case_ids", [...new Set([...draft.values.case_ids, ...chosen.map(({ id }) => id)])]);
  }
  // The picker stands beside the form, since no form may be inside another.
  return html`
    <${Dialog} title=${watch?.id ? t("Edit the watch") : t("New watch")} action=${t("Save")} wide
      onSubmit=${watch?.id ? update : create} onClose=${onClose}>
      <${NameAndChannel} draft=${draft} saved=${saved} />
      <${Matching} draft=${draft} onPick=${() => setPicking(true)} />
      <${Triggers} corpus=${corpus} draft=${draft} saved=${saved} />
    <//>
    ${picking &&
    html`<${CasePicker} corpus=${corpus} several title=${t("Choose the cases to watch")}
      action=${t("Add")} onPick=${addCases} onClose=${() => setPicking(false)} />`}
  `;
}
