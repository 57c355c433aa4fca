// A corpus's settings, and deleting it.

import { get, send } from "../core/api.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useMemo, useState } from "../core/preact.js";
import { refresh, useAction } from "../core/resources.js";
import { useTitle } from "../core/router.js";
import { createStore } from "../core/store.js";
import { path } from "../core/urls.js";
import { wordsOf } from "../core/word-lists.js";
import { Problem } from "../problems/problem.js";
import { Field, Writable } from "../ui/controls.js";
import { DAY, HOUR, ListField, SpanSelect, WordsField, ZoneSelect, tooLong, useDraft } from "../ui/fields.js";
import { announce } from "../ui/toast.js";
import { changesOf, valuesOf } from "./changes.js";
import { DeleteCorpus } from "./delete-corpus.js";
import { RetentionDialog } from "./retention-dialog.js";

const MOST_WORDS = 100_000;
const MOST_DAYS = 36_500;
const INTERVALS = [HOUR, 6 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY, 30 * DAY];

// By corpus, so that a look at another screen loses nothing that was typed.
const unsaved = new Map();
addEventListener("beforeunload", (event) => {
  if ([...unsaved.values()].some((edits) => Object.keys(edits.get()).length)) event.preventDefault();
});

function editsOf({ name, created_at: createdAt }) {
  const key = `${name} ${createdAt}`;
  if (!unsaved.has(key)) unsaved.set(key, createStore({}));
  return unsaved.get(key);
}

function Group({ title, about, children }) {
  return html`<section class="panel setting-group" aria-label=${title}>
    <div><h2>${title}</h2>${about && html`<p class="muted">${about}</p>`}</div>
    <div class="stack">${children}</div>
  </section>`;
}

function General({ draft, saved }) {
  return html`<${Group} title=${t("General")}>
    <${Field} label=${t("Description")}>
      <textarea class="growing" maxlength="10000" ...${draft.input("description")} />
    <//>
    <${Field} label=${t("Time zone")}
      hint=${t("Times are shown, and briefings made, in this zone. New documents whose time has no zone are read in it.")}>
      <${ZoneSelect} class="short" first=${saved.timezone} ...${draft.select("timezone")} />
    <//>
    <${Field} label=${t("Reports needed to open a case")}
      hint=${t("Between runs, this many reports of one incident open a new case. Copies count once.")}>
      <input class="short" type="number" required min="1" max="100"
        ...${draft.input("min_case_size")} />
    <//>
  <//>`;
}

/** Names the entry at fault, which among thousands would be hard to find. */
function faultIn(text, saved) {
  const stored = new Set(saved.split("\n"));
  const owners = new Map();
  for (const line of text.split("\n")) {
    const names = wordsOf(line);
    if (names.length === 1 && !stored.has(line)) {
      return t("“{word}” is alone on its line. Add its other names, after commas.", { word: names[0] });
    }
    for (const word of names) {
      if ([...word].length < 2) return t("“{word}” is too short. Use two characters or more.", { word });
      const [folded, owner] = [word.toLowerCase(), names[0].toLowerCase()];
      if ((owners.get(folded) ?? owner) !== owner && !stored.has(line)) {
        return t("“{word}” is on two lines. Put all the names of one thing on one line.", { word });
      }
      owners.set(folded, owner);
    }
    if (tooLong(names)) return tooLong(names);
  }
  return undefined;
}

function Words({ draft, saved }) {
  const typed = draft.edits.aliases?.after ?? "";
  const fault = useMemo(() => faultIn(typed, saved.aliases), [typed, saved.aliases]);
  return html`<${Group} title=${t("Words and names")}
    about=${t("Cases get their new keywords and names shortly after you save. Reports are grouped anew only by the next run.")}>
    <${WordsField} label=${t("Words to ignore")} most=${MOST_WORDS} ...${draft.input("stop_words")}
      hint=${t("Words that say nothing of an incident, such as a paper's name. Separate them with commas or new lines.")} />
    <${WordsField} label=${t("Words to keep whole")} most=${MOST_WORDS} ...${draft.input("user_words")}
      hint=${t("Names and terms that are never cut apart, and always count towards who, where and what.")} />
    <${ListField} label=${t("Aliases")} objection=${fault} ...${draft.input("aliases")}
      hint=${t("One line for each person or thing, its usual name first: Robert Lee, Bob Lee. Searches and watches find them all.")} />
  <//>`;
}

