// One case: its story, who is in it, and its reports.

import { count, listed, period } from "../core/format.js";
import { language, t } from "../core/language.js";
import { html, useEffect, useState } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { navigate, returnTo, useTitle } from "../core/router.js";
import { caseLink, corpusLink, path } from "../core/urls.js";
import { merge } from "../corrections/corrections.js";
import { Writable } from "../ui/controls.js";
import { PageMenu } from "../ui/export-menu.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
import { MuteButton, noteDrafts, StageMenu, TagsAndNote } from "./annotations.js";
import { CaseName } from "./case-name.js";
import { CasePicker } from "./case-picker.js";
import { CaseReports, showReports } from "./case-reports.js";
import { KeyFacts, RelatedCases, Sources } from "./facts.js";
import { CaseReactions, Milestones, Summary } from "./story.js";
import { Timeline } from "./timeline.js";

function BackLink({ corpus }) {
  const href = corpusLink(corpus.name, "cases");
  const back = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // for a new tab
    event.preventDefault();
    returnTo(href);
  };
  return html`<a class="back" href=${href} onClick=${back}><${Icon} name="back" />${t("Cases")}</a>`;
}

function Heading({ corpus, case: shown, onMerge }) {
  const shared = { corpus, case: shown };
  return html`<header class="case-heading">
    <div class="grow">
      <${BackLink} corpus=${corpus} />
      <${CaseName} ...${shared} />
      <ul class="counts">
        <li><${StageMenu} ...${shared} /></li>
        <li><b>${count(shown.size)}</b> ${t("report|reports", { n: shown.size })}</li>
        ${shown.distinct_size < shown.size &&
        html`<li><b>${count(shown.distinct_size)}</b> ${t("distinct")}</li>`}
        ${shown.comment_count > 0 &&
        html`<li>
          <a href=${corpusLink(corpus.name, "reports", { assignment: "comments", case: shown.id })}>
            <b>${count(shown.comment_count)}</b> ${t("comment|comments", { n: shown.comment_count })}
          </a>
        </li>`}
        ${shown.size > 0 && html`<li>${period(shown, corpus.timezone)}</li>`}
      </ul>
    </div>
    <div class="row wrap">
      <${Writable}>
        <a class="button" href=${corpusLink(corpus.name, "watches", { view: "watches", case: shown.id })}>
          <${Icon} name="bell" />${t("Watch it")}
        </a>
        <${MuteButton} ...${shared} />
        <button onClick=${onMerge}><${Icon} name="merge" />${t("Merge")}</button>
      <//>
      <${PageMenu} path=${path`cases/${shown.id}/report`} query=${{ language }} />
    </div>
  </header>`;
}

function Rule({ rule: { keywords, exclude } }) {
  return html`<${Notice} icon="pin">
    ${t("This known case takes every report that has all of: {words}.", { words: listed(keywords) })}${" "}
    ${exclude.length > 0 && t("It leaves those with any of: {words}.", { words: listed(exclude) })}
  <//>`;
}

function Case({ corpus, case: shown, query }) {
  const [merging, setMerging] = useState(null); // the cases that the dialog opens with
  const [sought] = useState(query.q); // in the search that led here
  const shared = { corpus, case: shown };
  if (shown.status === "empty") {
    return html`<${Empty} icon="file" title=${t("This case is empty")}
      hint=${t("Its reports were moved or deleted.")}>
      <a class="button" href=${corpusLink(corpus.name, "cases")}>${t("All cases")}</a>
      <a class="button" href=${corpusLink(corpus.name, "corrections")}>${t("Corrections")}</a>
    <//>`;
  }
  const mutingWarning = html`<${Notice} kind="warning">
    ${t("Merging in a muted case can mute this one too. Unmute it afterwards to keep its alerts.")}
  <//>`;
  const hasReports = shown.size > 0;
  return html`
    <${Heading} ...${shared} onMerge=${() => setMerging([])} />
    ${shown.muted && html`<${Notice} icon="bellOff">${t("A muted case is in no briefing or alert.")}<//>`}
    ${sought &&
    html`<${Notice} icon="search">
      <button class="link" onClick=${() => showReports({ q: sought })}>
        ${t("Go to its reports that have “{words}”", { words: sought })}
      </button>
    <//>`}
    ${shown.rule && html`<${Rule} rule=${shown.rule} />`}
    <div class="case-body">
      <div class="stack">
        ${hasReports
          ? html`
              <${Summary} ...${shared} />
              <${Milestones} ...${shared} />
              <${CaseReactions} ...${shared} />
              <${Timeline} ...${shared} query=${query} />
              <${CaseReports} ...${shared} query=${query} />
            `
          : html`<div class="panel"><${Empty} icon="file" title=${t("No report has come yet")} /></div>`}
      </div>
      <aside class="stack">
        <${TagsAndNote} ...${shared} />
        ${hasReports &&
        html`
          <${KeyFacts} ...${shared} />
          <${RelatedCases} ...${shared} onMerge=${(other) => setMerging([other])} />
          <${Sources} ...${shared} query=${query} />
        `}
      </aside>
    </div>
    ${merging &&
    html`<${CasePicker} corpus=${corpus} near=${shown.id} initial=${merging} several
      title=${t("Merge cases into this one")} action=${t("Merge")}
      warn=${(others) => !shown.muted && others.some((each) => each.muted) && mutingWarning}
      onPick=${(others) => merge(corpus, shown.id, others.map((each) => each.id))}
      onClose=${() => setMerging(null)} />`}
  `;
}

export function CaseScreen({ corpus, id, query }) {
  const resource = useResource(path`cases/${id}`);
  const foundId = resource.data?.id;
  useTitle(resource.data?.short_name, corpus.name);
  useEffect(() => {
    // A merged case answers with its heir.
    if (!foundId || foundId === id) return;
    if (noteDrafts.has(id)) noteDrafts.set(foundId, noteDrafts.get(id));
    noteDrafts.delete(id);
    navigate(caseLink(corpus.name, foundId, query), { replace: true });
  }, [foundId]);
  return html`
    <${Loaded} resource=${resource} rows=${6}>
      ${(shown) => html`<${Case} corpus=${corpus} case=${shown} query=${query} />`}
    <//>
    ${resource.error && !resource.data && html`<p><${BackLink} corpus=${corpus} /></p>`}
  `;
}
