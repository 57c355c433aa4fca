// A corpus's name and first files. It is made only when they are imported.

import { getAll } from "../core/api.js";
import { keyRights } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { useStore } from "../core/store.js";
import { DEFAULT_ZONE } from "../imports/batch.js";
import { FileList } from "../imports/file-list.js";
import { Problem } from "../problems/problem.js";
import { Field, NameField, Panel, Select } from "../ui/controls.js";
import { ZoneSelect } from "../ui/fields.js";
import { Notice } from "../ui/states.js";

const FORM = "new-corpus";

function nameFor(files) {
  const { file } = files.find((each) => !each.error || each.needsChoice) ?? files[0];
  const stem = file.name.normalize().replace(/(\.\w{1,5})+$/, "");
  return stem.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "").slice(0, 64);
}

/** A key that is limited to some corpora can make only those. */
function Name({ name, allowed, onChange }) {
  if (!allowed) {
    return html`<div onInput=${({ target }) => onChange(target.value)}>
      <${NameField} initial=${name} />
    </div>`;
  }
  return html`<${Field} label=${t("Name")} hint=${t("Your key reaches only these corpora.")}>
    <${Select} name="name" options=${allowed.map((each) => [each, each])} value=${name}
      onChange=${onChange} />
  <//>`;
}

export function NewCorpus({ batch }) {
  useLayoutEffect(() => void scrollTo(0, 0), []); // the drop zone was under the corpora
  const corpora = useLoaded("corpora", () => getAll("corpora")).data ?? [];
  const allowed = useStore(keyRights)?.corpora;
  const { draft } = batch;
  const named = (name) => corpora.find((corpus) => corpus.name === name);
  const suggested = allowed?.find((each) => !named(each)) ?? allowed?.[0] ?? nameFor(batch.files);
  const name = allowed?.includes(draft.name) === false ? suggested : (draft.name ?? suggested);
  const isFixed = batch.isSending || Boolean(batch.made);
  const holder = !isFixed && named(name);
  const submit = (event) => {
    event.preventDefault();
    batch.send(name);
  };
  return html`<div class="stack">
    <${Panel} title=${t("New corpus")}>
      <form id=${FORM} class="stack" onSubmit=${submit}>
        <fieldset class="fields corpus-fields" disabled=${isFixed}>
          <${Name} name=${name} allowed=${allowed}
            onChange=${(typed) => batch.changeDraft({ name: typed })} />
          <${Field} label=${t("Description")}>
            <input name="description" value=${draft.description} placeholder=${t("Optional")}
              autocomplete="off"
              onInput=${({ target }) => batch.changeDraft({ description: target.value })} />
          <//>
          <${Field} label=${t("Time zone")}
            hint=${t("For showing times, and reading those with no zone.")}>
            <${ZoneSelect} name="timezone" first=${DEFAULT_ZONE} value=${draft.timezone}
              onChange=${(timezone) => batch.changeDraft({ timezone })} />
          <//>
        </fieldset>
        ${holder
          ? html`<${Notice} kind="warning" role="alert">
              ${t("A corpus has this name already.")}${" "}
              <button type="button" class="link" onClick=${() => batch.moveTo(holder)}>
                ${t("Add the files to it")}
              </button>
            <//>`
          : html`<${Problem} error=${batch.error} />`}
      </form>
    <//>
    <${FileList} batch=${batch} zone=${draft.timezone} form=${FORM} ready=${!holder} />
  </div>`;
}
