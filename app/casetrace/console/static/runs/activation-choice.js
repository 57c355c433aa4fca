// Says, before a run starts, whether it will replace the live cases, and lets the user choose.

import { get } from "../core/api.js";
import { isUnfinished } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { path } from "../core/urls.js";

/** The run that the cases follow, or else one under way that is about to make them, or null. */
export function useLiveRun(corpusName) {
  return useLoaded(corpusName, async () => {
    const { active_run_id: id } = await get(path`corpora/${corpusName}`);
    if (id) return get(path`runs/${id}`);
    const { items } = await get(path`corpora/${corpusName}/runs`, { limit: 20 });
    return items.findLast(isUnfinished) ?? null;
  });
}

function hasSettingsOf(run, request, preset) {
  const params = { ...preset.params, ...request.params };
  return (
    run.method === request.method &&
    run.preset === request.preset &&
    run.requested_n_clusters === request.n_clusters &&
    (request.n_clusters !== null || run.granularity === request.granularity) &&
    Object.entries(run.params).every(([name, value]) => (params[name] ?? value) === value)
  );
}

const hasDates = (request) => Boolean(request.since || request.until);

/** A first run makes the cases, and a repeat renews them. Anything else is taken for a trial. */
export const activatesByDefault = (request, preset, liveRun) =>
  !liveRun || (!hasDates(request) && hasSettingsOf(liveRun, request, preset));

function Option({ value, chosen, label, hint, onChange }) {
  return html`<label class="check">
    <input type="radio" name="activate" checked=${value === chosen}
      onChange=${() => onChange(value)} />
    <span>${label}${value === chosen && html`<small class="below">${hint}</small>`}</span>
  </label>`;
}

export function ActivationChoice({ request, isFirst, value, onChange }) {
  const [label, otherLabel, onAllDates, onSomeDates] = isFirst
    ? [
        t("Make the cases from it"),
        t("Make no cases yet"),
        t("The corpus has no active run yet, so nothing is replaced."),
        t("Only the reports of its dates are sorted into cases. The others stay in none."),
      ]
    : [
        t("Replace the live cases"),
        t("Keep the live cases"),
        t("Everyone sees the new cases at once. Corrections hold."),
        t("The reports of its dates are sorted anew, and the others keep their cases."),
      ];
  const shared = { chosen: value, onChange };
  return html`<fieldset class="activation">
    <legend>${t("When the run ends")}</legend>
    <${Option} ...${shared} value=${true} label=${label}
      hint=${hasDates(request) ? onSomeDates : onAllDates} />
    <${Option} ...${shared} value=${false} label=${otherLabel}
      hint=${t("It is a trial. You can compare it under Runs, and activate it there.")} />
  </fieldset>`;
}
