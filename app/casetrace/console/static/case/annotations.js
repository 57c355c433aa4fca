// What a team adds to a case, set in place: its stage, tags, note and muting.

import { useFacets } from "../cases/facets.js";
import { Stage, STAGES } from "../cases/stages.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { refresh, useAction } from "../core/resources.js";
import { corpusLink } from "../core/urls.js";
import { wordsOf } from "../core/word-lists.js";
import { annotate } from "../corrections/corrections.js";
import { Problem } from "../problems/problem.js";
import { ActionButton, Panel, Select, Writable } from "../ui/controls.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Notice } from "../ui/states.js";
import { announceError } from "../ui/toast.js";

const AUTOMATIC = "automatic";

/** By case, `{text, seen}` of each note that is being written, so that a look elsewhere loses none. */
export const noteDrafts = new Map();
addEventListener("beforeunload", (event) => noteDrafts.size && event.preventDefault());

/** In a closed menu, each arrow would choose a stage, and so save it. */
function openOnArrow(event) {
  if (!event.key.startsWith("Arrow") || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
}

export function StageMenu({ corpus, case: { id, stage } }) {
  if (!useMayWrite()) return html`<${Stage} stage=${stage} />`;
  const choose = (value) =>
    annotate(corpus, id, () => ({ stage: value === AUTOMATIC ? null : value })).catch(announceError);
  const options = [
    ...(stage ? [] : [["", t("No stage")]]),
    ...Object.entries(STAGES),
    [AUTOMATIC, t("Automatic")],
  ];
  return html`<${Select} class="tag stage" data-stage=${stage} aria-label=${t("Stage")}
    options=${options} value=${stage ?? ""} onChange=${choose} onKeyDown=${openOnArrow} />`;
}

export function MuteButton({ corpus, case: { id, muted } }) {
  return html`<${ActionButton} title=${t("A muted case is in no briefing or alert.")}
    action=${() => annotate(corpus, id, () => ({ muted: !muted }))} onError=${announceError}>
    <${Icon} name="bellOff" />${muted ? t("Unmute") : t("Mute")}
  <//>`;
}

function Tags({ corpus, case: { id, tags } }) {
  const others = Object.keys(useFacets(corpus)?.tags ?? {}).filter((tag) => !tags.includes(tag));
  const change = (edit) => annotate(corpus, id, (now) => ({ tags: edit(now.tags) }));
  const remove = (tag) => change((now) => now.filter((each) => each !== tag)).catch(announceError);
  async function add(event) {
    event.preventDefault();
    const input = event.currentTarget.elements.tags;
    const typed = input.value;
    input.value = ""; // at once, so that the next can be typed
    try {
      await change((now) => [...now, ...wordsOf(typed)]);
    } catch (error) {
      input.value ||= typed;
      announceError(error);
    }
  }
  return html`
    ${tags.length > 0 &&
    html`<ul class="chips" aria-label=${t("Tags")}>
      ${tags.map(
        (tag) => html`<li key=${tag} class="tag label">
          <a class="plain" href=${corpusLink(corpus.name, "cases", { tag })}>${tag}</a>
          <${Writable}>
            <${IconButton} icon="close" label=${t("Remove the tag {tag}", { tag })} onClick=${() => remove(tag)} />
          <//>
        </li>`,
      )}
    </ul>`}
    <${Writable}>
      <form class="row" onSubmit=${add}>
        <input class="grow" name="tags" list="tags-in-use" required autocomplete="off"
          aria-label=${t("New tag")} placeholder=${t("New tag")} />
        <datalist id="tags-in-use">${others.map((tag) => html`<option value=${tag} />`)}</datalist>
        <button>${t("Add")}</button>
      </form>
    <//>
  `;
}

function NoteEditor({ corpus, case: { id, note }, onClose }) {
  const [draft] = useState(() => noteDrafts.get(id) ?? { text: note ?? "", seen: note });
  const [overtaken, setOvertaken] = useState(null);
  const box = useRef();
  useLayoutEffect(() => void (noteDrafts.has(id) || box.current.focus()), []);
  const typed = ({ target }) => noteDrafts.set(id, Object.assign(draft, { text: target.value }));
  const saving = useAction(() =>
    annotate(corpus, id, (now) => {
      if (now.note === draft.seen) return { note: draft.text.trim() || null };
      draft.seen = now.note;
      setOvertaken(now);
      refresh();
      return null;
    }).then((saved) => saved && onClose()),
  );
  const submit = (event) => {
    event.preventDefault();
    saving.run();
  };
  return html`<form class="stack tight" onSubmit=${submit}>
    <textarea ref=${box} name="note" rows="4" maxlength="10000" aria-label=${t("Note")}
      value=${draft.text} onInput=${typed} />
    ${overtaken &&
    html`<${Notice} kind="warning" role="alert">
      ${t("Someone changed the note meanwhile. Save again to replace theirs:")}
      <p class="note">${overtaken.note ?? t("None")}</p>
    <//>`}
    <${Problem} error=${saving.error} />
    <div class="row end">
      <button type="button" onClick=${onClose}>${t("Cancel")}</button>
      <button class="primary" aria-busy=${saving.busy}>${t("Save")}</button>
    </div>
  </form>`;
}

export function TagsAndNote(props) {
  const { id, tags, note } = props.case;
  const [editing, setEditing] = useState(noteDrafts.has(id));
  function close() {
    noteDrafts.delete(id);
    setEditing(false);
  }
  if (!useMayWrite() && !tags.length && !note) return null;
  return html`<${Panel} title=${t("Tags and note")} kind="stack annotations">
    <${Tags} ...${props} />
    ${editing
      ? html`<${NoteEditor} ...${props} onClose=${close} />`
      : html`
          ${note && html`<p class="note">${note}</p>`}
          <${Writable}>
            <button class="link" onClick=${() => setEditing(true)}>
              <${Icon} name="edit" />${note ? t("Edit the note") : t("Add a note")}
            </button>
          <//>
        `}
  <//>`;
}
