// What an import, or its dry run, made of a file.

import { count, dayOrMinute, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { Notice } from "../ui/states.js";
import { FIELDS } from "./options.js";

const COUNTS = {
  created: t("new"),
  updated: t("updated"),
  unchanged: t("unchanged"),
  skipped: t("skipped"),
};

export function Counts({ result }) {
  const shown = Object.entries(COUNTS).filter(([name]) => result[name] || name === "created");
  return html`<ul class="counts">
    ${shown.map(([name, label]) => html`<li><b>${count(result[name])}</b> ${label}</li>`)}
  </ul>`;
}

export function Warnings({ result: { warnings, problems, skipped } }) {
  return html`
    ${warnings.map((warning) => html`<${Notice} kind="warning">${warning}<//>`)}
    ${problems.length > 0 &&
    html`<${Notice} kind="warning">
      <details>
        <summary>${t("{n} row is skipped|{n} rows are skipped", { n: skipped })}</summary>
        <ul class="problems">
          ${problems.map(({ row, reason }) => html`<li><b>${t("Row {row}", { row })}</b> ${reason}</li>`)}
        </ul>
      </details>
    <//>`}
  `;
}

export function Preview({ result, zone }) {
  const fields = Object.keys(FIELDS).filter((field) => field in result.columns);
  const shown = (field, value) =>
    value && (field === "published_at" ? dayOrMinute(value, zone) : shortened(value, 160));
  return html`<div class="table-box framed" tabindex="0">
    <table class="preview" aria-label=${t("The first rows")}>
      <thead><tr>${fields.map((field) => html`<th>${FIELDS[field]}</th>`)}</tr></thead>
      <tbody>
        ${result.preview.map(
          (row) => html`<tr>
            ${fields.map(
              (field) => html`<td class="of-${field}">
                <div class="clamp">${shown(field, row[field])}</div>
              </td>`,
            )}
          </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}
