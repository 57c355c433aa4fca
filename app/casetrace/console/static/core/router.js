// The view is in the URL's fragment, so it works under any prefix and reaches no server log.

import { useEffect } from "./preact.js";
import { createStore } from "./store.js";
import { withQuery } from "./urls.js";

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function readRoute() {
  const [, path, search] = /^#?([^?]*)\??(.*)$/.exec(location.hash);
  return {
    path,
    segments: path.split("/").filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

export const route = createStore(readRoute());
addEventListener("hashchange", () => route.set(readRoute()));

export function navigate(link, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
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
