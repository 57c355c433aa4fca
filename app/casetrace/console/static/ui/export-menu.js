import { download } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef } from "../core/preact.js";
import { useAction } from "../core/resources.js";
import { Icon } from "./icon.js";
import { announceError } from "./toast.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines" };

export function ExportMenu({ path, query }) {
  const menu = useRef();
  const close = () => {
    menu.current.open = false;
    menu.current.firstElementChild.focus();
  };
  const exporting = useAction((format) => {
    close();
    return download(path, { ...query, format });
  }, announceError);
  useEffect(() => {
    const closeIfOutside = ({ target }) => {
      if (!menu.current.contains(target)) menu.current.open = false;
    };
    addEventListener("click", closeIfOutside);
    return () => removeEventListener("click", closeIfOutside);
  }, []);
  return html`<details class="menu" ref=${menu} onKeyDown=${({ key }) => key === "Escape" && close()}>
    <summary class="button" aria-busy=${exporting.busy}>
      <${Icon} name="download" />${t("Export")}
    </summary>
    <div>
      ${Object.entries(FORMATS).map(
        ([format, name]) => html`<button onClick=${() => exporting.run(format)}>${name}</button>`,
      )}
    </div>
  </details>`;
}
