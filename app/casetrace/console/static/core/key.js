// The API key, and asking the user for one.

import { createStore } from "./store.js";

const ITEM = "casetrace.key";

export const apiKey = createStore(sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM));

/** While the user is being asked: `{refused, answered, answer}`. */
export const keyQuestion = createStore(null);

/** Null forgets it. Unless it is to be remembered, it lasts as long as the tab. */
export function storeKey(key, remember = false) {
  sessionStorage.removeItem(ITEM);
  localStorage.removeItem(ITEM);
  if (key) (remember ? localStorage : sessionStorage).setItem(ITEM, key);
  apiKey.set(key);
}

/** Resolves to whether the user gave one. Requests that fail together share one question. */
export function askForKey({ refused = false } = {}) {
  if (!keyQuestion.get()) {
    const question = { refused };
    question.answered = new Promise((resolve) => {
      question.answer = (given) => {
        keyQuestion.set(null);
        resolve(given);
      };
    });
    keyQuestion.set(question);
  }
  return keyQuestion.get().answered;
}
