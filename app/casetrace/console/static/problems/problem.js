// Shows why something was refused or failed, and points at the control that is at fault.

import { askForKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { Icon } from "../ui/icon.js";
import { explain, fieldsOf, namesOf } from "./wording.js";

const HEADINGS = {
  corpus_not_found: t("There is no such corpus"),
  case_not_found: t("There is no such case"),
  corpus_exists: t("That name is taken"),
  matcher_exists: t("That name is taken"),
  case_merged: t("That case has been merged into another"),
  host_not_allowed: t("The service does not answer at this address"),
  origin_not_allowed: t("The service does not answer at this address"),
  invalid_file: t("The file cannot be read"),
  columns_not_found: t("A column has to be chosen"),
  invalid_columns: t("A column has to be chosen"),
  limit_exceeded: t("A limit has been reached"),
};
const HEADINGS_BY_STATUS = {
  0: t("The service cannot be reached"),
  401: t("The service needs an API key"),
  403: t("Your key is not allowed to do this"),
  404: t("It no longer exists"),
  409: t("That cannot be done now"),
  413: t("It is too large"),
  422: t("That was not accepted"),
  429: t("The service is busy"),
  503: t("The service is not available just now"),
};
const KEY_CODES = ["unauthorized", "read_only_key", "corpus_not_allowed"];
const PASSING_JOB_CODES = ["worker_lost", "storage_unavailable", "database_unavailable"];

/** Whether the very same request may succeed a little later. */
function mayPass({ status, code }) {
  // A job's error has no status, and a script that failed to load no code either.
  if (status === undefined) return !code || PASSING_JOB_CODES.includes(code);
  return [0, 408, 429, 500, 502, 503, 504].includes(status) && code !== "matcher_damaged";
}

/** A group of boxes that share a name goes by its legend. */
function controlNamed(scope, field) {
  for (const name of namesOf(field)) {
    const found = scope.querySelectorAll(`[name="${CSS.escape(name)}"]`);
    if (found.length) return (found.length > 1 && found[0].closest("fieldset")) || found[0];
  }
  return null;
}

function labelOf(control) {
  const label = control.labels?.[0] ?? control.querySelector("legend");
  // Not all of a label's text, which includes the options of a menu inside it.
  const text = (label?.querySelector(":scope > span") ?? label)?.textContent;
  return (text ?? control.getAttribute("aria-label"))?.trim();
}

/** Marks the controls at fault in the form around `notice`, and gives their labels by field. */
function useControlsAtFault(error, notice) {
  const [labels, setLabels] = useState({});
  useLayoutEffect(() => {
    const scope = notice.current.closest("form, dialog");
    const controls = fieldsOf(error)
      .map((field) => [field, scope && controlNamed(scope, field)])
      .filter(([, control]) => control);
    for (const [, control] of controls) {
      control.setAttribute("aria-invalid", "true");
      control.closest("details")?.setAttribute("open", "");
    }
    if (scope?.closest("dialog")) controls[0]?.[1].scrollIntoView({ block: "nearest" });
    setLabels(Object.fromEntries(controls.map(([field, control]) => [field, labelOf(control)])));
    return () => controls.forEach(([, control]) => control.removeAttribute("aria-invalid"));
  }, [error]);
  return labels;
}

/** The service's own English, for what the console has only general words for. */
function Details({ text }) {
  return html`<details>
    <summary>${t("Details")}</summary>
    <p lang="en">${text}</p>
  </details>`;
}

function ProblemNotice({ error, title, retry }) {
  const notice = useRef();
  const { sentences, details } = explain(error, useControlsAtFault(error, notice));
  const heading = title ?? HEADINGS[error.code] ?? HEADINGS_BY_STATUS[error.status];
  const [action, act] = KEY_CODES.includes(error.code)
    ? [t("Enter a key"), () => askForKey()]
    : [t("Try again"), mayPass(error) && retry];
  return html`<div ref=${notice} class="notice bad" role="alert" data-status=${error.status}>
    <${Icon} name="alert" />
    <div class="grow">
      <strong>${heading ?? t("Something went wrong")}</strong>
      ${sentences.map((sentence) => html`<p>${sentence}</p>`)}
      ${details && html`<${Details} text=${details} />`}
    </div>
    ${act && html`<button type="button" onClick=${act}>${action}</button>`}
  </div>`;
}

/** `error` is an `ApiError`, or a job's. `retry` is offered only where it can help. */
export const Problem = (props) => (props.error ? html`<${ProblemNotice} ...${props} />` : null);
