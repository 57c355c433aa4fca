// The corrections in force, each of which can be undone.

import { minute } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useAction, usePages, useResource } from "../core/resources.js";
import { useTitle } from "../core/router.js";
import { caseLink, path } from "../core/urls.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded, More } from "../ui/states.js";
import { announceError } from "../ui/toast.js";
import { undo } from "./corrections.js";

function described({ type, name, case_id: caseId, case_ids: cases, document_ids: documents }) {
  const n = type === "merge" ? cases.length : documents.length;
  if (type === "rename") {
    return ["edit", name ? t("Renamed to “{name}”", { name }) : t("Restored the automatic name")];
  }
  if (type === "annotation") return ["edit", t("Changed its tags, note, stage or muting")];
  if (type === "merge") return ["merge", t("Merged in {n} case|Merged in {n} cases", { n })];
  if (type === "known_case") return ["plus", t("Added the known case “{name}”", { name })];
  if (type === "new_case") {
    return ["plus", t("Made a case of {n} report|Made a case of {n} reports", { n })];
  }
  if (caseId) return ["pin", t("Pinned {n} report|Pinned {n} reports", { n })];
  return ["minus", t("Took out {n} report|Took out {n} reports", { n })];
}

function Correction({ corpus, correction }) {
  const { case_id: caseId, key, created_at: at } = correction;
  const concerned = useResource(caseId && path`cases/${caseId}`);
  const undoing = useAction(() => undo(correction), announceError);
  const [icon, text] = described(correction);
  return html`<li class="row">
    <span class="badge-icon small"><${Icon} name=${icon} /></span>
    <div class="grow">
      <strong>${text}</strong>
      ${caseId &&
      html`<p><a href=${caseLink(corpus.name, caseId)}>${concerned.data?.name ?? "…"}</a></p>`}
      <small>${[minute(at, corpus.timezone), key].filter(Boolean).join(" · ")}</small>
    </div>
    <button aria-busy=${undoing.busy} onClick=${undoing.run}>
      <${Icon} name="undo" />${t("Undo")}
    </button>
  </li>`;
}

export function CorrectionsScreen({ corpus }) {
  useTitle(t("Corrections"), corpus.name);
  const corrections = usePages(path`corpora/${corpus.name}/corrections`, { limit: 20 });
  return html`<div class="panel">
    <h1 class="unseen">${t("Corrections")}</h1>
    <${Loaded} resource=${corrections}>
      ${({ items }) =>
        items.length
          ? html`<ul class="lines">
              ${items.map(
                (each) => html`<${Correction} key=${each.id} corpus=${corpus} correction=${each} />`,
              )}
            </ul>`
          : html`<${Empty} icon="pin" title=${t("No corrections yet")}
              hint=${t("Open a case to rename, merge or split it. Corrections hold through every run.")} />`}
    <//>
    <${More} pages=${corrections} />
  </div>`;
}
