// Chooses the screen for the URL, and draws what all screens share.

import { CaseScreen } from "./case/case-screen.js";
import { CorrectionsScreen } from "./case/corrections-screen.js";
import { CasesScreen } from "./cases/cases-screen.js";
import { CorporaScreen } from "./corpora/corpora-screen.js";
import { CorpusFrame } from "./corpora/corpus-frame.js";
import { t } from "./core/language.js";
import { html, render, useLayoutEffect, useRef } from "./core/preact.js";
import { route } from "./core/router.js";
import { useStore } from "./core/store.js";
import { ImportScreen } from "./imports/import-screen.js";
import { MatcherScreen } from "./matcher/matcher-screen.js";
import { ReportsScreen } from "./reports/reports-screen.js";
import { RunsScreen } from "./runs/runs-screen.js";
import { KeyDialog } from "./ui/key-dialog.js";
import { Empty } from "./ui/states.js";
import { Toast } from "./ui/toast.js";
import { TopBar } from "./ui/top-bar.js";

const CORPUS_SCREENS = new Map([
  ["cases", CasesScreen],
  ["reports", ReportsScreen],
  ["runs", RunsScreen],
  ["corrections", CorrectionsScreen],
  ["import", ImportScreen],
]);

function screenFor({ segments, query }) {
  const [area, name, tab = "cases", id] = segments;
  if (!area) return html`<${CorporaScreen} />`;
  if (area === "matcher") return html`<${MatcherScreen} query=${query} />`;
  const Screen = tab === "cases" && id ? CaseScreen : CORPUS_SCREENS.get(tab);
  if (area === "corpora" && name && Screen) {
    return html`<${CorpusFrame} key=${name} name=${name} tab=${tab}>
      ${(shared) => html`<${Screen} key=${id} id=${id} query=${query} ...${shared} />`}
    <//>`;
  }
  return html`<${Empty} icon="search" title=${t("There is no such page")}>
    <a class="button" href="#/">${t("All corpora")}</a>
  <//>`;
}

function Console() {
  const current = useStore(route);
  const main = useRef();
  const shown = useRef(current.path);
  useLayoutEffect(() => {
    if (shown.current === current.path) return;
    shown.current = current.path;
    main.current.focus({ preventScroll: true }); // as after a page load
    scrollTo(0, 0);
  }, [current.path]);
  return html`
    <button class="skip" onClick=${() => main.current.focus()}>${t("Skip to content")}</button>
    <${TopBar} area=${current.segments[0]} />
    <main ref=${main} tabindex="-1">${screenFor(current)}</main>
    <${Toast} />
    <${KeyDialog} />
  `;
}

render(html`<${Console} />`, document.getElementById("console"));
