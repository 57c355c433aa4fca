// Menus that filter cases by the regions, stages and tags that they have.

import { count, placeName } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { setQuery } from "../core/router.js";
import { path } from "../core/urls.js";
import { Select } from "../ui/controls.js";
import { STAGES } from "./stages.js";

const MENUS = {
  region: { label: t("Region"), any: t("All regions"), nameOf: (region) => placeName([region]) },
  stage: { label: t("Stage"), any: t("All stages"), nameOf: (stage) => STAGES[stage] ?? stage },
  tag: { label: t("Tag"), any: t("All tags"), nameOf: (tag) => tag },
};

/** Undefined while it loads, or if it fails: the list beside the menus then says why. */
export const useFacets = (corpus) => useResource(path`corpora/${corpus.name}/facets`).data;

export function FacetMenus({ facets, query, names = Object.keys(MENUS) }) {
  const menu = (name) => {
    const { label, any, nameOf } = MENUS[name];
    const counts = facets?.[`${name}s`] ?? {};
    const chosen = query[name] ?? "";
    const options = [
      ["", any],
      ...(chosen && !Object.hasOwn(counts, chosen) ? [[chosen, nameOf(chosen)]] : []),
      ...Object.entries(counts).map(([value, n]) => [value, `${nameOf(value)} (${count(n)})`]),
    ];
    return html`<${Select} name=${name} aria-label=${label} class=${chosen ? "chosen" : ""}
      options=${options} value=${chosen} disabled=${options.length === 1}
      onChange=${(value) => setQuery({ [name]: value })} />`;
  };
  return html`<div class="facets">${names.map(menu)}</div>`;
}
