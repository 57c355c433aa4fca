// The reports that are ticked. They stay ticked through searches, so a split can be gathered.

import { eachOf } from "../core/api.js";
import { t } from "../core/language.js";
import { route } from "../core/router.js";
import { createStore, useStore } from "../core/store.js";
import { announce, announceError } from "../ui/toast.js";

const MOST = 10_000; // that one correction takes

/** Each id with its case. Stops reading once there are too many. */
async function readReports(address, filters) {
  const reports = new Map();
  for await (const report of eachOf(address, { ...filters, kind: "report", limit: 1000 })) {
    reports.set(report.id, report.case_id);
    if (reports.size > MOST) break;
  }
  return reports;
}

/** A folded report stands for its copies. It stays where the page has it, even if it has left. */
export async function withCopies(address, filters, { id, case_id: caseId, count }) {
  const copies = count > 1 ? await readReports(address, { ...filters, copies_of: id }) : [];
  return new Map([...copies, [id, caseId]]);
}

function createSelection() {
  const ticked = createStore(new Map());
  let queue = Promise.resolve();
  function mark(reports, isOn) {
    const next = new Map([...ticked.get(), ...reports]);
    if (!isOn) reports.forEach((_, id) => next.delete(id));
    if (next.size <= MOST) ticked.set(next);
    else announce(t("At most {n} reports can be selected. Narrow the list first.", { n: MOST }));
  }
  const markWhenRead = (reading, isOn) =>
    (queue = queue.then(reading).then((reports) => mark(reports, isOn)).catch(announceError));
  return {
    ticked,
    mark,
    markWhenRead,
    /** Once the copies of the last tick have been read. */
    settled: () => queue.then(ticked.get),
  };
}

/** `address` and `filters` are those of the list. */
export function useSelection(address, filters) {
  const { place } = route.get(); // which Back returns to
  const { ticked, mark, markWhenRead, settled } = (place.selection ??= createSelection());
  const reports = useStore(ticked);
  return {
    reports,
    settled,
    toggle(report) {
      const isOn = !reports.has(report.id);
      mark(new Map([[report.id, report.case_id]]), isOn);
      if (report.count > 1) markWhenRead(() => withCopies(address, filters, report), isOn);
    },
    selectAll: () => markWhenRead(() => readReports(address, filters), true),
    drop: (done = ticked.get()) => mark(done, false),
  };
}
