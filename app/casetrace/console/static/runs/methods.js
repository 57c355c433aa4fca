// The methods of /v1/methods, and their parameters, in the user's language.

import { ApiError, get } from "../core/api.js";
import { language, t } from "../core/language.js";
import { useLoaded } from "../core/resources.js";

export const DEVICES = { auto: t("Automatic"), cpu: "CPU", cuda: "GPU" };

const SWITCH = [["true", t("Switched on")], ["false", t("Switched off")]];

/** It is long, and only the screens of runs need it. */
async function readChinese() {
  if (language !== "zh") return {};
  return (await import("../zh/methods.js").catch(() => Promise.reject(new ApiError(0)))).default;
}

async function readMethods() {
  const [{ items }, chinese] = await Promise.all([get("methods"), readChinese()]);
  const say = (text) => chinese[text] ?? text;
  const parameter = ([name, rules]) => ({
    ...rules,
    name,
    description: say(rules.description),
    choices: rules.type === "boolean" ? SWITCH : rules.enum?.map((each) => [each, say(each)]),
  });
  return items.map(({ name, description, presets, params_schema: schema }) => ({
    name,
    description: say(description),
    presets,
    parameters: Object.entries(schema.properties).map(parameter),
  }));
}

/** Each has `parameters`: JSON Schemas with a `name`, and `choices` if a menu suits them. */
export const useMethods = () => useLoaded("methods", readMethods, { lasting: true });
