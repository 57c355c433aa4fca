import { get } from "../core/api.js";
import { apiKey, askForKey, keyRights } from "../core/key.js";
import { language, switchLanguage, t } from "../core/language.js";
import { html, useEffect } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { useStore } from "../core/store.js";
import { Icon } from "./icon.js";

const RETRY_MILLISECONDS = 2000;

function KeyButton() {
  const rights = useStore(keyRights);
  const { error, retry } = useLoaded(rights ? null : "key", () => get("key").then(keyRights.set));
  useEffect(() => {
    // No control that stores is offered until this is known.
    const timer = error && error.status !== 401 && setTimeout(retry, RETRY_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [error]);
  return html`<button class="quiet key-in-use" title=${t("Change the key")} onClick=${() => askForKey()}>
    <${Icon} name="key" /><span>${rights?.name ?? t("API key")}</span>
    ${rights?.read_only && html`<span class="tag">${t("Read-only")}</span>`}
  </button>`;
}

export function TopBar({ area }) {
  const key = useStore(apiKey);
  const inMatcher = area === "matcher";
  return html`<header class="top-bar">
    <a class="brand" href="#/" aria-label="casetrace">
      <img src="console/icon.svg" alt="" /><span>casetrace</span>
    </a>
    <nav aria-label=${t("Main")}>
      <a href="#/" aria-current=${!inMatcher}>${t("Corpora")}</a>
      <a href="#/matcher" aria-current=${inMatcher}>${t("Matcher")}</a>
      <a class="wide-only" href="docs">API</a>
    </nav>
    ${key && html`<${KeyButton} />`}
    <button class="quiet" lang=${language === "zh" ? "en" : "zh"} onClick=${switchLanguage}>
      ${language === "zh" ? "English" : "中文"}
    </button>
  </header>`;
}
