// What a corpus's screens share: its name, its tabs, and the progress of its runs.

import { isUnfinished, useJobsFromElsewhere } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { refresh, usePages, useResource } from "../core/resources.js";
import { corpusLink, path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { RunProgress } from "../runs/run-progress.js";
import { Writable } from "../ui/controls.js";
import { Empty, Loading } from "../ui/states.js";

const TABS = {
  today: t("Today"),
  cases: t("Cases"),
  reports: t("Reports"),
  watches: t("Watches"),
  corrections: t("Corrections"),
  runs: t("Runs"),
  import: t("Import"),
  settings: t("Settings"),
};

export function NoDocuments({ corpus }) {
  return html`<${Empty} icon="upload" title=${t("This corpus has no documents yet")}>
    <${Writable}>
      <a class="button primary" href=${corpusLink(corpus.name, "import")}>${t("Import a file")}</a>
    <//>
  <//>`;
}

/** `children` is a function of `{corpus, runs}`. */
export function CorpusFrame({ name, tab, children }) {
  const { data: corpus, error, retry } = useResource(path`corpora/${name}`);
  const runs = usePages(path`corpora/${name}/runs`, { limit: 20 });
  useJobsFromElsewhere(path`corpora/${name}/runs`, runs.data?.items);
  const tabs = useRef();
  useLayoutEffect(() => {
    // On a phone they do not all fit.
    const current = tabs.current?.querySelector("[aria-current=true]");
    tabs.current?.scrollTo(current.offsetLeft - innerWidth / 2, 0);
  }, [tab]);
  if (error && !corpus) {
    return html`<div class="page narrow stack">
      <${Problem} error=${error} retry=${refresh} />
      <p><a href="#/">${t("All corpora")}</a></p>
    </div>`;
  }
  const underWay = runs.data?.items.filter(isUnfinished) ?? [];
  return html`
    <div class="corpus-bar">
      <div class="corpus-name">
        <strong>${name}</strong>
        <span class="muted">
          ${corpus && t("{n} document|{n} documents", { n: corpus.document_count })}
        </span>
      </div>
      <nav ref=${tabs} class="tabs" aria-label=${t("Corpus")}>
        ${Object.entries(TABS).map(
          ([each, label]) => html`<a href=${corpusLink(name, each)} aria-current=${each === tab}
            onClick=${each === tab ? refresh : retry}>${label}</a>`,
        )}
      </nav>
    </div>
    <div class="page stack">
      <${Problem} error=${error} retry=${retry} />
      ${corpus &&
      underWay.map((run) => html`<${RunProgress} key=${run.id} corpus=${corpus} run=${run} />`)}
      ${corpus ? children({ corpus, runs }) : html`<${Loading} rows=${5} />`}
    </div>
  `;
}
