// Menus of the formats in which something can be saved.

import { download } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef, useState } from "../core/preact.js";
import { Icon } from "./icon.js";
import { announceError } from "./toast.js";

function DownloadMenu({ label, formats, path, query, note }) {
  const menu = useRef();
  const [underWay, setUnderWay] = useState(0);
  const close = () => {
    menu.current.open = false;
    menu.current.firstElementChild.focus();
  };
  async function save(format) {
    close();
    setUnderWay((count) => count + 1);
    await download(path, { ...query, format }).catch(announceError);
    setUnderWay((count) => count - 1);
  }
  useEffect(() => {
    const closeIfOutside = ({ target }) => {
      if (!menu.current.contains(target)) menu.current.open = false;
    };
    addEventListener("click", closeIfOutside);
    return () => removeEventListener("click", closeIfOutside);
  }, []);
  return html`<details class="menu" ref=${menu} onKeyDown=${({ key }) => key === "Escape" && close()}>
    <summary class="button" aria-busy=${underWay > 0}><${Icon} name="download" />${label}</summary>
    <div>
      ${note && html`<small>${note}</small>`}
      ${Object.entries(formats).map(
        ([format, name]) => html`<button onClick=${() => save(format)}>${name}</button>`,
      )}
    </div>
  </details>`;
}

/** For rows of documents. `note` says which. */
export const ExportMenu = (props) => html`<${DownloadMenu} label=${t("Export")}
  formats=${{ xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines" }} ...${props} />`;

/** For a briefing, or a case's report. */
export const PageMenu = (props) => html`<${DownloadMenu} label=${t("Download")}
  formats=${{ docx: "Word", md: "Markdown" }} ...${props} />`;
