// Makes a correction, shows it everywhere, and offers to take it back.

import { get, send } from "../core/api.js";
import { shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { refresh } from "../core/resources.js";
import { caseLink, path } from "../core/urls.js";
import { announce } from "../ui/toast.js";

const NAME_LENGTH = 40;

export async function undo(correction) {
  await send("DELETE", path`corrections/${correction.id}`);
  refresh();
  announce(t("Undone"));
}

function made(message, correction, link) {
  refresh();
  announce(message, { link, undo: correction && (() => undo(correction)) });
}

/** These routes answer with the case. Only the offer to undo is lost if this fails. */
async function latest(corpus, type, caseId) {
  const page = await get(path`corpora/${corpus.name}/corrections`, { limit: 10 }).catch(() => null);
  return page?.items.find((each) => each.type === type && each.case_id === caseId);
}

const linkTo = (corpus, { id }) => ({ href: caseLink(corpus.name, id), label: t("Open") });

export async function rename(corpus, caseId, name) {
  await send("PATCH", path`cases/${caseId}`, { name: name || null });
  made(t("Renamed"), await latest(corpus, "rename", caseId));
}

export async function merge(corpus, caseId, otherIds) {
  await send("POST", path`cases/${caseId}/merge`, { case_ids: otherIds });
  const message = t("Merged {n} case into this one|Merged {n} cases into this one", {
    n: otherIds.length,
  });
  made(message, await latest(corpus, "merge", caseId));
}

export async function split(corpus, documentIds, name, fromCaseId) {
  const body = { document_ids: documentIds, name: name || null, from_case_id: fromCaseId };
  const created = await send("POST", path`corpora/${corpus.name}/cases`, body);
  const message = t("Made the case “{name}”", { name: shortened(created.name, NAME_LENGTH) });
  made(message, await latest(corpus, "new_case", created.id), linkTo(corpus, created));
}

function pin(corpus, documentIds, caseId) {
  const body = { document_ids: documentIds, case_id: caseId };
  return send("POST", path`corpora/${corpus.name}/moves`, body);
}

export async function move(corpus, documentIds, target) {
  const values = { n: documentIds.length, name: shortened(target.name, NAME_LENGTH) };
  const message = t("Moved {n} report to “{name}”|Moved {n} reports to “{name}”", values);
  made(message, await pin(corpus, documentIds, target.id), linkTo(corpus, target));
}

export async function takeOut(corpus, documentIds) {
  const message = t("Took out {n} report|Took out {n} reports", { n: documentIds.length });
  made(message, await pin(corpus, documentIds, null));
}

export async function keep(corpus, documentIds, caseId) {
  const message = t("Confirmed {n} report|Confirmed {n} reports", { n: documentIds.length });
  made(message, await pin(corpus, documentIds, caseId));
}
