// How a file is read: the column of each field, the encoding and the sheet.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { Field, Select } from "../ui/controls.js";

export const FIELDS = {
  title: t("Title"),
  text: t("Text"),
  published_at: t("Date"),
  source: t("Source"),
  author: t("Author"),
  url: t("Link"),
  id: t("Id"),
  repost_of: t("Repost of"),
  comment_of: t("Comment on"),
  label: t("True case, for scores"),
};
const ENCODINGS = ["utf-8", "gb18030", "big5", "utf-16", "windows-1252", "shift_jis", "euc-kr"];

function withColumn(columns, field, column) {
  // A column that was chosen for one field is given up when another takes it.
  const others = Object.entries(columns).filter(([, each]) => each !== column);
  return { ...Object.fromEntries(others), [field]: column || null };
}

/** `found` is a dry run's result, if one has succeeded. */
export function ReadOptions({ options, found, disabled, onChange }) {
  const names = found?.column_names ?? [];
  const columns = [["", t("None")], ...names.map((name) => [name, name])];
  const columnOf = (field) => {
    const chosen = options.columns[field];
    return chosen === null ? "" : names.includes(chosen) ? chosen : (found.columns[field] ?? "");
  };
  const automatic = [t("Automatic"), !options.encoding && found?.encoding].filter(Boolean);
  const encodings = [["", automatic.join(" · ")], ...ENCODINGS.map((name) => [name, name])];
  const choose = (field) => (column) =>
    onChange({ ...options, columns: withColumn(options.columns, field, column) });
  // Another sheet or encoding has other column names.
  const reread = (change) => onChange({ ...options, ...change, columns: {} });
  return html`<fieldset class="fields" disabled=${disabled} aria-label=${t("Columns")}>
    ${found &&
    Object.entries(FIELDS).map(
      ([field, label]) => html`<${Field} label=${label}>
        <${Select} class=${columnOf(field) ? "chosen" : "muted"} options=${columns}
          value=${columnOf(field)} onChange=${choose(field)} />
      <//>`,
    )}
    ${found?.format !== "workbook" &&
    html`<${Field} label=${t("Encoding")}>
      <${Select} options=${encodings} value=${options.encoding}
        onChange=${(encoding) => reread({ encoding })} />
    <//>`}
    ${(!found || found.format === "workbook") &&
    html`<${Field} label=${t("Sheet, by name or number")}>
      <input defaultValue=${options.sheet} placeholder=${t("Automatic")}
        onChange=${({ target }) => reread({ sheet: target.value.trim() })} />
    <//>`}
  </fieldset>`;
}
