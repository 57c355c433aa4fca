// Says which key is in use, and takes another once the service has accepted it.

import { rightsOf } from "../core/api.js";
import { listed } from "../core/format.js";
import { apiKey, forgetKey, keyQuestion, keyRights, storeKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html, useState } from "../core/preact.js";
import { useStore } from "../core/store.js";
import { Field } from "./controls.js";
import { Dialog, STAY_OPEN } from "./dialog.js";
import { Notice } from "./states.js";

function InUse({ rights: { name, read_only: readOnly, corpora } }) {
  return html`<${Notice} icon="key">
    <strong>${t("You are using the key “{name}”.", { name })}</strong>
    <p>
      ${readOnly ? t("It can read, but change nothing.") : t("It can read and change.")}${" "}
      ${corpora && t("It reaches only these corpora: {names}.", { names: listed(corpora) })}
    </p>
  <//>`;
}

function Question({ question }) {
  const rights = useStore(keyRights);
  const [mistyped, setMistyped] = useState(false);
  async function submit({ key, remember }) {
    const given = await rightsOf(key.trim());
    setMistyped(!given);
    if (!given) return STAY_OPEN;
    storeKey(key.trim(), given, Boolean(remember));
    return question.answer(true);
  }
  const close = () => keyQuestion.get() === question && question.answer(false);
  const forgetting = html`<button type="button" class="link" onClick=${forgetKey}>
    ${t("Forget my key")}
  </button>`;
  return html`<${Dialog} title=${t("Enter an API key")} action=${t("Continue")}
    extra=${apiKey.get() && forgetting} onSubmit=${submit} onClose=${close}>
    ${question.refused
      ? html`<${Notice} kind="warning">${t("The key that you were using is no longer valid.")}<//>`
      : rights?.name && html`<${InUse} rights=${rights} />`}
    <${Field} label=${t("API key")} hint=${t("Whoever runs this service can give you one.")}>
      <input name="key" type="password" required pattern=" *[!-~][ -~]*" autocomplete="off"
        onInput=${() => setMistyped(false)} />
    <//>
    ${mistyped && html`<${Notice} kind="bad" role="alert">${t("That key was not accepted.")}<//>`}
    <label class="check">
      <input type="checkbox" name="remember" />${t("Remember it on this device")}
    </label>
  <//>`;
}

export function KeyDialog() {
  const question = useStore(keyQuestion);
  return question && html`<${Question} key=${question} question=${question} />`;
}
