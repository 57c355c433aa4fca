// The watches, newest first, and what can be done with each.

import { getAll, send } from "../core/api.js";
import { listed } from "../core/format.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useAction, useLoaded, useResource } from "../core/resources.js";
import { setQuery } from "../core/router.js";
import { corpusLink, path, withQuery } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { timeSpan } from "../ui/fields.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Empty, Loaded, More, Notice } from "../ui/states.js";
import { announce } from "../ui/toast.js";
import { TYPES } from "./alert.js";
import { CaseChip, Condition, WORD_LISTS } from "./conditions.js";
import { Delivery } from "./delivery.js";
import { WatchDialog } from "./watch-dialog.js";

const PAGE = 20;
const TEST_SECONDS = 20; // an attempt takes ten at most
const LONGEST_QUERY = 500;

/** All of them, oldest first. They are loaded again when `occasion` changes. */
export function useWatches(corpus, occasion = "") {
  const address = path`corpora/${corpus.name}/watches`;
  return useLoaded(`${address} ${occasion}`, () => getAll(address));
}

function asQuery(term) {
  if (/^[\p{L}\p{N}]+$/u.test(term) && !["AND", "OR", "NOT"].includes(term)) return term;
  // A Chinese entry with spaces needs each of its words, and any other is a phrase.
  const words = /\p{Script=Han}/u.test(term) ? term.split(" ") : [term];
  return words.length > 1 ? `(${words.map(asQuery).join(" ")})` : `"${term}"`;
}

