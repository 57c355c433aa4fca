// The view is in the URL's fragment, so it works under any prefix and reaches no server log.

import { useEffect } from "./preact.js";
import { createStore } from "./store.js";
import { withQuery } from "./urls.js";

const places = new Map(); // by the number of a step in the history
const latestSteps = new Map(); // by path

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** `place` is what Back restores: how far down the page was, each list's pages, and its ticks. */
function readRoute() {
  const [, path, search] = /^#?([^?]*)\??(.*)$/.exec(location.hash);
  if (!history.state) history.replaceState(Math.random(), "");
  if (!places.has(history.state)) places.set(history.state, { top: 0, pages: new Map() });
  latestSteps.set(`#${path}`, [history.state, location.hash]);
  return {
    path,
    segments: path.split("/").filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(search)),
    place: places.get(history.state),
  };
}

export const route = createStore(readRoute());
addEventListener("popstate", () => route.set(readRoute()));

export function navigate(link, { replace = false } = {}) {
  if (replace) history.replaceState(history.state, "", link);
  else history.pushState(null, "", link);
  route.set(readRoute());
}

/** Opens a screen as it was left: with its search and filters, and at the same place. */
export function returnTo(link) {
  const [step, hash] = latestSteps.get(link) ?? [null, link];
  history.pushState(step, "", hash);
  route.set(readRoute());
}

/** Changes some of the view's parameters, without a step in the history. Null removes one. */
export function setQuery(changes) {
  const { path, query } = route.get();
  navigate(withQuery(`#${path}`, { ...query, ...changes }), { replace: true });
}

/** A parameter's value if it is one of these, or else the first of them. */
export const oneOf = (value, allowed) => (allowed.includes(value) ? value : allowed[0]);

export function useTitle(...parts) {
  const title = [...parts, "casetrace"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
}
