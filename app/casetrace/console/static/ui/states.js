// What stands in for content that is loading, missing or refused.

import { askForKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh, useAction } from "../core/resources.js";
import { Icon } from "./icon.js";

const BY_CODE = {
  corpus_not_found: t("There is no such corpus"),
  case_not_found: t("There is no such case"),
  corpus_exists: t("That name is taken"),
  matcher_exists: t("That name is taken"),
  case_merged: t("That case has been merged into another"),
  host_not_allowed: t("The service does not answer at this address"),
  origin_not_allowed: t("The service does not answer at this address"),
  invalid_file: t("The file cannot be read"),
};
const BY_STATUS = {
  0: t("The service cannot be reached"),
  401: t("The service needs an API key"),
  403: t("Your key is not allowed to do this"),
  404: t("It no longer exists"),
  413: t("It is too large"),
  422: t("The request was not accepted"),
  429: t("The service is busy"),
  503: t("The service is not available just now"),
};

/** `error` is an `ApiError`, or a job's. The service's own `detail` is in English. */
export function Problem({ error, title, retry }) {
  if (!error) return null;
  const heading = BY_CODE[error.code] ?? BY_STATUS[error.status] ?? title;
  const needsKey = [401, 403].includes(error.status) && !(error.code in BY_CODE);
  return html`<div class="notice bad" role="alert">
    <${Icon} name="alert" />
    <div class="grow">
      <strong>${heading ?? t("Something went wrong")}</strong>
      <p>${error.detail ?? error.message}</p>
    </div>
    ${needsKey
      ? html`<button type="button" onClick=${async () => (await askForKey()) && refresh()}>
          ${t("Enter a key")}
        </button>`
      : retry &&
        error.status !== 404 &&
        html`<button type="button" onClick=${retry}>${t("Try again")}</button>`}
  </div>`;
}

export function Notice({ kind = "", icon = "alert", children }) {
  return html`<div class="notice ${kind}">
    <${Icon} name=${icon} />
    <div class="grow">${children}</div>
  </div>`;
}

export function Loading({ rows = 3 }) {
  return html`<div class="skeleton" role="status" aria-label=${t("Loading")}>
    ${Array.from({ length: rows }, () => html`<div />`)}
  </div>`;
}

export function Empty({ icon, title, hint, children }) {
  return html`<div class="empty">
    ${icon && html`<span class="badge-icon"><${Icon} name=${icon} /></span>`}
    <h2>${title}</h2>
    ${hint && html`<p>${hint}</p>`} ${children && html`<div class="row">${children}</div>`}
  </div>`;
}

/** `children` is a function of the resource's data. */
export function Loaded({ resource, rows, children }) {
  if (resource.error) return html`<${Problem} error=${resource.error} retry=${resource.retry} />`;
  if (resource.data === undefined) return html`<${Loading} rows=${rows} />`;
  return children(resource.data);
}

export function More({ pages }) {
  const loading = useAction(pages.more);
  if (!pages.data?.next_cursor || pages.stale) return null;
  return html`<div class="more">
    <${Problem} error=${loading.error} />
    <button aria-busy=${loading.busy} onClick=${loading.run}>${t("Show more")}</button>
  </div>`;
}
