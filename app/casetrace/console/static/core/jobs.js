// Following long work: runs, imports and matchers.

import { get } from "./api.js";
import { apiKey } from "./key.js";
import { t } from "./language.js";
import { useEffect, useRef, useState } from "./preact.js";
import { useStore } from "./store.js";

const POLL_SECONDS = 0.5;
const RETRY_MILLISECONDS = 3000;

const STAGES = {
  queued: t("Waiting for a worker"),
  starting: t("Starting"),
  loading: t("Loading"),
  reading: t("Reading the file"),
  checking: t("Checking rows"),
  storing: t("Storing"),
  text: t("Words"),
  neighbors: t("Neighbours"),
  topics: t("Topics"),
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
  saving: t("Saving"),
};

export const stageName = (stage) => STAGES[stage] ?? stage;
export const isUnfinished = (job) => ["queued", "running"].includes(job.status);

/** Polls until the job ends or is deleted. Gives `{job, stages, error}`; `stages` were seen. */
export function useJob(path, initial, onEnd) {
  const [state, setState] = useState({ job: initial, stages: [initial.progress.stage] });
  const key = useStore(apiKey);
  const ended = useRef();
  ended.current = onEnd;
  useEffect(() => {
    let wanted = true;
    async function poll() {
      if (!wanted) return;
      try {
        const job = await get(path, { wait: POLL_SECONDS });
        if (!wanted) return;
        if (!isUnfinished(job)) return ended.current(job);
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
