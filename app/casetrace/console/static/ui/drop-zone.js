// A place for files. While it is shown, they can be dropped anywhere on the page.

import { askForKey, keyRights, useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { useStore } from "../core/store.js";
import { Icon } from "./icon.js";
import { Notice } from "./states.js";

let shown = null; // a ref to `{setOver, onFiles}` of the zone on the screen

// Also where there is no zone, or the browser would leave the console to open the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    const { dataTransfer } = event;
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const zone = document.querySelector("dialog[open]") ? null : shown?.current;
    zone?.setOver(type === "dragover");
    if (type === "dragover") dataTransfer.dropEffect = zone ? "copy" : "none";
    if (type === "drop" && dataTransfer.files.length) zone?.onFiles([...dataTransfer.files]);
  });
}

function Zone({ title, small, onFiles }) {
  const [over, setOver] = useState(false);
  const zone = useRef();
  zone.current = { setOver, onFiles };
  useLayoutEffect(() => {
    shown = zone;
    return () => {
      if (shown === zone) shown = null;
    };
  }, []);
  const choose = ({ target }) => {
    if (target.files.length) onFiles([...target.files]);
    target.value = ""; // or the same file could not be chosen twice
  };
  return html`<label class="drop-zone ${small ? "small" : ""} ${over ? "over" : ""}">
    <input type="file" multiple class="unseen" onChange=${choose} />
    ${!small && html`<span class="badge-icon"><${Icon} name="upload" /></span>`}
    <strong>${title}</strong>
    ${!small &&
    html`<span class="muted">
      ${t("CSV, Excel, JSON, RSS, plain text or a zip. You see a preview before anything is imported.")}
    </span>`}
    <span class="button">${t("Choose files")}</span>
  </label>`;
}

/** A read-only key is told why there is none. */
export function DropZone(props) {
  const rights = useStore(keyRights);
  if (useMayWrite()) return html`<${Zone} ...${props} />`;
  if (!rights) return null;
  return html`<${Notice} icon="key">
    ${t("Your key can only read, so it cannot import files.")}${" "}
    <button class="link" onClick=${() => askForKey()}>${t("Change the key")}</button>
  <//>`;
}
