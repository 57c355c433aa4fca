import { apiKey, askForKey } from "../core/key.js";
import { language, switchLanguage, t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh } from "../core/resources.js";
import { useStore } from "../core/store.js";
import { IconButton } from "./icon.js";

export function TopBar({ area }) {
  const key = useStore(apiKey);
  const inMatcher = area === "matcher";
  const changeKey = async () => (await askForKey()) && refresh();
  return html`<header class="top-bar">
    <a class="brand" href="#/" aria-label="casetrace">
      <img src="console/icon.svg" alt="" /><span>casetrace</span>
    </a>
    <nav aria-label=${t("Main")}>
      <a href="#/" aria-current=${!inMatcher}>${t("Corpora")}</a>
      <a href="#/matcher" aria-current=${inMatcher}>${t("Matcher")}</a>
      <a href="docs">API</a>
    </nav>
    ${key && html`<${IconButton} icon="key" label=${t("Change the key")} onClick=${changeKey} />`}
    <button class="quiet" lang=${language === "zh" ? "en" : "zh"} onClick=${switchLanguage}>
      ${language === "zh" ? "English" : "中文"}
    </button>
  </header>`;
}
