// A corpus's settings as the values of a form, and the form's edits as a request.

import { aliasesOf, linesOf, rebased, textOf, wordsOf } from "../core/word-lists.js";

const numberOf = (text) => Number(text) || null;
const RETRAINING = ["after_documents", "every_seconds", "window_days"];

export function valuesOf(corpus) {
  return {
    description: corpus.description ?? "",
    timezone: corpus.timezone,
    stop_words: textOf(corpus.stop_words),
    user_words: textOf(corpus.user_words),
    aliases: linesOf(corpus.aliases).join("\n"),
    min_case_size: String(corpus.min_case_size),
    auto_run: corpus.auto_run !== null,
    after_documents: String(corpus.auto_run?.after_documents ?? ""),
    every_seconds: String(corpus.auto_run?.every_seconds ?? 0),
    window_days: String(corpus.auto_run?.window_days ?? ""),
    retention_days: String(corpus.retention_days ?? ""),
  };
}

const words = ({ before, after }, stored) => rebased(wordsOf(before), wordsOf(after), stored);

// Each takes a field's edit, and the value that is stored now.
const READERS = {
  description: ({ after }) => after.trim() || null,
  timezone: ({ after }) => after,
  stop_words: words,
  user_words: words,
  aliases: ({ before, after }, stored) =>
    aliasesOf(rebased(before.split("\n"), after.split("\n"), linesOf(stored))),
  min_case_size: ({ after }) => Number(after),
  retention_days: ({ after }) => numberOf(after),
};

/** The API replaces `auto_run` whole, so what the form has not changed is sent back with it. */
function retraining({ values, edits }, stored) {
  if (!values.auto_run) return null;
  const names = RETRAINING.filter((name) => !stored || name in edits);
  return { ...stored, ...Object.fromEntries(names.map((name) => [name, numberOf(values[name])])) };
}

/** `corpus` is as it is stored now, which may be with a colleague's changes. */
export function changesOf(draft, corpus) {
  const changes = {};
  for (const [name, edit] of Object.entries(draft.edits)) {
    if (name in READERS) changes[name] = READERS[name](edit, corpus[name]);
    else changes.auto_run = retraining(draft, corpus.auto_run);
  }
  return changes;
}
