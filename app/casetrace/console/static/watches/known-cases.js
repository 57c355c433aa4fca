// The cases that users have named by keywords. Each is a correction, and undoing it removes it.

import { send } from "../core/api.js";
import { listed } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, usePages, useResource } from "../core/resources.js";
import { caseLink, path } from "../core/urls.js";
import { wordsOf } from "../core/word-lists.js";
import { Field, Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { useDraft } from "../ui/fields.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Empty, Loaded, More, Notice } from "../ui/states.js";
import { announce } from "../ui/toast.js";
import { Condition, TermsField, WORD_LISTS } from "./conditions.js";
import { useWatches } from "./watch-list.js";

const MOST_EXAMPLES = 20;

function AddDialog({ corpus, onClose }) {
  const draft = useDraft({ name: "", keywords: "", exclude: "", examples: [""] });
  const { name, keywords, exclude, examples } = draft.values;
  async function add() {
    const made = await send("POST", path`corpora/${corpus.name}/cases`, {
      name,
      keywords: wordsOf(keywords),
      exclude: wordsOf(exclude),
      examples: examples.filter((text) => text.trim()),
    });
    refresh();
    const link = { href: caseLink(corpus.name, made.id), label: t("Open") };
    announce(t("Added the known case"), { link });
  }
  const example = (text, at) => html`<${Field} label=${t("Example {n}", { n: at + 1 })}
    hint=${!at && t("Optional. A text that tells of the case helps it to find reports that lack the keywords.")}>
    <textarea name="examples" class="growing" maxlength="20000" value=${text}
      onInput=${({ target }) => draft.set("examples", examples.with(at, target.value))} />
  <//>`;
  return html`<${Dialog} title=${t("Add a known case")} action=${t("Add")} wide onSubmit=${add}
    onClose=${onClose}>
    <${Field} label=${t("Name")}>
      <input required maxlength="200" pattern=${String.raw`.*\S.*`} ...${draft.input("name")} />
    <//>
    <${TermsField} label=${t("Keywords")} required ...${draft.input("keywords")}
      hint=${t("A report that has them all belongs, even if it is in another case now. Choose a name or a place, and a word that every report would use. Separate them with commas.")} />
    <${TermsField} label=${t("Words that rule a report out")} wanted=${keywords}
      ...${draft.input("exclude")} placeholder=${t("Optional")} />
    ${examples.map(example)}
    ${examples.length < MOST_EXAMPLES &&
    html`<div>
      <button type="button" class="link" onClick=${() => draft.set("examples", [...examples, ""])}>
        <${Icon} name="plus" />${t("Add another example")}
      </button>
    </div>`}
  <//>`;
}

function RemoveDialog({ corpus, correction, name, onClose }) {
  const { data: watches = [] } = useWatches(corpus);
  const naming = watches.filter((watch) => watch.case_ids.includes(correction.case_id));
  async function remove() {
    await send("DELETE", path`corrections/${correction.id}`).finally(refresh);
    announce(t("Removed the known case"));
  }
  return html`<${Dialog} title=${t("Remove the known case “{name}”?", { name })}
    action=${t("Remove")} danger onSubmit=${remove} onClose=${onClose}>
    <p>
      ${t("Its keywords and examples are forgotten. No report is deleted: they are placed again, and the cases that it took in come back.")}
    </p>
    ${naming.length > 0 &&
    html`<${Notice} kind="warning">
      ${t("These watches name this case, and will need another: {names}.", {
        names: listed(naming.map((watch) => watch.name)),
      })}
    <//>`}
  <//>`;
}

function KnownCase({ corpus, correction, cases }) {
  const [removing, setRemoving] = useState(false);
  const { case_id: id, rule } = correction;
  const inList = cases.data?.items.find((each) => each.id === id);
  // The list lacks one that was merged into another case, though its keywords still hold.
  const alone = useResource(cases.stale || inList ? null : path`cases/${id}`);
  const found = inList ?? alone.data;
  const name = found?.id === id ? found.name : correction.name;
  const facts = [
    found && found.id !== id && t("Merged into “{name}”", { name: found.short_name }),
    found && t("{n} report|{n} reports", { n: found.size }),
    rule.examples.length > 0 && t("{n} example|{n} examples", { n: rule.examples.length }),
  ];
  return html`<li class="entry" aria-label=${name}>
    <span class="badge-icon small"><${Icon} name="pin" /></span>
    <div class="grow stack tight">
      <div>
        <h2><a href=${caseLink(corpus.name, id)}>${name}</a></h2>
        <p class="muted">${facts.filter(Boolean).join(" · ") || "…"}</p>
      </div>
      <dl class="conditions">
        <${Condition} label=${WORD_LISTS.all} items=${rule.keywords} />
        <${Condition} label=${WORD_LISTS.none} items=${rule.exclude} />
      </dl>
    </div>
    <${Writable}>
      <${IconButton} icon="trash" label=${t("Remove")} onClick=${() => setRemoving(true)} />
    <//>
    ${removing &&
    html`<${RemoveDialog} corpus=${corpus} correction=${correction} name=${name}
      onClose=${() => setRemoving(false)} />`}
  </li>`;
}

export function KnownCases({ corpus }) {
  const [adding, setAdding] = useState(false);
  const base = path`corpora/${corpus.name}`;
  const corrections = usePages(`${base}/corrections`, { type: "known_case", limit: 20 });
  const cases = useResource(`${base}/cases`, { known: true });
  const row = (each) => html`<${KnownCase} key=${each.id} corpus=${corpus} correction=${each}
    cases=${cases} />`;
  return html`
    <${Writable}>
      <button class="view-tools primary" onClick=${() => setAdding(true)}>
        <${Icon} name="plus" />${t("Add a known case")}
      </button>
    <//>
    <section class="panel" aria-label=${t("Known cases")}>
      <${Loaded} resource=${corrections}>
        ${({ items }) =>
          items.length
            ? html`<ul class="lines">${items.map(row)}</ul>`
            : html`<${Empty} icon="pin" title=${t("No known cases yet")}
                hint=${t("Name a case that you already follow, and it gathers its reports by keywords, even before the first run.")} />`}
      <//>
      <${More} pages=${corrections} />
    </section>
    ${corrections.data?.items.length > 0 &&
    html`<${Writable}>
      <small>${t("Keywords cannot be edited. To change them, remove the known case and add it again.")}</small>
    <//>`}
    ${adding && html`<${AddDialog} corpus=${corpus} onClose=${() => setAdding(false)} />`}
  `;
}
