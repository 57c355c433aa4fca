// Choosing another case, to merge or to move reports to.

import { Found, useCaseSearch } from "../cases/search.js";
import { period } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { path } from "../core/urls.js";
import { Filter, SearchBox } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Empty } from "../ui/states.js";

/** Without a search, those related to the case `near` come first. `warn` is a function of the chosen. */
export function CasePicker({ corpus, near, several, initial = [], warn, onPick, ...dialog }) {
  const [q, setQ] = useState("");
  const [chosen, setChosen] = useState(initial);
  const search = useCaseSearch(corpus, { query: q, limit: 30 }, near);
  const related = useResource(near && path`cases/${near}/related`, { limit: 5 });
  const first = q ? [] : (related.data?.items ?? []);
  const isAmong = (cases, { id }) => cases.some((each) => each.id === id);
  function toggle(choice) {
    if (isAmong(chosen, choice)) setChosen(chosen.filter((each) => each.id !== choice.id));
    else setChosen(several ? [...chosen, choice] : [choice]);
  }
  const option = (each) => html`<label key=${each.id} class="check choice">
    <input type=${several ? "checkbox" : "radio"} name="case" checked=${isAmong(chosen, each)}
      onChange=${() => toggle(each)} />
    <span class="grow">
      <strong>${each.short_name}</strong> ${each.muted && html`<span class="tag">${t("Muted")}</span>`}
      <small class="one-line below">${each.latest_headline}</small>
    </span>
    <small class="number">
      ${t("{n} report|{n} reports", { n: each.size })}
      <span class="below wide-only">${period(each, corpus.timezone)}</span>
    </small>
  </label>`;
  const options = (cases) =>
    [...first, ...cases.filter((each) => each.id !== near && !isAmong(first, each))].map(option);
  // The related come with the list, or they would push it down under the pointer.
  const isWaiting = near && !related.data && !related.error;
  return html`<${Dialog} ...${dialog} wide ready=${chosen.length > 0}
    onSubmit=${() => onPick(chosen)}>
    <${SearchBox} label=${t("Search cases, people and places")} value=${q} onSearch=${setQ} />
    <div class="choices">
      <${Found} search=${isWaiting ? { about: {} } : search}
        empty=${html`<${Empty} title=${t("No case matches")} />`}>${options}<//>
    </div>
    ${chosen.length > 0 &&
    html`<div class="row wrap">
      ${chosen.map(
        (each) => html`<${Filter} label=${each.short_name} title=${t("Clear the selection")}
          onRemove=${() => toggle(each)} />`,
      )}
    </div>`}
    ${warn?.(chosen)}
  <//>`;
}
