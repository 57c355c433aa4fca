// Says why something was refused or failed, and what can be done.

import { askForKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { Icon } from "../ui/icon.js";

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
      ? html`<button type="button" onClick=${() => askForKey()}>
          ${t("Enter a key")}
        </button>`
      : retry &&
        error.status !== 404 &&
        html`<button type="button" onClick=${retry}>${t("Try again")}</button>`}
  </div>`;
}
