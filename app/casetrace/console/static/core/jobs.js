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

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function anotherKey() {
  return new Promise((resolve) => {
    const stop = apiKey.subscribe(() => resolve(stop()));
  });
}

const newsOf = (job) => ({ job, stages: [job.progress.stage] });

/**
 * Polls, through outages and changes of key, and gives the job once it has ended. One that is
 * deleted counts as cancelled. `onNews` gets `{job, stages, error}`; `stages` were seen.
 */
export async function untilEnded(path, initial, onNews, signal) {
  let { job, stages } = newsOf(initial);
  onNews({ job, stages });
  while (isUnfinished(job) && !signal?.aborted) {
    try {
      job = await get(path, { wait: POLL_SECONDS });
      stages = [...stages.filter((stage) => stage !== job.progress.stage), job.progress.stage];
      if (isUnfinished(job) && !signal?.aborted) onNews({ job, stages });
    } catch (error) {
      if (error.status === 404) return { ...job, status: "cancelled" };
      if (signal?.aborted) break;
      onNews({ job, stages, error });
      await ([401, 403].includes(error.status) ? anotherKey() : pause(RETRY_MILLISECONDS));
    }
  }
  return job;
}

/** Gives a job's news. When its status changes, every list is loaded again, as one may show it. */
export function useJob(path, initial, onEnd) {
  const [news, setNews] = useState(() => newsOf(initial));
  const ended = useRef();
  ended.current = onEnd;
  useEffect(() => {
    const following = new AbortController();
    let { status } = initial;
    function show(latest) {
      if (latest.job.status !== status) refresh();
      status = latest.job.status;
      setNews(latest);
    }
    untilEnded(path, initial, show, following.signal).then(
      (job) => following.signal.aborted || ended.current(job),
    );
    return () => following.abort();
  }, [path]);
  return news;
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
        if ([401, 404].includes(error.status)) clearInterval(timer);
        if (error.status === 404) refresh(); // the corpus is gone
      }
    }
    const timer = setInterval(look, LOOK_MILLISECONDS);
    look();
    return () => clearInterval(timer);
  }, [path, key]);
}