/** Its words as a search, or nothing if a search cannot say the same. */
function searchFor({ any, all, none }) {
  if ([...any, ...all, ...none].some((term) => /["“”＂]/.test(term))) return "";
  const unwanted = none.map((term) => `NOT ${asQuery(term)}`);
  const search = [any.map(asQuery).join(" OR "), ...all.map(asQuery), ...unwanted].join(" ").trim();
  return search.length > LONGEST_QUERY ? "" : search;
}

function summaryOf({ on, at, channel, cooldown_seconds: cooldown }) {
  const triggers = Object.keys(TYPES)
    .filter((type) => on.includes(type))
    .map((type) => (type === "briefing" ? t("Daily briefing at {at}", { at }) : TYPES[type].name));
  return [
    listed(triggers),
    channel ? t("Sends to {channel}", { channel }) : t("Shown only here"),
    cooldown > 0 && t("At least {span} apart", { span: timeSpan(cooldown) }),
  ];
}

function Conditions({ corpus, watch }) {
  const { any, all, none, region, case_ids: cases } = watch;
  if (!region && ![any, all, none, cases].flat().length) {
    return html`<p class="muted">${t("Matches everything in this corpus.")}</p>`;
  }
  return html`<dl class="conditions">
    ${Object.entries(WORD_LISTS).map(
      ([name, label]) => html`<${Condition} label=${label} items=${watch[name]} />`,
    )}
    <${Condition} label=${t("Region")} items=${region ? [region] : []} />
    <${Condition} label=${t("Cases")} items=${cases}
      chip=${(id) => html`<${CaseChip} key=${id} corpus=${corpus} id=${id} />`} />
  </dl>`;
}

function Test({ corpus, watch }) {
  const [delivery, setDelivery] = useState(null);
  const testing = useAction(async () => {
    setDelivery(null);
    const address = withQuery(path`watches/${watch.id}/test`, { wait: TEST_SECONDS });
    setDelivery((await send("POST", address)).delivery);
  });
  return html`
    <button class="link" aria-busy=${testing.busy} onClick=${testing.run}>${t("Send a test")}</button>
    <span role="status"><${Delivery} delivery=${delivery} zone=${corpus.timezone} /></span>
    <${Problem} error=${testing.error} />
  `;
}

function Watch({ corpus, watch, onEdit, onDelete }) {
  const q = searchFor(watch);
  return html`<li class="entry" aria-label=${watch.name}>
    <span class="badge-icon small"><${Icon} name="bell" /></span>
    <div class="grow stack tight">
      <div>
        <h2>${watch.name}</h2>
        <p class="muted">${summaryOf(watch).filter(Boolean).join(" · ")}</p>
      </div>
      <${Conditions} corpus=${corpus} watch=${watch} />
      <div class="entry-facts">
        <a href=${corpusLink(corpus.name, "watches", { watch: watch.id })}>${t("Its alerts")}</a>
        ${q &&
        html`<a href=${corpusLink(corpus.name, "reports", { q })}>${t("Reports with these words")}</a>`}
        ${watch.channel &&
        html`<${Writable}><${Test} key=${watch.channel} corpus=${corpus} watch=${watch} /><//>`}
      </div>
    </div>
    <${Writable}>
      <div class="entry-actions">
        <${IconButton} icon="edit" label=${t("Edit")} onClick=${onEdit} />
        <${IconButton} icon="trash" label=${t("Delete")} onClick=${onDelete} />
      </div>
    <//>
  </li>`;
}

function DeleteDialog({ watch, onClose }) {
  async function remove() {
    await send("DELETE", path`watches/${watch.id}`).finally(refresh);
    announce(t("Deleted the watch"));
  }
  return html`<${Dialog} title=${t("Delete the watch “{name}”?", watch)} action=${t("Delete")} danger
    onSubmit=${remove} onClose=${onClose}>
    <p>${t("It raises no more alerts. Those that it has raised stay listed, but none is sent any more.")}</p>
  <//>`;
}

/** The address asks for this form, so that other screens can link to it. */
function NewWatch({ corpus, caseId }) {
  const found = useResource(caseId ? path`cases/${caseId}` : null, {}, { lasting: true });
  if (!useMayWrite()) {
    return html`<${Notice} icon="key">${t("Your key can read watches, but not make one.")}<//>`;
  }
  if (caseId && (found.stale || found.error)) {
    return html`<${Problem} error=${found.error} retry=${found.retry} />`;
  }
  const start = caseId && {
    name: found.data.short_name,
    case_ids: [found.data.id],
    on: ["stage", "spike"],
  };
  return html`<${WatchDialog} corpus=${corpus} watch=${start}
    onClose=${() => setQuery({ new: null, case: null })} />`;
}

export function WatchList({ corpus, query }) {
  const watches = useWatches(corpus);
  const [edited, setEdited] = useState(null);
  const [doomed, setDoomed] = useState(null);
  const [most, setMost] = useState(PAGE);
  const pages = {
    data: { next_cursor: watches.data?.length > most },
    more: () => setMost(most + PAGE),
  };
  const row = (each) => html`<${Watch} key=${each.id} corpus=${corpus} watch=${each}
    onEdit=${() => setEdited(each)} onDelete=${() => setDoomed(each)} />`;
  return html`
    <${Writable}>
      <button class="view-tools primary" onClick=${() => setQuery({ new: 1, case: null })}>
        <${Icon} name="plus" />${t("New watch")}
      </button>
    <//>
    ${(query.new || query.case) && html`<${NewWatch} corpus=${corpus} caseId=${query.case} />`}
    <section class="panel" aria-label=${t("Watches")}>
      <${Loaded} resource=${watches}>
        ${(all) =>
          all.length
            ? html`<ul class="lines">${all.slice(-most).reverse().map(row)}</ul>`
            : html`<${Empty} icon="bell" title=${t("No watches yet")}
                hint=${t("A watch tells you when something happens, such as a new case in your region.")} />`}
      <//>
      <${More} pages=${pages} />
    </section>
    ${edited &&
    html`<${WatchDialog} corpus=${corpus} watch=${edited} onClose=${() => setEdited(null)} />`}
    ${doomed && html`<${DeleteDialog} watch=${doomed} onClose=${() => setDoomed(null)} />`}
  `;
}
