// Following long work: runs, imports and matchers.

import { get } from "./api.js";
import { apiKey } from "./key.js";
import { t } from "./language.js";
import { useEffect, useRef, useState } from "./preact.js";
import { refresh } from "./resources.js";
import { useStore } from "./store.js";

const POLL_SECONDS = 0.5;
const RETRY_MILLISECONDS = 3000;
const LOOK_MILLISECONDS = 4000;
const NEWEST = 20;

const STAGES = {
  queued: t("Waiting for a worker"),
  starting: t("Starting"),
  loading: t("Loading"),
  reading: t("Reading the file"),
  checking: t("Checking rows"),
  storing: t("Storing"),
  text: t("Words"),
  neighbors: t("Neighbours"),
  topics: t("Topic model"),
  encoder: t("Sentence encoder"),
  embedding: t("Embeddings"),
  network: t("Network"),
  communities: t("Communities"),
  dec: t("DEC"),
  merging: t("Merging"),
  summaries: t("Summaries"),
  vectors: t("Vectors"),
  pretraining: t("Pretraining"),
  "fine-tuning": t("Fine-tuning"),
  encoding: t("Encoding texts"),
  clustering: t("Clustering"),
  mining: t("Mining pairs"),
  training: t("Training"),
  evaluation: t("Evaluation"),
  activating: t("Updating the cases"),
  saving: t("Saving"),
  done: t("Finished"),
};

export const stageName = (stage) => STAGES[stage] ?? stage;
export const isUnfinished = (job) => ["queued", "running"].includes(job.status);

/**
 * Polls until the job ends or is deleted. Gives `{job, stages, error}`; `stages` were seen.
 * When its status changes, every list is loaded again, since one may show the same job.
 */
export function useJob(path, initial, onEnd) {
  const [state, setState] = useState({ job: initial, stages: [initial.progress.stage] });
  const key = useStore(apiKey);
  const ended = useRef();
  ended.current = onEnd;
  useEffect(() => {
    let wanted = true;
    let { status } = initial;
    async function poll() {
      if (!wanted) return;
      try {
        const job = await get(path, { wait: POLL_SECONDS });
        if (!wanted) return;
        if (!isUnfinished(job)) return ended.current(job);
        if (job.status !== status) refresh();
        status = job.status;
        const { stage } = job.progress;
        setState(({ stages }) => ({ job, stages: [...stages.filter((s) => s !== stage), stage] }));
        setTimeout(poll, 100);
      } catch (error) {
        if (!wanted) return;
        if (error.status === 404) return ended.current({ ...initial, status: "cancelled" });
        setState((last) => ({ ...last, error }));
        if (error.status !== 401) setTimeout(poll, RETRY_MILLISECONDS);
      }
    }
    poll();
    return () => {
      wanted = false;
    };
  }, [path, key]);
  return state;
}

/** A job's progress is left out, and what its end may change, because its own card tells those. */
function outline(jobs, withActive) {
  return jobs.slice(0, NEWEST).map((job) => [job.id, job.created_at, withActive && job.active]);
}

/** Refreshes when someone else starts, deletes or activates a job of the list at `path`. */
export function useJobsFromElsewhere(path, shown) {
  const latest = useRef();
  latest.current = shown;
  const key = useStore(apiKey);
  useEffect(() => {
    async function look() {
      if (document.hidden || !latest.current) return;
      try {
        const { items } = await get(path, { limit: NEWEST });
        const before = latest.current ?? items;
        const isIdle = !before.some(isUnfinished);
        if (outline(items, isIdle).join() !== outline(before, isIdle).join()) refresh();
      } catch (error) {
        // Nobody asked for this, so nothing is said; but a refused key is not asked for again.
        if (error.status === 401) clearInterval(timer);
      }
    }
    const timer = setInterval(look, LOOK_MILLISECONDS);
    look();
    return () => clearInterval(timer);
  }, [path, key]);
}
