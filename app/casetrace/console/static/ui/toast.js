// Says what an action did, or why it was refused.

import { apiKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useEffect } from "../core/preact.js";
import { route } from "../core/router.js";
import { createStore, useStore } from "../core/store.js";
import { Problem } from "../problems/problem.js";
import { ActionButton } from "./controls.js";
import { IconButton } from "./icon.js";

const MILLISECONDS = 12_000;
const current = createStore(null);
const dismiss = () => current.set(null);
apiKey.subscribe(dismiss); // a refusal was of the key before

/** `link` is `{href, label}`, and `undo` a function. */
export const announce = (message, { link, undo } = {}) => current.set({ message, link, undo });
export const announceError = (error, title) => current.set({ error, title, place: route.get().place });
route.subscribe(() => current.get()?.error && current.get().place !== route.get().place && dismiss());

export function Toast() {
  const toast = useStore(current);
  useEffect(() => {
    const dismissUnlessInUse = () => document.querySelector(".toast:is(:hover, :focus-within)") || dismiss();
    const timer = toast?.message && setInterval(dismissUnlessInUse, MILLISECONDS);
    return () => clearInterval(timer);
  }, [toast]);
  return html`<div class="toast-place" aria-live="polite">
    ${toast &&
    html`<div class="toast ${toast.error ? "refusal" : ""}">
      ${toast.error ? html`<${Problem} ...${toast} />` : html`<p>${toast.message}</p>`}
      ${toast.link && html`<a href=${toast.link.href} onClick=${dismiss}>${toast.link.label}</a>`}
      ${toast.undo &&
      html`<${ActionButton} key=${toast} class="link" action=${toast.undo} onError=${announceError}>
        ${t("Undo")}
      <//>`}
      <${IconButton} icon="close" label=${t("Dismiss")} onClick=${dismiss} />
    </div>`}
  </div>`;
}
