// What stands in for content that is loading or missing.

import { ApiError } from "../core/api.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useAction, useLoaded } from "../core/resources.js";
import { Problem } from "../problems/problem.js";
import { Icon } from "./icon.js";

export function Notice({ kind = "", icon = "alert", children, ...rest }) {
  return html`<div class="notice ${kind}" ...${rest}>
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
  const { data, error, retry } = resource;
  return html`
    <${Problem} error=${error} retry=${retry} />
    ${data === undefined ? !error && html`<${Loading} rows=${rows} />` : children(data)}
  `;
}

/** `load` imports a component. `children` is a function of that, or of one that stands in for it. */
export function Fetched({ load, children }) {
  const fetching = () => load().catch(() => Promise.reject(new ApiError(0)));
  const { data, error, stale } = useLoaded(load, async () => [await fetching()], { lasting: true });
  if (data && !stale) return children(data[0]);
  const retry = () => location.reload(); // a browser does not try a module again that has failed
  return children(() => html`<${Loaded} resource=${{ error, retry }} rows=${5} />`);
}

export function More({ pages }) {
  const loading = useAction(pages.more);
  if (!pages.data?.next_cursor || pages.stale) return null;
  return html`<div class="more">
    <${Problem} error=${loading.error} />
    <button type="button" aria-busy=${loading.busy} onClick=${loading.run}>${t("Show more")}</button>
  </div>`;
}
