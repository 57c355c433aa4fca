// The chosen files, a place for more, and the button that imports them.

import { listed } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { DropZone } from "../ui/drop-zone.js";
import { FileImport } from "./file-import.js";

const namesOf = (files) => listed(files.map(({ file }) => file.name));

function Actions({ batch, form, ready }) {
  const { unsent, isSending } = batch;
  const rows = unsent.reduce((sum, each) => sum + each.usableRows, 0);
  const isChecking = unsent.some((each) => each.checking);
  const undecided = unsent.filter((each) => each.needsChoice);
  const leftOut = unsent.filter((each) => !each.usableRows);
  const mayImport = ready && rows > 0 && !isSending && !isChecking && !undecided.length;
  const state = () => {
    if (isSending) return t("You can look at other screens meanwhile, but keep this tab open.");
    if (isChecking) return null;
    if (undecided.length) {
      return t("Choose the column of the text first: {files}", { files: namesOf(undecided) });
    }
    if (!rows) return t("There is nothing to import.");
    if (!ready) return t("Choose another name first.");
    if (leftOut.length) return t("Left out: {files}", { files: namesOf(leftOut) });
    if (unsent.length > 1) return t("The files are imported from top to bottom.");
    return t("Nothing is stored until you press Import.");
  };
  const isOver = unsent.length < batch.files.length && !rows && !isChecking && !undecided.length;
  if (isOver) return null;
  const start = () => {
    scrollTo(0, 0); // where the first file's progress is, and then the outcome
    if (!form) batch.send();
  };
  return html`<footer class="row wrap import-actions">
    <p class="grow muted clamp" role="status">${state()}</p>
    ${!isSending && html`<button onClick=${() => batch.remove(unsent)}>${t("Cancel")}</button>`}
    <button key="import" class="primary" form=${form} disabled=${!mayImport} aria-busy=${isSending}
      onClick=${start}>
      ${mayImport ? t("Import {n} row|Import {n} rows", { n: rows }) : t("Import")}
    </button>
  </footer>`;
}

/**
 * `form` is the id of one that Import submits in place of sending the files, once it is `ready`.
 * `afterwards` is a function of a finished import, and gives what can be done with it.
 */
export function FileList({ batch, zone, form, ready = true, afterwards }) {
  const { files } = batch;
  const canMove = (at) => !batch.isSending && at > 0 && !files[at - 1].isImported;
  return html`
    ${files.map(
      (each, at) => html`<${FileImport} key=${each.id} chosen=${each} zone=${zone}
        isAlone=${batch.unsent.length === 1} afterwards=${afterwards}
        onMoveUp=${canMove(at) && (() => batch.moveUp(each))}
        onRemove=${() => batch.remove([each])} />`,
    )}
    <${DropZone} small title=${t("Drop more files here")} onFiles=${(more) => batch.add(more)} />
    <${Actions} batch=${batch} form=${form} ready=${ready} />
  `;
}
