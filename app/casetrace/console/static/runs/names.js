import { t } from "../core/language.js";

/** Its method, and whatever usually sets one run apart from another. */
export function runName(run) {
  return [
    run.method,
    run.preset !== "default" && run.preset,
    run.requested_n_clusters
      ? `k=${run.requested_n_clusters}`
      : run.granularity !== 0.5 && `${t("granularity")} ${run.granularity}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export const shortId = (run) => run.id.slice(0, 6);
