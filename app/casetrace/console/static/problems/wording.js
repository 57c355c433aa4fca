// The service's refusals, failures and warnings, in the console's words.

import { t } from "../core/language.js";

/** One line for a cause `{code, field, values}`. One that has no words here gives `fallback`. */
export const sentenceOf = (cause, fallback = t("Something went wrong")) => fallback;

/** One line for an `ApiError`, or a job's error. */
export const sentenceFor = (error) => sentenceOf(error.causes?.[0], error.detail);
