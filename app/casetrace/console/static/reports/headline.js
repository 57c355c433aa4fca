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

/** Finds a search's words as they were typed. Aliases and other scripts match unmarked. */
export function patternOf(query = "") {
  const words = query.split(/[\s"“”()（）|]+/).filter((word) => !/^(OR|AND|NOT|-.*|)$/.test(word));
  const escaped = words.map((word) => word.replace(/[\\^$.*+?[\]{}]/g, "\\$&"));
  return words.length ? new RegExp(`(${escaped.join("|")})`, "i") : null;
}

export const marked = (text, pattern) =>
  pattern ? text.split(pattern).map((part, at) => (at % 2 ? html`<mark>${part}</mark>` : part)) : text;

export function byline({ published_at: at, source, author }, zone) {
  return [at ? dayOrMinute(at, zone) : t("No date"), source, author].filter(Boolean).join(" · ");
}
