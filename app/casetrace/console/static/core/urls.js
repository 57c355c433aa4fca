// Builds URLs from users' names and ids, and checks the ones that documents bring.

/** A template tag that percent-encodes each value: path`corpora/${name}`. */
export function path(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** Leaves out the parameters that have no value, and repeats those that have a list. */
export function withQuery(base, query = {}) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${base}?${new URLSearchParams(given)}` : base;
}

export const corpusLink = (name, tab = "today", query = {}) =>
  withQuery(path`#/corpora/${name}/${tab}`, query);

export const caseLink = (corpusName, id, query) =>
  withQuery(path`#/corpora/${corpusName}/cases/${id}`, query);

export const reportLink = (corpusName, id) => corpusLink(corpusName, "reports", { id });

/** Null for anything but http and https, since `javascript:` would run in the console. */
export function webAddress(text) {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}
