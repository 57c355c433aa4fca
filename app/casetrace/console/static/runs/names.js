// What a run is called. The first visit to any corpus loads this, so it stays light.

import { day, dayOrMinute, isMidnight, minute } from "../core/format.js";
import { t } from "../core/language.js";

// The other methods go by their acronyms in both languages.
const METHODS = { fusion: t("fusion"), graph: t("graph"), "mean-embedding": t("mean-embedding") };
const PRESETS = {
  default: t("Default"),
  paper: t("As in the paper"),
  tiny: t("Tiny, for a quick trial"),
};

export const methodName = (method) => METHODS[method] ?? method;
export const presetName = (preset) => PRESETS[preset] ?? preset;
export const shortId = (run) => run.id.slice(0, 6);

/** A run stops short of `until`, so one that ends at midnight is named for the day before. */
function lastMoment(until, zone) {
  return isMidnight(until, zone) ? day(Date.parse(until) - 1, zone) : minute(until, zone);
}

/** Null for a run on all dates. */
export function dateRange({ since, until }, zone) {
  const [first, last] = [since && dayOrMinute(since, zone), until && lastMoment(until, zone)];
  if (first && last) return first === last ? first : `${first} – ${last}`;
  if (first) return t("from {date} on", { date: first });
  return last ? t("up to {date}", { date: last }) : null;
}

/** Its method, and whatever usually sets one run apart from another. */
export function runName(run, zone) {
  return [
    methodName(run.method),
    run.preset !== "default" && presetName(run.preset),
    run.requested_n_clusters
      ? t("exactly {n} case|exactly {n} cases", { n: run.requested_n_clusters })
      : run.granularity !== 0.5 && `${t("granularity")} ${run.granularity}`,
    dateRange(run, zone),
  ]
    .filter(Boolean)
    .join(" · ");
}