function Retraining({ corpus, draft, saved }) {
  const { auto_run: isOn, after_documents: documents, every_seconds: seconds } = draft.values;
  const isNever = !Number(documents) && !Number(seconds);
  function turn({ target: { checked } }) {
    draft.set("auto_run", checked);
    if (!saved.auto_run && !Number(documents)) draft.set("every_seconds", String(checked ? DAY : 0));
  }
  return html`<${Group} title=${t("Retraining")}
    about=${t("New reports join cases as they come. A run sorts them all afresh, and keeps your corrections.")}>
    <label class="check">
      <input type="checkbox" name="auto_run" checked=${isOn} disabled=${!useMayWrite()}
        onChange=${turn} />
      ${t("Start runs automatically")}
    </label>
    ${isOn &&
    html`<div class="fields halves">
        <${Field} label=${t("After this many new reports")}>
          <input type="number" min="1" max="1000000000" placeholder=${t("Not by number")}
            ...${draft.input("after_documents")} />
        <//>
        <${Field} label=${t("Or every")}>
          <${SpanSelect} usual=${INTERVALS} stored=${saved.every_seconds} zero=${t("Not by time")}
            ...${draft.select("every_seconds")} />
        <//>
        ${isNever &&
        html`<small class="whole-row">${t("With neither, only the first run starts by itself.")}</small>`}
      </div>
      <${Field} label=${t("Days of reports to train on")}
        hint=${t("Counted back from the newest report. Older reports keep their cases.")}>
        <input class="short" type="number" min="0" max=${MOST_DAYS} step="any" placeholder=${t("All")}
          ...${draft.input("window_days")} />
      <//>`}
    ${corpus.auto_run?.request
      ? html`<small>${t("These runs have settings of their own, given through the API. Turning them off forgets those.")}</small>`
      : isOn && html`<small>${t("These runs use the settings of the active run.")}</small>`}
  <//>`;
}

function Retention({ draft }) {
  return html`<${Group} title=${t("Retention")}>
    <${Field} label=${t("Days to keep a document")}
      hint=${t("Counted from when it was published. Older documents are deleted for good, starting when you save. Leave it empty to keep them all.")}>
      <input class="short" type="number" min="1" max=${MOST_DAYS} placeholder=${t("For ever")}
        ...${draft.input("retention_days")} />
    <//>
  <//>`;
}

export function SettingsScreen({ corpus: loaded }) {
  useTitle(t("Settings"), loaded.name);
  const address = path`corpora/${loaded.name}`;
  // What saving answered stands in until the corpus has been loaded again.
  const [answer, setAnswer] = useState(null);
  const corpus = answer?.replaces === loaded ? answer.corpus : loaded;
  const saved = useMemo(() => valuesOf(corpus), [corpus]);
  const edits = editsOf(corpus);
  const draft = useDraft(saved, edits);
  const [question, setQuestion] = useState(null);

  async function save({ mayDelete }) {
    const current = await get(address);
    const changes = changesOf(draft, current);
    const days = changes.retention_days;
    if (days && days < (current.retention_days ?? Infinity) && !mayDelete) {
      setQuestion({ corpus: current, days });
      return;
    }
    setAnswer({ replaces: loaded, corpus: await send("PATCH", address, changes) });
    const typedSince = Object.entries(edits.get()).filter(([name, each]) => each !== draft.edits[name]);
    edits.set(Object.fromEntries(typedSince));
    refresh();
    announce(t("Saved the settings"));
  }
  const saving = useAction(save);
  const isEdited = Object.keys(draft.edits).length > 0;
  function submit(event) {
    event.preventDefault();
    if (isEdited) saving.run({ mayDelete: false });
  }
  function discard() {
    edits.set({});
    saving.clear();
  }
  const shared = { corpus, draft, saved };
  return html`<div class="settings stack">
    <h1 class="unseen">${t("Settings")}</h1>
    <form class="stack" onSubmit=${submit} onInput=${saving.clear}>
      ${[General, Words, Retraining, Retention].map((Part) => html`<${Part} ...${shared} />`)}
      <${Writable}>
        <div class="save-bar stack tight ${isEdited ? "unsaved" : ""}">
          <${Problem} error=${saving.error} />
          <div class="row end">
            ${isEdited &&
            html`<span class="grow">${t("You have unsaved changes.")}</span>
              <button type="button" onClick=${discard}>${t("Discard")}</button>`}
            <button key="save" class="primary" disabled=${!isEdited} aria-busy=${saving.busy}>
              ${t("Save")}
            </button>
          </div>
        </div>
      <//>
    </form>
    <${Writable}>
      <${Group} title=${t("Delete this corpus")}>
        <p class="muted">${t("Its documents, cases, corrections and runs are deleted for good.")}</p>
        <${DeleteCorpus} corpus=${corpus} />
      <//>
    <//>
    ${question &&
    html`<${RetentionDialog} ...${question} onSubmit=${() => save({ mayDelete: true })}
      onClose=${() => setQuestion(null)} />`}
  </div>`;
}
