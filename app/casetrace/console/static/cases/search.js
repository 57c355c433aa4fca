// Finding cases: first those that are about the words, then those whose reports only mention them.

import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Loaded, More } from "../ui/states.js";

/** `asked` are the list's parameters. Gives two paged lists, and the `cases` of both but `exceptId`. */
export function useCaseSearch(corpus, asked, exceptId) {
  const address = path`corpora/${corpus.name}/cases`;
  const about = usePages(address, { ...asked, search_in: "summary" });
  const widens = Boolean(asked.query && about.data && !about.stale && !about.data.next_cursor);
  const wider = usePages(widens ? address : null, { ...asked, search_in: "documents" });
  const besides = (list, ids) => list?.items.filter(({ id }) => id !== exceptId && !ids.includes(id));
  const first = besides(about.data, []) ?? [];
  if (!widens) return { about, cases: first };
  const others = wider.stale ? undefined : besides(wider.data, first.map(({ id }) => id));
  const mentioning = { ...wider, data: others && { ...wider.data, items: others } };
  return { about, mentioning, cases: [...first, ...(others ?? [])] };
}

/** `children` is a function of some cases, and of whether they only mention the words. */
export function Found({ search: { about, mentioning, cases }, empty, children }) {
  const isNothing = about.data && !cases.length && (!mentioning || mentioning.data);
  if (isNothing) return empty;
  return html`<div class=${about.stale ? "stale" : ""}>
    <${Loaded} resource=${about} rows=${5}>${({ items }) => children(items)}<//>
    <${More} pages=${about} />
    ${mentioning &&
    html`<${Loaded} resource=${mentioning} rows=${1}>
        ${({ items }) =>
          items.length > 0 &&
          html`<h2 class="divider">${t("Mentioned in the reports of these cases")}</h2>
            ${children(items, true)}`}
      <//>
      <${More} pages=${mentioning} />`}
  </div>`;
}
