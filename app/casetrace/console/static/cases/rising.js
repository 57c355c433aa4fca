// The cases that are growing fastest.

import { count } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { caseLink, path } from "../core/urls.js";
import { Icon } from "../ui/icon.js";

export function Growth({ growth }) {
  const meaning = t("{n} more than in the period before, counted back from the newest report", {
    n: growth,
  });
  return html`<span class="growth" title=${meaning}><${Icon} name="rising" />+${count(growth)}</span>`;
}

export function Rising({ corpus, window }) {
  const asked = { sort: "growth", window, limit: 3 };
  const { data } = useResource(path`corpora/${corpus.name}/cases`, asked);
  const rising = data?.items.filter((each) => each.growth > 0);
  // Always one line high, so that the list below does not jump.
  return html`<section class="rising-strip" aria-label=${t("Rising now")}>
    <h2>${t("Rising now")}</h2>
    ${rising?.map(
      (each) => html`<a class="card" key=${each.id} href=${caseLink(corpus.name, each.id)}>
        <${Growth} growth=${each.growth} /><span>${each.name}</span>
      </a>`,
    )}
    ${rising?.length === 0 && html`<p class="muted">${t("No case grew in this period.")}</p>`}
  </section>`;
}
