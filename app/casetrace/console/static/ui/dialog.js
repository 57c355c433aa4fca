// A modal form. The browser's own <dialog> keeps the focus inside, and closes on Escape.

import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { Problem } from "../problems/problem.js";

export const STAY_OPEN = Symbol("stay open");

/** The browser cannot point at a wrong value in a folded section, and would just do nothing. */
function unfold({ target }) {
  const section = target.closest("details");
  if (section) section.open = true;
}

/** `onSubmit` gets the named fields. The dialog closes, unless it throws or gives `STAY_OPEN`. */
export function Dialog(props) {
  const { title, action, danger, wide, ready = true, extra, onSubmit, onClose, children } = props;
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    // A body that scrolls would take the focus itself.
    if (document.activeElement.matches(".dialog-body")) element.querySelector("input, select")?.focus();
    return () => element.close(); // which gives the focus back
  }, []);
  const submitting = useAction(async (form) => {
    if ((await onSubmit(Object.fromEntries(new FormData(form)))) !== STAY_OPEN) onClose();
  });
  const submit = (event) => {
    event.preventDefault();
    submitting.run(event.currentTarget);
  };
  return html`<dialog ref=${dialog} class=${wide ? "wide" : ""} aria-label=${title}
    onCancel=${onClose}>
    <form onSubmit=${submit} onInvalidCapture=${unfold} onInput=${submitting.clear}>
      <h2>${title}</h2>
      <div class="dialog-body stack">${children}</div>
      <${Problem} error=${submitting.error} />
      <footer>
        <span class="grow">${extra}</span>
        <button type="button" onClick=${onClose}>${t("Cancel")}</button>
        <button class=${danger ? "danger" : "primary"} disabled=${!ready}
          aria-busy=${submitting.busy}>${action}</button>
      </footer>
    </form>
  </dialog>`;
}
