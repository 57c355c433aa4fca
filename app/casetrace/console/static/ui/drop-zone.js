import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { Icon } from "./icon.js";

export function DropZone({ title, onFile }) {
  const [over, setOver] = useState(false);
  const hover = (event) => {
    event.preventDefault();
    setOver(event.type === "dragover");
  };
  const drop = (event) => {
    hover(event);
    if (event.dataTransfer.files.length) onFile(event.dataTransfer.files[0]);
  };
  const choose = ({ target }) => {
    if (target.files.length) onFile(target.files[0]);
    target.value = ""; // or the same file could not be chosen twice
  };
  return html`<label class="drop-zone ${over ? "over" : ""}" onDragOver=${hover}
    onDragLeave=${hover} onDrop=${drop}>
    <input type="file" class="unseen" onChange=${choose} />
    <span class="badge-icon"><${Icon} name="upload" /></span>
    <strong>${title}</strong>
    <span class="muted">
      ${t("CSV, Excel, JSON, RSS, plain text or a zip. You see a preview before anything is imported.")}
    </span>
    <span class="button">${t("Choose a file")}</span>
  </label>`;
}
