// The cases that are growing fastest.

import { count } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { setQuery } from "../core/router.js";
import { caseLink } from "../core/urls.js";
import { Select } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";

export const WINDOWS = {
  "7d": t("Rising in 7 days"),
  "24h": t("Rising in 24 hours"),
  "30d": t("Rising in 30 days"),
};

export function Growth({ growth, marked = true }) {
  const meaning = t("{n} more than in the period before, counted back from the newest report", {
    n: growth,
  });
  return html`<span class="growth ${marked ? "marked" : ""}" title=${meaning}>
    <${Icon} name="rising" />+${count(growth)}
  </span>`;
}

/** `rising` is undefined while it loads. */
export function Rising({ corpus, rising, window }) {
  // Always one line high, so that the list below does not jump.
  return html`<section class="rising-strip" aria-label=${t("Rising now")}>
    <${Select} aria-label=${t("Period of growth")} options=${Object.entries(WINDOWS)} value=${window}
      onChange=${(value) => setQuery({ window: value })} />
    ${rising?.map(
      (each) => html`<a class="card" key=${each.id} href=${caseLink(corpus.name, each.id)}>
        <${Growth} growth=${each.growth} /><span>${each.short_name}</span>
      </a>`,
    )}
    ${rising?.length === 0 && html`<p class="muted">${t("No case grew in this period.")}</p>`}
  </section>`;
}
