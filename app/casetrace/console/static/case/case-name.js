// A case's heading, which is also where it is renamed.

import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { rename } from "../corrections/corrections.js";
import { Writable } from "../ui/controls.js";
import { IconButton } from "../ui/icon.js";
import { announceError } from "../ui/toast.js";

export function CaseName({ corpus, case: shown }) {
  const [editing, setEditing] = useState(null); // null until it is first edited
  const box = useRef();
  useLayoutEffect(() => {
    if (editing === null) return;
    const control = box.current.querySelector("input, button");
    control.focus();
    control.select?.();
  }, [editing]);
  const saving = useAction(async (name) => {
    if (name !== shown.short_name) await rename(corpus, shown.id, name);
    setEditing(false);
  }, announceError);
  const submit = (event) => {
    event.preventDefault();
    saving.run(new FormData(event.currentTarget).get("name").trim());
  };
  const leave = ({ key, isComposing }) => key === "Escape" && !isComposing && setEditing(false);
  return html`<div class="case-title" ref=${box}>
    ${editing
      ? html`<form class="row grow" onSubmit=${submit} onKeyDown=${leave}>
          <input class="grow" name="name" defaultValue=${shown.short_name} maxlength="200"
            autocomplete="off" aria-label=${t("Name")}
            placeholder=${t("Leave it empty for the automatic name")} />
          <button class="primary" aria-busy=${saving.busy}>${t("Save")}</button>
          <button type="button" onClick=${() => setEditing(false)}>${t("Cancel")}</button>
        </form>`
      : html`
          <h1>${shown.short_name}</h1>
          <${Writable}>
            <${IconButton} icon="edit" label=${t("Rename")} onClick=${() => setEditing(true)} />
          <//>
        `}
  </div>`;
}
