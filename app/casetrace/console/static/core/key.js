// The API key, what it may do, and asking the user for one.

import { createStore, useStore } from "./store.js";

const ITEM = "casetrace.key";
const otherTabs = new BroadcastChannel(ITEM);
const stored = () => sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM);

export const apiKey = createStore(stored());

/** `{name, read_only, corpora}` of the key in use, or null until the service has said. */
export const keyRights = createStore(null);

/** While the user is being asked: `{refused, answered, answer}`. */
export const keyQuestion = createStore(null);

/** Whether to offer the controls that store something. */
export function useMayWrite() {
  const rights = useStore(keyRights);
  return rights ? !rights.read_only : !apiKey.get();
}

/** Unless it is to be remembered, it lasts as long as the tab. */
export function storeKey(key, rights, remember) {
  sessionStorage.removeItem(ITEM);
  localStorage.removeItem(ITEM);
  (remember ? localStorage : sessionStorage).setItem(ITEM, key);
  keyRights.set(rights);
  apiKey.set(key);
}

function leave() {
  sessionStorage.removeItem(ITEM);
  location.reload(); // so that nothing which the key showed stays on the screen
}

/** In every open tab. */
export function forgetKey() {
  localStorage.removeItem(ITEM);
  otherTabs.postMessage("forget");
  leave();
}
otherTabs.onmessage = leave;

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
