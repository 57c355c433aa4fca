// How a file is read: the column of each field, the encoding and the sheet.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { DOCUMENT_FIELDS } from "../problems/wording.js";
import { Field, Select } from "../ui/controls.js";

const ENCODINGS = ["utf-8", "gb18030", "big5", "utf-16", "windows-1252", "shift_jis", "euc-kr"];
const UNDECIDED = "\n"; // no column has this name

const asOptions = (names) => names.map((name) => [name, name]);

function Column({ chosen, field }) {
  const { options, found, layout } = chosen;
  const given = options.columns[field];
  const isAsked = field === "text" && chosen.needsChoice && !given;
  // Without a preview, it is not known which column the service would find.
  const isUndecided = isAsked || (given === undefined && !found);
  const column = isUndecided ? "" : ((given === undefined ? found.columns[field] : given) ?? "");
  const menu = [
    ...(isUndecided ? [[UNDECIDED, isAsked ? t("Choose…") : t("Automatic")]] : []),
    ["", t("None")],
    ...asOptions([...new Set([...layout.column_names, column].filter(Boolean))]),
  ];
  return html`<${Field} label=${DOCUMENT_FIELDS[field]}>
    <${Select} name="columns.${field}" class=${isAsked ? "undecided" : column ? "chosen" : "muted"}
      options=${menu} value=${isUndecided ? UNDECIDED : column}
      onChange=${(name) => chosen.chooseColumn(field, name)} />
  <//>`;
}

export function ReadOptions({ chosen }) {
  const { options, found, error, layout } = chosen;
  const hasColumns = layout.column_names.length > 0;
  const hasSheets = layout.sheet_names.length > 0;
  const isWorkbook = hasSheets && layout.format !== "zip";
  const isText = hasColumns || Boolean(layout.format || options.encoding);
  const hasEncoding = (isText && !isWorkbook) || error?.causes?.[0]?.field === "encoding";
  const automatic = [t("Automatic"), !options.encoding && found?.encoding].filter(Boolean);
  return html`<fieldset class="fields" aria-label=${t("Columns")}>
    ${hasSheets &&
    html`<${Field} label=${t("Sheet")}>
      <${Select} name="sheet" options=${asOptions(layout.sheet_names)}
        value=${options.sheet || layout.sheet}
        onChange=${(sheet) => chosen.chooseReading({ sheet })} />
    <//>`}
    ${hasEncoding &&
    html`<${Field} label=${t("Encoding")}>
      <${Select} name="encoding" options=${[["", automatic.join(" · ")], ...asOptions(ENCODINGS)]}
        value=${options.encoding} onChange=${(encoding) => chosen.chooseReading({ encoding })} />
    <//>`}
    ${hasColumns &&
    Object.keys(DOCUMENT_FIELDS).map((field) => html`<${Column} chosen=${chosen} field=${field} />`)}
  </fieldset>`;
}
