// Choosing another case, to merge or to move reports to.

import { get } from "../core/api.js";
import { period } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";
import { SearchBox } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { Empty, Loaded } from "../ui/states.js";

const withoutRepeats = (cases) => [...new Map(cases.map((each) => [each.id, each])).values()];

/** Without a search, those related to the case `near` come first. */
async function findCases(corpus, near, q) {
  const pages = await Promise.all([
    near && !q ? get(path`cases/${near}/related`, { limit: 5 }) : { items: [] },
    get(path`corpora/${corpus.name}/cases`, { q, limit: 30 }),
  ]);
  return pages.flatMap((page) => page.items).filter((each) => each.id !== near);
}

export function CasePicker({ corpus, near, several, initial = [], onPick, ...dialog }) {
  const [q, setQ] = useState("");
  const [chosen, setChosen] = useState(initial);
  const found = useLoaded(q, () => findCases(corpus, near, q), { lasting: true });
  const isChosen = ({ id }) => chosen.some((each) => each.id === id);
  function toggle(choice) {
    if (isChosen(choice)) setChosen(chosen.filter((each) => each.id !== choice.id));
    else setChosen(several ? [...chosen, choice] : [choice]);
  }
  const option = (each) => html`<label key=${each.id} class="check choice">
    <input type=${several ? "checkbox" : "radio"} name="case" checked=${isChosen(each)}
      onChange=${() => toggle(each)} />
    <span class="grow">
      <span class="clamp">${each.name}</span>
      <small>
        ${t("{n} report|{n} reports", { n: each.size })} · ${period(each, corpus.timezone)}
      </small>
    </span>
  </label>`;
  return html`<${Dialog} ...${dialog} wide ready=${chosen.length > 0}
    onSubmit=${() => onPick(chosen)}>
    <${SearchBox} label=${t("Search cases, people and places")} value=${q} onSearch=${setQ} />
    <div class="choices ${found.stale ? "stale" : ""}">
      <${Loaded} resource=${found}>
        ${(cases) =>
          cases.length + chosen.length
            ? withoutRepeats([...cases, ...chosen]).map(option)
            : html`<${Empty} title=${t("No case matches")} />`}
      <//>
    </div>
  <//>`;
}
