// The next step for a corpus that has no active run.

import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { corpusLink } from "../core/urls.js";
import { NoDocuments } from "../corpora/corpus-frame.js";
import { Problem } from "../problems/problem.js";
import { StartRunButton } from "../runs/run-dialog.js";
import { Empty, Loaded, Notice } from "../ui/states.js";

function NextStep({ corpus, runs }) {
  if (runs.some(isUnfinished)) {
    return html`<${Empty} icon="search" title=${t("Finding the cases")}
      hint=${t("They appear here when the run ends. It goes on if you leave this page.")} />`;
  }
  if (!corpus.document_count) return html`<${NoDocuments} corpus=${corpus} />`;
  return html`
    <${Problem} error=${runs[0]?.error} title=${t("The run failed")} />
    <${Empty} icon="play" title=${t("No cases yet")}
      hint=${t("Next, a run sorts the documents into cases.")}>
      <${StartRunButton} corpus=${corpus} />
      ${runs.some((run) => run.status === "succeeded") &&
      html`<a class="button" href=${corpusLink(corpus.name, "runs")}>
        ${t("Activate a finished run")}
      </a>`}
    <//>
  `;
}

export function NoCasesYet({ corpus, runs, facets }) {
  if (facets?.case_count > 0) {
    return html`<${Notice} icon="play">
      <div class="row wrap">
        <span class="grow">${t("So far there are only the cases that you named. A run finds the others.")}</span>
        <${StartRunButton} corpus=${corpus} />
      </div>
    <//>`;
  }
  return html`<div class="panel">
    <${Loaded} resource=${runs}>
      ${({ items }) => html`<${NextStep} corpus=${corpus} runs=${items} />`}
    <//>
  </div>`;
}
