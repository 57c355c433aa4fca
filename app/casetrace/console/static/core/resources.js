// Hooks that load from the API, and load again after anything has changed.

import { get } from "./api.js";
import { apiKey } from "./key.js";
import { useLayoutEffect, useRef, useState } from "./preact.js";
import { route } from "./router.js";
import { createStore, useStore } from "./store.js";
import { withQuery } from "./urls.js";

const revision = createStore(0);
const retries = createStore(null); // what fails together is tried again together

export const refresh = () => revision.set(revision.get() + 1);

// Reports arrive, and colleagues correct, while the tab is in the background.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
apiKey.subscribe(refresh);

/** An answer that has not changed is kept, so that no chart is drawn again and loses its zoom. */
function updated(state, identity, data) {
  const isSame = state.identity === identity && JSON.stringify(state.data) === JSON.stringify(data);
  return isSame && !state.error ? state : { identity, data };
}

/** An outage leaves what is shown, and with it whatever is being typed there. */
function failed(state, identity, error) {
  const keeps = state.identity === identity && (error.status === 0 || error.status >= 429);
  return { identity, error, data: keeps ? state.data : undefined };
}

/**
 * Gives `{data, error, stale, retry}`. `identity` names what `load` fetches; null fetches nothing.
 * The last data stays, as `stale`, until the next comes. `lasting` data is refreshed only for
 * another key.
 */
export function useLoaded(identity, load, { lasting = false } = {}) {
  const current = useStore(lasting ? apiKey : revision);
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    if (identity === null) return undefined;
    let wanted = true;
    load().then(
      (data) => wanted && setState((last) => updated(last, identity, data)),
      (error) => wanted && setState((last) => failed(last, identity, error)),
    );
    return () => {
      wanted = false;
    };
  }, [identity, attempt, current]);
  function reload() {
    setState((last) => ({ ...last, error: undefined }));
    setAttempt((count) => count + 1);
  }
  useLayoutEffect(() => state.error && retries.subscribe(reload), [state.error]);
  return {
    data: state.data,
    error: state.identity === identity ? state.error : undefined,
    stale: state.identity !== identity,
    retry: () => (state.error ? retries.set(null) : reload()),
    amend: (old, data) => setState((now) => (now.data === old ? { ...now, data } : now)),
  };
}

export function useResource(path, query, options) {
  return useLoaded(path ? withQuery(path, query) : null, () => get(path, query), options);
}

/** A list with `more()`. A refresh, and Back, load as many pages as were shown. */
export function usePages(path, query) {
  const identity = path ? withQuery(path, query) : null;
  const shown = useRef({});
  const remembered = route.get().place.pages;
  if (shown.current.identity !== identity) {
    shown.current = { identity, pages: remembered.get(identity) ?? 1 };
  }
  const extended = async (list) => {
    const page = await get(path, { ...query, cursor: list.next_cursor });
    return { ...page, items: [...list.items, ...page.items] };
  };
  const resource = useLoaded(identity, async () => {
    const { pages } = shown.current;
    let list = await get(path, query);
    for (let page = 1; page < pages && list.next_cursor; page++) list = await extended(list);
    return list;
  });
  const more = async () => {
    remembered.set(identity, ++shown.current.pages);
    resource.amend(resource.data, await extended(resource.data));
  };
  return { ...resource, more };
}

/**
 * Gives `{run, busy, error, clear}` for something that a user sets off. While it is under way,
 * `run` is taken for a double click, so controls that do different things need one each.
 */
export function useAction(action, onError) {
  const [state, setState] = useState({ busy: false });
  const clear = () => setState((last) => (last.error ? { busy: false } : last));
  useLayoutEffect(() => apiKey.subscribe(clear), []); // a refusal was of the key before
  const running = useRef(false);
  async function run(...values) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action(...values);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
      onError?.(error);
    } finally {
      running.current = false;
    }
  }
  return { ...state, run, clear };
}
