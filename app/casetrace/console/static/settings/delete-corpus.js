import { send } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { navigate } from "../core/router.js";
import { path } from "../core/urls.js";
import { Field } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";

export function DeleteCorpus({ corpus: { name } }) {
  const [typed, setTyped] = useState(null);
  async function remove() {
    await send("DELETE", path`corpora/${name}`);
    navigate("#/");
  }
  return html`<div>
    <button class="harmful" onClick=${() => setTyped("")}>
      <${Icon} name="trash" />${t("Delete this corpus")}
    </button>
    ${typed !== null &&
    html`<${Dialog} title=${t("Delete this corpus")} action=${t("Delete")} danger
      ready=${typed === name} onSubmit=${remove} onClose=${() => setTyped(null)}>
      <p>${t("Its documents, cases, corrections and runs are deleted for good.")}</p>
      <${Field} label=${t("Type {name} to confirm", { name })}>
        <input value=${typed} onInput=${(event) => setTyped(event.target.value)} />
      <//>
    <//>`}
  </div>`;
}
