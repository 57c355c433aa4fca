// Asks before documents start to be deleted by age, and says how many would go.

import { get } from "../core/api.js";
import { day } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Dialog } from "../ui/dialog.js";
import { DAY } from "../ui/fields.js";
import { Loaded, Notice } from "../ui/states.js";

const MOST_COUNTED = 500;

/** The API gives no count, so a page is read of those that go, and else of those that stay. */
async function atStake({ name, document_count: total }, cutoff) {
  const read = (side) => get(path`corpora/${name}/documents`, { ...side, limit: MOST_COUNTED });
  const old = await read({ until: cutoff });
  if (!old.next_cursor) {
    const n = old.items.length;
    return t("That is {n} of this corpus's {total} documents now.", { n, total });
  }
  const recent = await read({ since: cutoff });
  if (recent.next_cursor) {
    const n = MOST_COUNTED;
    return t("That is more than {n} of this corpus's {total} documents now.", { n, total });
  }
  const n = total - recent.items.length;
  return t("That is up to {n} of this corpus's {total} documents now.", { n, total });
}

export function RetentionDialog({ corpus, days, onSubmit, onClose }) {
  const cutoff = new Date(Date.now() - days * DAY * 1000).toISOString();
  const stake = useLoaded(days, () => atStake(corpus, cutoff));
  return html`<${Dialog} title=${t("Delete old documents for good?")} action=${t("Save and delete")}
    danger ready=${!stake.stale} onSubmit=${onSubmit} onClose=${onClose}>
    <p>
      ${t("Every document published before {date} is deleted at once, and the others as they reach that age. This cannot be undone.", {
        date: day(cutoff, corpus.timezone),
      })}
    </p>
    <${Loaded} resource=${stake} rows=${1}>
      ${(sentence) => html`<${Notice} kind="bad"><strong>${sentence}</strong><//>`}
    <//>
    <p class="muted">${t("Documents with no date go too, counted from when they were received.")}</p>
  <//>`;
}
