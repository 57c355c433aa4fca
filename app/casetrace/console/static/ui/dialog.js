// A modal form. The browser's own <dialog> keeps the focus inside, and closes on Escape.

import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { Problem } from "./states.js";

/** `onSubmit` gets the named fields. If it throws, the dialog stays open and shows why. */
export function Dialog(props) {
  const { title, action, danger, wide, ready = true, extra, onSubmit, onClose, children } = props;
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close(); // which gives the focus back
  }, []);
  const submitting = useAction(async (form) => {
    await onSubmit(Object.fromEntries(new FormData(form)));
    onClose();
  });
  const submit = (event) => {
    event.preventDefault();
    submitting.run(event.currentTarget);
  };
  return html`<dialog ref=${dialog} class=${wide ? "wide" : ""} aria-label=${title}
    onCancel=${onClose}>
    <form onSubmit=${submit}>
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
