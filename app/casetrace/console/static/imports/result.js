// What an import, or its dry run, made of a file.

import { count, dayOrMinute, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { DOCUMENT_FIELDS, sentenceOf } from "../problems/wording.js";
import { Notice } from "../ui/states.js";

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

function SkippedRows({ result: { problems, skipped } }) {
  return html`<details>
    <summary>${t("{n} row is skipped|{n} rows are skipped", { n: skipped })}</summary>
    <ul class="problems" tabindex="0">
      ${problems.map(
        ({ row, reason, cause }) =>
          html`<li><b>${t("Row {row}", { row })}</b> ${sentenceOf(cause, reason)}</li>`,
      )}
      ${skipped > problems.length &&
      html`<li>${t("{n} more are not listed.", { n: skipped - problems.length })}</li>`}
    </ul>
  </details>`;
}

export function Warnings({ result }) {
  // A guess at a file's text is put to the user as a question instead. A zip may have several.
  const warnings = result.warning_causes
    .map((cause, at) => [cause, result.warnings[at]])
    .filter(([{ code }]) => code !== "text_guessed" || result.format === "zip");
  if (!warnings.length && !result.problems.length) return null;
  return html`<${Notice} kind="warning">
    <ul class="stack tight">
      ${warnings.map(([cause, text]) => html`<li>${sentenceOf(cause, text)}</li>`)}
      ${result.problems.length > 0 && html`<li><${SkippedRows} result=${result} /></li>`}
    </ul>
  <//>`;
}

export function Preview({ result, zone }) {
  const fields = Object.keys(DOCUMENT_FIELDS).filter((field) => field in result.columns);
  const shown = (field, value) =>
    value && (field === "published_at" ? dayOrMinute(value, zone) : shortened(value, 160));
  return html`<div class="table-box framed" tabindex="0">
    <table class="preview" aria-label=${t("The first rows")}>
      <thead><tr>${fields.map((field) => html`<th>${DOCUMENT_FIELDS[field]}</th>`)}</tr></thead>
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
