// Adding files to a corpus, and the files that were added before.

import { useMayWrite } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useTitle } from "../core/router.js";
import { corpusLink } from "../core/urls.js";
import { StartRunButton } from "../runs/run-dialog.js";
import { DropZone } from "../ui/drop-zone.js";
import { Empty, Loaded } from "../ui/states.js";
import { useBatch } from "./batch.js";
import { FileList } from "./file-list.js";
import { ImportHistory } from "./history.js";
import { isTakenBack, TakeBack, usePurges } from "./take-back.js";

function NextStep({ corpus, n, all }) {
  const cases = corpusLink(corpus.name, "cases");
  const title =
    n < all
      ? t("{n} of {all} files is imported|{n} of {all} files are imported", { n, all })
      : t("The file is imported|{n} files are imported", { n });
  const hint = corpus.active_run_id
    ? t("New documents join the cases by themselves. A run sorts everything afresh.")
    : t("Next, a run sorts the documents into cases.");
  return html`<section class="panel imported">
    <${Empty} icon="check" title=${title} hint=${hint}>
      ${corpus.active_run_id && html`<a class="button" href=${cases}>${t("See the cases")}</a>`}
      <${StartRunButton} corpus=${corpus} then=${cases} />
    <//>
  </section>`;
}

export function ImportScreen({ corpus }) {
  useTitle(t("Import"), corpus.name);
  const batch = useBatch(corpus);
  const purges = usePurges(corpus);
  const files = useMayWrite() ? batch.files : [];
  const kept = files.filter((each) => each.isImported && !isTakenBack(each.job, purges.data ?? []));
  const shown = files.filter((each) => each.job && (each.step || each.isImported));
  const afterwards = (job) => purges.data && html`<${TakeBack} job=${job} purges=${purges.data} />`;
  return html`<div class="stack">
    <h1 class="unseen">${t("Import")}</h1>
    ${kept.length > 0 &&
    !batch.isSending &&
    html`<${NextStep} corpus=${corpus} n=${kept.length} all=${kept.length + batch.unsent.length} />`}
    ${files.length
      ? html`<div class="stack">
          <${FileList} batch=${batch} zone=${corpus.timezone} afterwards=${afterwards} />
        </div>`
      : html`<${DropZone} title=${t("Drop files to add their documents")}
          onFiles=${(chosen) => batch.add(chosen)} />`}
    <${Loaded} resource=${purges} rows=${1}>
      ${(all) => html`<${ImportHistory} corpus=${corpus} purges=${all}
        shownAbove=${shown.map(({ job }) => job.id)} />`}
    <//>
  </div>`;
}
