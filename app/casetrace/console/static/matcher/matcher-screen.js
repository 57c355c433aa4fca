// Two texts in, a score out.

import { getAll, send } from "../core/api.js";
import { count, listed, score } from "../core/format.js";
import { isUnfinished, useJobsFromElsewhere } from "../core/jobs.js";
import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { refresh, useLoaded } from "../core/resources.js";
import { setQuery, useTitle } from "../core/router.js";
import { path, withQuery } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { Panel, Select, Writable } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";
import { IconButton } from "../ui/icon.js";
import { JobProgress, STATUSES } from "../ui/job-progress.js";
import { Empty, Loaded, Loading, Notice } from "../ui/states.js";
import { announce } from "../ui/toast.js";
import { Scoring } from "./scoring.js";
import { TrainButton } from "./train-dialog.js";

const SPLITS = { train: t("Training pairs"), dev: t("Dev pairs"), test: t("Test pairs") };
const METRICS = {
  f1: "F1",
  precision: t("Precision"),
  recall: t("Recall"),
  accuracy: t("Accuracy"),
  auc: "AUC",
};

function Quality({ matcher }) {
  const origin = matcher.corpus
    ? t("It learned from the cases of {name}, and is scored against them.", { name: matcher.corpus })
    : t("It learned from the labelled pairs of {name}.", { name: listed(matcher.pair_sets) });
  const line = ([split, label]) =>
    matcher.metrics[split] &&
    html`<tr>
      <th scope="row">${label} <small>${count(matcher.pair_counts[split])}</small></th>
      ${Object.keys(METRICS).map(
        (name) => html`<td class="number">${score(matcher.metrics[split][name])}</td>`,
      )}
    </tr>`;
  return html`<${Panel} title=${t("How well it does")}>
    <p class="muted">${origin}</p>
    <div class="table-box" tabindex="0">
      <table class="unwrapped">
        <thead>
          <tr><td />${Object.values(METRICS).map((name) => html`<th class="number">${name}</th>`)}</tr>
        </thead>
        <tbody>${Object.entries(SPLITS).map(line)}</tbody>
      </table>
    </div>
  <//>`;
}

function DeleteButton({ matcher, onDeleted }) {
  const [asked, setAsked] = useState(null); // the name, since the screen's matcher may change
  async function remove() {
    await send("DELETE", path`matchers/${asked}`);
    onDeleted(asked);
    setQuery({ name: null });
    refresh();
    announce(t("The matcher {name} is deleted", { name: asked }));
  }
  return html`
    <${IconButton} icon="trash" label=${t("Delete this matcher")}
      onClick=${() => setAsked(matcher.name)} />
    ${asked &&
    html`<${Dialog} title=${t("Delete {name}?", { name: asked })} action=${t("Delete")} danger
      onSubmit=${remove} onClose=${() => setAsked(null)}>
      <p>${t("Its model is deleted for good. Runs that used it keep their own copy.")}</p>
    <//>`}
  `;
}

const labelOf = ({ name, status }) =>
  status === "succeeded" ? name : `${name} · ${STATUSES[status]}`;

function NoMatcher({ others, query }) {
  const mayWrite = useMayWrite();
  const title = query.name ? t("There is no matcher named {name}", query) : t("No matcher yet");
  const hint = others.length
    ? t("It may have been deleted. These are the others:")
    : mayWrite
      ? t("One can learn from the cases of a corpus, with no labelled pairs.")
      : t("Your key can use a matcher, but not train one.");
  const link = (other) => html`<a class="button"
    href=${withQuery("#/matcher", { ...query, name: other.name })}>${labelOf(other)}</a>`;
  return html`<div class="panel">
    <${Empty} icon="copies" title=${title} hint=${hint}>${others.length > 0 && others.map(link)}<//>
  </div>`;
}

function Matcher({ matcher, query }) {
  if (isUnfinished(matcher)) return null; // its card is above
  if (matcher.status === "cancelled") {
    return html`<${Notice}>${t("Its training was cancelled, so it cannot score texts.")}<//>`;
  }
  if (matcher.error) return html`<${Problem} error=${matcher.error} title=${t("Training failed")} />`;
  return html`<${Scoring} matcher=${matcher} query=${query} /><${Quality} matcher=${matcher} />`;
}

export function MatcherScreen({ query }) {
  useTitle(t("Matcher"));
  // Read again for each name, so that a matcher which is newer than the list is not called missing.
  const matchers = useLoaded(query.name ?? "", () => getAll("matchers"));
  useJobsFromElsewhere("matchers", matchers.data);
  const all = matchers.data ?? [];
  const matcher = query.name
    ? all.find((each) => each.name === query.name)
    : (all.find((each) => each.status === "succeeded") ?? all[0]);
  const unlist = (name) => matchers.amend(all, all.filter((each) => each.name !== name));
  const progress = (each) => html`<${JobProgress} key=${each.name + each.created_at} job=${each}
    title=${t("Training {name}", each)} path=${path`matchers/${each.name}`} onEnd=${refresh} />`;
  const content = () => {
    if (matcher) return html`<${Matcher} matcher=${matcher} query=${query} />`;
    return matchers.stale ? html`<${Loading} />` : html`<${NoMatcher} others=${all} query=${query} />`;
  };
  return html`<div class="page narrow stack">
    <header class="row wrap">
      <div class="intro grow">
        <h1>${t("Matcher")}</h1>
        <p>${t("Are two texts about the same thing?")}</p>
      </div>
      ${matcher &&
      html`<${Select} class="matcher-menu" aria-label=${t("Matcher")} value=${matcher.name}
          options=${all.map((each) => [each.name, labelOf(each)])}
          onChange=${(name) => setQuery({ name })} />
        <${Writable}><${DeleteButton} matcher=${matcher} onDeleted=${unlist} /><//>`}
      <${Writable}><${TrainButton} /><//>
    </header>
    ${all.filter(isUnfinished).map(progress)}
    <${Loaded} resource=${matchers}>${content}<//>
  </div>`;
}
