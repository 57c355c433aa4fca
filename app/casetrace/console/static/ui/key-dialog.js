import { apiKey, keyQuestion, storeKey } from "../core/key.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { useStore } from "../core/store.js";
import { Field } from "./controls.js";
import { Dialog } from "./dialog.js";
import { Notice } from "./states.js";

function forget() {
  storeKey(null);
  location.reload(); // so that nothing which the key showed stays on the screen
}

export function KeyDialog() {
  const question = useStore(keyQuestion);
  if (!question) return null;
  const submit = ({ key, remember }) => {
    storeKey(key.trim(), Boolean(remember));
    question.answer(true);
  };
  const close = () => keyQuestion.get() === question && question.answer(false);
  const forgetting = html`<button type="button" class="link" onClick=${forget}>
    ${t("Forget my key")}
  </button>`;
  return html`<${Dialog} key=${question} title=${t("Enter an API key")} action=${t("Continue")}
    extra=${apiKey.get() && forgetting} onSubmit=${submit} onClose=${close}>
    ${question.refused && html`<${Notice} kind="bad">${t("That key was not accepted.")}<//>`}
    <${Field} label=${t("API key")} hint=${t("Whoever runs this service can give you one.")}>
      <input name="key" type="password" required pattern=" *[!-~][ -~]*" autocomplete="off" />
    <//>
    <label class="check">
      <input type="checkbox" name="remember" />${t("Remember it on this device")}
    </label>
  <//>`;
}
