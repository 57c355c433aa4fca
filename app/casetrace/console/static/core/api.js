// The only module that speaks to the service. Paths are below /v1.

import { apiKey, askForKey, keyRights } from "./key.js";
import { withQuery } from "./urls.js";

/** `status` is 0 if there was no answer. */
export class ApiError extends Error {
  constructor(status, problem = {}) {
    super(problem.detail);
    Object.assign(this, { code: null, detail: "", ...problem, status });
  }
}

async function requestWith(key, path, { headers, ...options } = {}) {
  const authorization = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(`v1/${path}`, {
    ...options,
    headers: { ...headers, ...authorization },
  }).catch(() => Promise.reject(new ApiError(0)));
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  throw new ApiError(response.status, problem);
}

async function request(path, options) {
  for (;;) {
    const key = apiKey.get();
    try {
      return await requestWith(key, path, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      if (apiKey.get() === key) keyRights.set(null);
      if (apiKey.get() === key && !(await askForKey({ refused: Boolean(key) }))) throw error;
    }
  }
}

/** What a key may do, or null if the service does not accept it. */
export async function rightsOf(key) {
  try {
    return await (await requestWith(key, "key")).json();
  } catch (error) {
    if (error.status === 401) return null;
    throw error;
  }
}

export async function get(path, query, signal) {
  return (await request(withQuery(path, query), { signal })).json();
}

/** A list's items. A page is fetched only when the loop comes to it. */
export async function* eachOf(path, query) {
  let cursor = null;
  do {
    const page = await get(path, { ...query, cursor });
    yield* page.items;
    cursor = page.next_cursor;
  } while (cursor);
}

export async function getAll(path, query) {
  const items = [];
  for await (const item of eachOf(path, query)) items.push(item);
  return items;
}

export async function send(method, path, body) {
  const json = body && {
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const response = await request(path, { method, ...json });
  return response.status === 204 ? null : response.json();
}

export async function upload(path, fields, signal) {
  const body = new FormData();
  Object.entries(fields).forEach(([name, value]) => body.append(name, value));
  return (await request(path, { method: "POST", body, signal })).json();
}

/** Through `fetch`, because a plain link cannot carry the key. */
export async function download(path, query) {
  const response = await request(withQuery(path, query));
  const name = /filename\*=UTF-8''(.+)/.exec(response.headers.get("Content-Disposition"));
  const link = document.createElement("a");
  link.download = name ? decodeURIComponent(name[1]) : `export.${query.format}`;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
