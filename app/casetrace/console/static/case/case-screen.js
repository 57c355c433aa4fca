// One case: what happened when, who is in it, and its reports.

import { count, period } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useEffect, useState } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { navigate, useTitle } from "../core/router.js";
import { caseLink, corpusLink, path } from "../core/urls.js";
import { ExportMenu } from "../ui/export-menu.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded } from "../ui/states.js";
import { CaseName } from "./case-name.js";
import { CasePicker } from "./case-picker.js";
import { CaseReports } from "./case-reports.js";
import { merge } from "../corrections/corrections.js";
import { KeyFacts, RelatedCases, Sources } from "./facts.js";
import { Timeline } from "./timeline.js";

function Heading({ corpus, case: shown, onMerge }) {
  return html`<header class="case-heading">
    <div class="grow">
      <a class="back" href=${corpusLink(corpus.name, "cases")}><${Icon} name="back" />${t("All cases")}</a>
      <${CaseName} corpus=${corpus} case=${shown} />
      <ul class="counts">
        <li><b>${count(shown.size)}</b> ${t("report|reports", { n: shown.size })}</li>
        ${shown.distinct_size < shown.size &&
        html`<li><b>${count(shown.distinct_size)}</b> ${t("distinct")}</li>`}
        ${shown.comment_count > 0 &&
        html`<li>
          <b>${count(shown.comment_count)}</b> ${t("comment|comments", { n: shown.comment_count })}
        </li>`}
        <li>${period(shown, corpus.timezone)}</li>
      </ul>
    </div>
    <div class="row">
      <button onClick=${onMerge}><${Icon} name="merge" />${t("Merge")}</button>
      <${ExportMenu} path=${path`corpora/${corpus.name}/export`} query=${{ case_id: shown.id }} />
    </div>
  </header>`;
}

function Case({ corpus, case: shown, query }) {
  const [merging, setMerging] = useState(null); // the cases that the dialog opens with
  const shared = { corpus, case: shown };
  if (shown.status === "empty") {
    return html`<${Empty} icon="file" title=${t("This case is empty")}
      hint=${t("Its reports were moved or deleted.")}>
      <a class="button" href=${corpusLink(corpus.name, "cases")}>${t("All cases")}</a>
      <a class="button" href=${corpusLink(corpus.name, "corrections")}>${t("Corrections")}</a>
    <//>`;
  }
  return html`
    <${Heading} ...${shared} onMerge=${() => setMerging([])} />
    <div class="case-body">
      <div class="stack">
        <${Timeline} ...${shared} query=${query} />
        <${CaseReports} ...${shared} query=${query} />
      </div>
      <aside class="stack">
        <${KeyFacts} ...${shared} />
        <${RelatedCases} ...${shared} onMerge=${(other) => setMerging([other])} />
        <${Sources} ...${shared} query=${query} />
      </aside>
    </div>
    ${merging &&
    html`<${CasePicker} corpus=${corpus} near=${shown.id} initial=${merging} several
      title=${t("Merge cases into this one")} action=${t("Merge")}
      onPick=${(others) => merge(corpus, shown.id, others.map((each) => each.id))}
      onClose=${() => setMerging(null)} />`}
  `;
}

export function CaseScreen({ corpus, id, query }) {
  const resource = useResource(path`cases/${id}`);
  const foundId = resource.data?.id;
  useTitle(resource.data?.name, corpus.name);
  useEffect(() => {
    // A merged case answers with its heir.
    if (foundId && foundId !== id) navigate(caseLink(corpus.name, foundId), { replace: true });
  }, [foundId]);
  return html`<${Loaded} resource=${resource} rows=${6}>
    ${(shown) => html`<${Case} corpus=${corpus} case=${shown} query=${query} />`}
  <//>`;
}
