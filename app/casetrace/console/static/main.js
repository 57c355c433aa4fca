// Chooses the screen for the URL, and draws what all screens share.

import { t } from "./core/language.js";
import { html, render, useRef } from "./core/preact.js";
import { route } from "./core/router.js";
import { usePlace } from "./core/scrolling.js";
import { useStore } from "./core/store.js";
import { CorpusFrame } from "./corpora/corpus-frame.js";
import "./ui/drop-zone.js"; // so that a file dropped on any screen does not replace the page
import { KeyDialog } from "./ui/key-dialog.js";
import { Empty, Fetched } from "./ui/states.js";
import { Toast } from "./ui/toast.js";
import { TopBar } from "./ui/top-bar.js";

// Each is fetched when it is first shown, so that a visit waits only for its own screen.
const SCREENS = {
  corpora: async () => (await import("./corpora/corpora-screen.js")).CorporaScreen,
  matcher: async () => (await import("./matcher/matcher-screen.js")).MatcherScreen,
  case: async () => (await import("./case/case-screen.js")).CaseScreen,
};
const TABS = {
  today: async () => (await import("./today/today-screen.js")).TodayScreen,
  cases: async () => (await import("./cases/cases-screen.js")).CasesScreen,
  reports: async () => (await import("./reports/reports-screen.js")).ReportsScreen,
  watches: async () => (await import("./watches/watches-screen.js")).WatchesScreen,
  corrections: async () => (await import("./corrections/corrections-screen.js")).CorrectionsScreen,
  runs: async () => (await import("./runs/runs-screen.js")).RunsScreen,
  import: async () => (await import("./imports/import-screen.js")).ImportScreen,
  settings: async () => (await import("./settings/settings-screen.js")).SettingsScreen,
};

function screenFor({ segments, query }) {
  const [area, name, tab = "today", id] = segments;
  if (!area || area === "matcher") {
    return html`<${Fetched} load=${SCREENS[area ?? "corpora"]}>
      ${(Screen) => html`<${Screen} query=${query} />`}
    <//>`;
  }
  if (area === "corpora" && name && Object.hasOwn(TABS, tab)) {
    return html`<${Fetched} load=${tab === "cases" && id ? SCREENS.case : TABS[tab]}>
      ${(Screen) => html`<${CorpusFrame} key=${name} name=${name} tab=${tab}>
        ${(shared) => html`<${Screen} key=${id} id=${id} query=${query} ...${shared} />`}
      <//>`}
    <//>`;
  }
  return html`<${Empty} icon="search" title=${t("There is no such page")}>
    <a class="button" href="#/">${t("All corpora")}</a>
  <//>`;
}

function Console() {
  const current = useStore(route);
  const main = useRef();
  usePlace(current, main);
  return html`
    <button class="skip" onClick=${() => main.current.focus()}>${t("Skip to content")}</button>
    <${TopBar} area=${current.segments[0]} />
    <main ref=${main} tabindex="-1">${screenFor(current)}</main>
    <${Toast} />
    <${KeyDialog} />
  `;
}

render(html`<${Console} />`, document.getElementById("console"));
