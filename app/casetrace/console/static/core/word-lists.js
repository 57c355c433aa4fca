// Lists of words as the text of a form, and back again with nothing lost.

import { listed } from "./format.js";

// In quotation marks, an entry may hold what otherwise parts two, as in "Smith, John".
const QUOTED = /((?<![\p{L}\p{N}])"(?:[^"\\\0-\x1f]|\\["\\bfnrt]|\\u[\da-f]{4})+"(?![\p{L}\p{N}]))/u;

// A space parts no entries, since a name may have one.
const unquoted = (text) => text.split(/[\n\t,，、;；]/).map((word) => word.trim()).filter(Boolean);
const isPlain = (word) => unquoted(word)[0] === word && !/["\p{Cc}]/u.test(word);

export const textOf = (words) =>
  listed(words.map((word) => (isPlain(word) ? word : JSON.stringify(word))));

export function wordsOf(text) {
  const parts = text.split(QUOTED);
  return [...new Set(parts.flatMap((part, at) => (at % 2 ? JSON.parse(part) : unquoted(part))))];
}

/** A line is the names of one thing, the usual one first. */
export const linesOf = (aliases) => Object.entries(aliases).map((names) => textOf(names.flat()));

export function aliasesOf(lines) {
  const aliases = new Map();
  for (const [name, ...others] of lines.map(wordsOf)) {
    if (name) aliases.set(name, [...new Set([...(aliases.get(name) ?? []), ...others])]);
  }
  return Object.fromEntries(aliases);
}

/** Adds to and takes from `current` what was added to and taken from `before`. */
export function rebased(before, after, current) {
  const [had, has] = [new Set(before), new Set(after)];
  const kept = current.filter((each) => has.has(each) || !had.has(each));
  return [...new Set([...kept, ...after.filter((each) => !had.has(each))])];
}
