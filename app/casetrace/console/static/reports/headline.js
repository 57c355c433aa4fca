import { dayOrMinute, headline } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { webAddress } from "../core/urls.js";

/** A link to the original, if the report has a web address. */
export function Headline({ report, text = headline(report) }) {
  const address = webAddress(report.url);
  if (!address) return html`<span>${text}</span>`;
  return html`<a class="plain outward" href=${address} target="_blank" rel="noopener noreferrer">
    ${text}
  </a>`;
}

export function byline({ published_at: at, source, author }, zone) {
  return [at ? dayOrMinute(at, zone) : t("No date"), source, author].filter(Boolean).join(" · ");
}
