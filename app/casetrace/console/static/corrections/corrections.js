// Makes a correction, shows it everywhere, and offers to take it back.

import { get, send } from "../core/api.js";
import { shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { refresh } from "../core/resources.js";
import { caseLink, path } from "../core/urls.js";
import { announce } from "../ui/toast.js";

const NAME_LENGTH = 40;
let queue = Promise.resolve();

/** Corrections are made in the order of the clicks. A refusal may mean that the page is old. */
function inTurn(correct) {
  return (...values) => {
    const done = queue.then(() => correct(...values));
    queue = done.catch((error) => [404, 409, 422].includes(error.status) && refresh());
    return done;
  };
}

export const undo = inTurn(async (correction) => {
  await send("DELETE", path`corrections/${correction.id}`);
  refresh();
  announce(t("Undone"));
});

/** Whether one of the `later` corrections has set the same name or fields of that case again. */
export function isOverridden({ type, case_id: caseId, annotation }, later) {
  const rivals = later.filter((each) => each.type === type && each.case_id === caseId);
  if (type !== "annotation") return type === "rename" && rivals.length > 0;
  return Object.keys(annotation).every((field) => rivals.some((each) => field in each.annotation));
}

/** Only the offer to undo, or its check, is lost if this fails. */
async function recent(corpus, type) {
  const corrections = path`corpora/${corpus.name}/corrections`;
  return (await get(corrections, { type, limit: 10 }).catch(() => ({ items: [] }))).items;
}

async function undoIfInForce(corpus, correction) {
  const newest = await recent(corpus, correction.type);
  const at = newest.findIndex((each) => each.id === correction.id);
  if (at < 0 || !isOverridden(correction, newest.slice(0, at))) return undo(correction);
  refresh();
  return announce(t("Not undone, since it has been changed again"));
}

function made(corpus, message, correction, link) {
  refresh();
  announce(message, { link, undo: correction && (() => undoIfInForce(corpus, correction)) });
}

/** For the routes that answer with the case. */
const latest = async (corpus, type, caseId) =>
  (await recent(corpus, type)).find((each) => each.case_id === caseId);

const linkTo = (corpus, { id }) => ({ href: caseLink(corpus.name, id), label: t("Open") });
const nameOf = (named) => shortened(named.short_name, NAME_LENGTH);

export const rename = inTurn(async (corpus, caseId, name) => {
  await send("PATCH", path`cases/${caseId}`, { name: name || null });
  made(corpus, t("Renamed"), await latest(corpus, "rename", caseId));
});

/**
 * `change` gets the case as it is now, so that what a colleague has set since the page was loaded
 * stays. It gives the fields to set, or null for none. Resolves to whether it gave any.
 */
export const annotate = inTurn(async (corpus, caseId, change) => {
  const fields = change(await get(path`cases/${caseId}`));
  if (!fields) return false;
  const before = await latest(corpus, "annotation", caseId);
  await send("PATCH", path`cases/${caseId}`, fields);
  const after = await latest(corpus, "annotation", caseId);
  made(corpus, t("Saved"), after?.id !== before?.id && after); // a value that it had makes no correction
  return true;
});

export const merge = inTurn(async (corpus, caseId, otherIds) => {
  await send("POST", path`cases/${caseId}/merge`, { case_ids: otherIds });
  const message = t("Merged {n} case into this one|Merged {n} cases into this one", {
    n: otherIds.length,
  });
  made(corpus, message, await latest(corpus, "merge", caseId));
});

/** `reports` maps each id to the case that the page showed it in, where it must still be. */
const asShown = (reports) => ({
  document_ids: [...reports.keys()],
  from_cases: Object.fromEntries(reports),
});

export const split = inTurn(async (corpus, reports, fields) => {
  const body = { ...asShown(reports), ...fields };
  const created = await send("POST", path`corpora/${corpus.name}/cases`, body);
  const message = t("Made the case “{name}”", { name: nameOf(created) });
  made(corpus, message, await latest(corpus, "new_case", created.id), linkTo(corpus, created));
});

const pin = (corpus, reports, caseId) =>
  send("POST", path`corpora/${corpus.name}/moves`, { ...asShown(reports), case_id: caseId });

export const move = inTurn(async (corpus, reports, target) => {
  const values = { n: reports.size, name: nameOf(target) };
  const message = t("Moved {n} report to “{name}”|Moved {n} reports to “{name}”", values);
  made(corpus, message, await pin(corpus, reports, target.id), linkTo(corpus, target));
});

export const takeOut = inTurn(async (corpus, reports) => {
  const message = t("Took out {n} report|Took out {n} reports", { n: reports.size });
  made(corpus, message, await pin(corpus, reports, null));
});

export const keep = inTurn(async (corpus, reports, caseId) => {
  const message = t("Confirmed {n} report|Confirmed {n} reports", { n: reports.size });
  made(corpus, message, await pin(corpus, reports, caseId));
});
