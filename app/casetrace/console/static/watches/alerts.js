// The alerts, newest first, to which new ones are added as they are raised.

import { get } from "../core/api.js";
import { shortened } from "../core/format.js";
import { apiKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef, useState } from "../core/preact.js";
import { refresh, usePages } from "../core/resources.js";
import { oneOf, setQuery } from "../core/router.js";
import { createStore, useStore } from "../core/store.js";
import { corpusLink, path } from "../core/urls.js";
import { Select, Writable } from "../ui/controls.js";
import { Empty, Loaded, More, Notice } from "../ui/states.js";
import { Alert, TYPES } from "./alert.js";
import { isBeingSent } from "./delivery.js";
import { useWatches } from "./watch-list.js";

const PAGE = 20;
const WAIT_SECONDS = 20;
const PAUSE_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = 5000;

const hidden = createStore(document.hidden);
document.addEventListener("visibilitychange", () => hidden.set(document.hidden));

/** Loads `alerts` again whenever the feed may have more. Gives whether it is out of touch. */
function useFeed(feed, alerts) {
  const [isHidden, key] = [useStore(hidden), useStore(apiKey)];
  const [failing, setFailing] = useState(false);
  const latest = useRef();
  const shown = alerts.data?.items ?? [];
  // Each page that is shown is loaded again, and needs its time.
  const pause = PAUSE_MILLISECONDS * Math.max(1, shown.length / PAGE);
  latest.current = { reload: alerts.retry, pause };
  useEffect(() => {
    if (isHidden) return undefined;
    const following = new AbortController(); // a browser has only six connections to a server
    const { signal } = following;
    async function follow() {
      if (signal.aborted) return;
      try {
        // The cursor is taken before the list is loaded, so no alert falls between the two.
        const { next_cursor: cursor } = await get(feed, { cursor: "latest" });
        if (signal.aborted) return;
        setFailing(false);
        latest.current.reload();
        await get(feed, { cursor, limit: 1, wait: WAIT_SECONDS }, signal);
        setTimeout(follow, latest.current.pause);
      } catch (error) {
        if (signal.aborted) return;
        setFailing(true);
        if ([403, 404].includes(error.status)) refresh(); // the corpus is gone, or out of reach
        else if (error.status !== 401) setTimeout(follow, RETRY_MILLISECONDS);
      }
    }
    follow();
    return () => following.abort();
  }, [feed, isHidden, key]);
  // The feed does not tell when an alert has been sent.
  const isSending = shown.some(isBeingSent);
  useEffect(() => {
    if (!isSending || isHidden || failing) return undefined;
    const timer = setInterval(() => latest.current.reload(), 2 * pause);
    return () => clearInterval(timer);
  }, [isSending, isHidden, failing, pause]);
  return failing;
}

function NoAlerts({ corpus, isFiltered, hasWatches }) {
  if (isFiltered) {
    return html`<${Empty} icon="search" title=${t("No alert matches")}>
      <button onClick=${() => setQuery({ watch: null, type: null })}>${t("Show all alerts")}</button>
    <//>`;
  }
  const hint = hasWatches
    ? t("They appear here as soon as a watch finds something.")
    : t("A watch tells you when something happens, such as a new case in your region.");
  const link = corpusLink(corpus.name, "watches", { view: "watches", new: 1 });
  return html`<${Empty} icon="bell" title=${t("No alerts yet")} hint=${hint}>
    ${!hasWatches &&
    html`<${Writable}><a class="button primary" href=${link}>${t("New watch")}</a><//>`}
  <//>`;
}

export function Alerts({ corpus, query }) {
  const feed = path`corpora/${corpus.name}/alerts`;
  const watch = query.watch ?? "";
  const type = oneOf(query.type, ["", ...Object.keys(TYPES)]);
  const alerts = usePages(`${feed}/history`, { watch_id: watch, type, limit: PAGE });
  const failing = useFeed(feed, alerts);

  // An alert outlives its watch. One that is not known here may also have been made since.
  const shown = alerts.data?.items ?? [];
  const watches = useWatches(corpus, [...new Set(shown.map((each) => each.watch_id))].sort().join());
  const isComplete = watches.data && !watches.stale;
  const names = new Map(watches.data?.map(({ id, name }) => [id, name]));
  for (const { watch_id: id, watch_name: name } of shown) {
    if (!names.has(id)) names.set(id, isComplete ? t("{name} (deleted)", { name }) : name);
  }
  if (watch && !names.has(watch)) names.set(watch, isComplete ? t("A deleted watch") : "…");
  const watchOptions = [...names].map(([id, name]) => [id, shortened(name, 40)]);
  const typeOptions = Object.entries(TYPES).map(([each, { name }]) => [each, name]);

  const row = (each) => html`<${Alert} key=${each.id} corpus=${corpus} alert=${each}
    watchName=${names.get(each.watch_id)} />`;
  return html`
    <div class="view-tools row">
      <${Select} aria-label=${t("Filter by watch")} value=${watch}
        options=${[["", t("All watches")], ...watchOptions]}
        onChange=${(id) => setQuery({ watch: id })} />
      <${Select} aria-label=${t("Filter by type")} value=${type}
        options=${[["", t("All types")], ...typeOptions]}
        onChange=${(chosen) => setQuery({ type: chosen })} />
    </div>
    ${failing &&
    !alerts.error &&
    html`<${Notice} kind="warning" role="status">
      ${t("New alerts cannot be fetched just now, so this list may be behind.")}
    <//>`}
    <section class="panel ${alerts.stale ? "stale" : ""}" aria-label=${t("Alerts")}>
      <${Loaded} resource=${alerts}>
        ${({ items }) =>
          items.length
            ? html`<ul class="lines">${items.map(row)}</ul>`
            : html`<${NoAlerts} corpus=${corpus} isFiltered=${watch || type}
                hasWatches=${watches.data?.length !== 0} />`}
      <//>
      <${More} pages=${alerts} />
    </section>
  `;
}
