// A corpus's alerts, the watches that raise them, and its known cases.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { navigate, oneOf, useTitle } from "../core/router.js";
import { corpusLink } from "../core/urls.js";
import { Segmented } from "../ui/controls.js";
import { Alerts } from "./alerts.js";
import { KnownCases } from "./known-cases.js";
import { WatchList } from "./watch-list.js";

const VIEWS = {
  alerts: [t("Alerts"), Alerts],
  watches: [t("Watches"), WatchList],
  known: [t("Known cases"), KnownCases],
};

export function WatchesScreen({ corpus, query }) {
  const view = oneOf(query.view, Object.keys(VIEWS));
  const [title, View] = VIEWS[view];
  useTitle(title, corpus.name);
  const options = Object.entries(VIEWS).map(([each, [label]]) => [each, label]);
  return html`<div class="watching">
    <h1 class="unseen">${title}</h1>
    <${Segmented} label=${t("View")} options=${options} value=${view}
      onChange=${(chosen) => navigate(corpusLink(corpus.name, "watches", { view: chosen }))} />
    <${View} corpus=${corpus} query=${query} />
  </div>`;
}
