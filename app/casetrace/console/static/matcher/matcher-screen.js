// Two texts in, a score out.

import { getAll } from "../core/api.js";
import { count, score } from "../core/format.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { refresh, useLoaded } from "../core/resources.js";
import { setQuery, useTitle } from "../core/router.js";
import { path } from "../core/urls.js";
import { Problem } from "../problems/problem.js";
import { Panel, Select } from "../ui/controls.js";
import { JobProgress } from "../ui/job-progress.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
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
    : t("It learned from the labelled pairs of {name}.", { name: matcher.pair_sets.join(", ") });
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

function Matcher({ matcher, query }) {
  if (!matcher) {
    return html`<div class="panel">
      <${Empty} icon="copies" title=${t("No matcher yet")}
        hint=${t("One can learn from the cases of a corpus, with no labelled pairs.")} />
    </div>`;
  }
  if (isUnfinished(matcher)) {
    return html`<${JobProgress} title=${t("Training {name}", matcher)} job=${matcher}
      path=${path`matchers/${matcher.name}`} onEnd=${refresh} />`;
  }
  if (matcher.status === "cancelled") return html`<${Notice}>${t("Cancelled")}<//>`;
  if (matcher.error) return html`<${Problem} error=${matcher.error} title=${t("Training failed")} />`;
  return html`<${Scoring} matcher=${matcher} query=${query} /><${Quality} matcher=${matcher} />`;
}

export function MatcherScreen({ query }) {
  useTitle(t("Matcher"));
  const matchers = useLoaded("matchers", () => getAll("matchers"));
  const all = matchers.data ?? [];
  const matcher =
    all.find((each) => each.name === query.name) ??
    all.find((each) => each.status === "succeeded") ??
    all[0];
  return html`<div class="page narrow stack">
    <header class="row wrap">
      <div class="intro grow">
        <h1>${t("Matcher")}</h1>
        <p>${t("Are two texts about the same thing?")}</p>
      </div>
      ${matcher &&
      html`<${Select} aria-label=${t("Matcher")} options=${all.map(({ name }) => [name, name])}
        value=${matcher.name} onChange=${(name) => setQuery({ name })} />`}
      <${TrainButton} />
    </header>
    <${Loaded} resource=${matchers}>
      ${() => html`<${Matcher} key=${matcher?.name} matcher=${matcher} query=${query} />`}
    <//>
  </div>`;
}
