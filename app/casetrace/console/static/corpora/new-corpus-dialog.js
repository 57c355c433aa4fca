import { send } from "../core/api.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { navigate } from "../core/router.js";
import { corpusLink } from "../core/urls.js";
import { handOver } from "../imports/import-screen.js";
import { Field, NameField, Select } from "../ui/controls.js";
import { Dialog } from "../ui/dialog.js";

const DEFAULT_ZONE = "Asia/Shanghai";

function nameFor(file) {
  const stem = file.name.replace(/(\.\w{1,5})+$/, "");
  return stem.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "").slice(0, 64);
}

export function NewCorpusDialog({ file, onClose }) {
  const zones = new Set([DEFAULT_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  async function create({ name, description, timezone }) {
    const corpus = await send("POST", "corpora", { name, timezone, description: description || null });
    handOver(file);
    navigate(corpusLink(corpus.name, "import"));
  }
  return html`<${Dialog} title=${t("New corpus")} action=${t("Create and preview")}
    onSubmit=${create} onClose=${onClose}>
    <${NameField} initial=${nameFor(file)} />
    <${Field} label=${t("Description")}>
      <input name="description" placeholder=${t("Optional")} autocomplete="off" />
    <//>
    <${Field} label=${t("Time zone")} hint=${t("For showing times, and reading those with no zone.")}>
      <${Select} name="timezone" options=${[...zones].map((zone) => [zone, zone])} />
    <//>
  <//>`;
}
