// The corrections in force. Each says what it did, to which reports, and what undoing it does.

import { STAGES } from "../cases/stages.js";
import { listed, minute, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { usePages } from "../core/resources.js";
import { useTitle } from "../core/router.js";
import { caseLink, corpusLink, path, reportLink } from "../core/urls.js";
import { byline } from "../reports/headline.js";
import { ActionButton, Writable } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded, More } from "../ui/states.js";
import { announceError } from "../ui/toast.js";
import { isOverridden, undo } from "./corrections.js";

const NOTE_LENGTH = 60;
const ANNOTATIONS = {
  stage: (stage) =>
    stage ? t("Set the stage to {stage}", { stage: STAGES[stage] }) : t("Restored the automatic stage"),
  tags: (tags) =>
    tags.length ? t("Set the tags to {tags}", { tags: listed(tags) }) : t("Removed the tags"),
  note: (note) =>
    note ? t("Noted “{note}”", { note: shortened(note, NOTE_LENGTH) }) : t("Removed the note"),
  muted: (muted) => (muted ? t("Muted it") : t("Unmuted it")),
};

/** Its icon, what it did, and what Undo does. */
function described({ type, name, case_id: caseId, case_ids: merged, annotation, effect }) {
  const n = effect.count;
  if (type === "rename") {
    const what = name ? t("Renamed to “{name}”", { name }) : t("Restored the automatic name");
    return ["edit", what, t("Undo brings back the name before.")];
  }
  if (type === "annotation") {
    const changes = Object.entries(annotation).map(([field, value]) => ANNOTATIONS[field](value));
    return ["edit", changes.join(" · "), t("Undo brings back the value before.")];
  }
  if (type === "merge") {
    const what = t("Merged in {n} case|Merged in {n} cases", { n: merged.length });
    return ["merge", what, t("Undo parts these cases again:")];
  }
  const goingBack = t("Undo puts it back:|Undo puts them back:", { n });
  if (type === "known_case") {
    return ["plus", t("Added the known case “{name}”", { name }), t("If it is removed, these reports are placed again:")];
  }
  if (type === "new_case") {
    const what = effect.pins_rest
      ? t("Split off {n} report, and pinned both sides|Split off {n} reports, and pinned both sides", { n })
      : t("Made a case of {n} report|Made a case of {n} reports", { n });
    return ["plus", what, goingBack];
  }
  if (!n) return ["pin", t("Pinned reports that have been deleted since")];
  if (!caseId) return ["minus", t("Took out {n} report|Took out {n} reports", { n }), goingBack];
  if (effect.origins.every((each) => each.case_id === caseId || each.moved_again)) {
    const what = t("Pinned {n} report here|Pinned {n} reports here", { n });
    return ["pin", what, t("Undo leaves it to runs where these belong:")];
  }
  return ["pin", t("Moved in {n} report|Moved in {n} reports", { n }), goingBack];
}

function Origin({ corpus, origin, type }) {
  const { case_id: caseId, case_name: name, count, reports } = origin;
  const caseless = origin.moved_again ? t("Not these, which have been moved again since") : t("No case");
  const unnamed = caseId ? t("A case of {n} report|A case of {n} reports", { n: count }) : caseless;
  const rest = count - reports.length;
  return html`<div class="origin">
    <p hidden=${type === "known_case" && !caseId && !origin.moved_again}>
      <${Icon} name=${origin.moved_again ? "pin" : "undo"} />
      ${name && type !== "merge"
        ? html`<a href=${caseLink(corpus.name, caseId)}>${name}</a>`
        : html`<b>${name ?? unnamed}</b>`}
    </p>
    <ul class="brief-list">
      ${reports.map(
        (report) => html`<li>
          <a class="plain" href=${reportLink(corpus.name, report.id)}>${report.title}</a>${" "}
          <small>${byline(report, corpus.timezone)}</small>
        </li>`,
      )}
      ${rest > 0 && html`<li><small>${t("and {n} more report|and {n} more reports", { n: rest })}</small></li>`}
    </ul>
  </div>`;
}

function Correction({ corpus, correction, overridden }) {
  const { type, case_id: caseId, key, created_at: at, rule, effect } = correction;
  const [icon, what, undoing] = described(correction);
  const elsewhere = effect.origins.reduce((rest, each) => rest - each.count, effect.count);
  return html`<li class="correction">
    <span class="badge-icon small"><${Icon} name=${icon} /></span>
    <div>
      <strong>${what}</strong>
      <p>
        ${caseId && html`<a href=${caseLink(corpus.name, caseId)}>${effect.case_name || t("Open its case")}</a>`}${" "}
        <small>${[minute(at, corpus.timezone), key].filter(Boolean).join(" · ")}</small>
      </p>
      ${rule && html`<small>${t("Keywords")} · ${listed(rule.keywords)}</small>`}
      ${overridden && html`<small>${t("A later change replaces this one, so undoing it changes nothing now.")}</small>`}
    </div>
    <${Writable}>
      ${rule // which cannot be made again with its id, so its own screen asks first
        ? html`<a class="button" href=${corpusLink(corpus.name, "watches", { view: "known" })}>
            ${t("Known cases")}
          </a>`
        : html`<${ActionButton} title=${effect.origins.length || overridden ? null : undoing}
            action=${() => undo(correction)} onError=${announceError}>
            <${Icon} name="undo" />${t("Undo")}
          <//>`}
    <//>
    ${effect.origins.length > 0 &&
    html`<div class="inset stack tight">
      <small>${undoing}</small>
      ${effect.origins.map(
        (origin) => html`<${Origin} corpus=${corpus} origin=${origin} type=${type} />`,
      )}
      ${elsewhere > 0 && html`<small>${t("and {n} more report|and {n} more reports", { n: elsewhere })}</small>`}
    </div>`}
  </li>`;
}

export function CorrectionsScreen({ corpus }) {
  useTitle(t("Corrections"), corpus.name);
  const corrections = usePages(path`corpora/${corpus.name}/corrections`, { effect: true, limit: 20 });
  return html`<div class="panel">
    <h1 class="unseen">${t("Corrections")}</h1>
    <${Loaded} resource=${corrections}>
      ${({ items }) =>
        items.length
          ? html`<ul class="lines">
              ${items.map(
                (each, at) => html`<${Correction} key=${each.id} corpus=${corpus} correction=${each}
                  overridden=${isOverridden(each, items.slice(0, at))} />`,
              )}
            </ul>`
          : html`<${Empty} icon="pin" title=${t("No corrections yet")}
              hint=${t("Renaming, merging or splitting a case is a correction. It holds through every run.")} />`}
    <//>
    <${More} pages=${corrections} />
  </div>`;
}
