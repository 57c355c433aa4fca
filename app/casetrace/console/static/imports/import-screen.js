// Adding a file to a corpus, and the files that were added before.

import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useTitle } from "../core/router.js";
import { DeleteCorpus } from "../corpora/delete-corpus.js";
import { DropZone } from "../ui/drop-zone.js";
import { FileImport } from "./file-import.js";
import { ImportHistory } from "./history.js";

let handedOver = null;

/** Has the screen open with this file, which a URL cannot hold. */
export function handOver(file) {
  handedOver = file;
}

function takeOver() {
  const file = handedOver;
  handedOver = null;
  return file;
}

export function ImportScreen({ corpus }) {
  useTitle(t("Import"), corpus.name);
  const [file, setFile] = useState(takeOver);
  return html`<div class="stack">
    <h1 class="unseen">${t("Import")}</h1>
    ${file
      ? html`<${FileImport} corpus=${corpus} file=${file} onClose=${() => setFile(null)} />`
      : html`
          <${DropZone} title=${t("Drop a file to add its documents")} onFile=${setFile} />
          <${ImportHistory} corpus=${corpus} />
          <${DeleteCorpus} corpus=${corpus} />
        `}
  </div>`;
}
