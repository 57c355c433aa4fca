// Chinese or English. The English text is its own key, and zh/ has the Chinese.

import cases from "../zh/cases.js";
import imports from "../zh/imports.js";
import problems from "../zh/problems.js";
import runs from "../zh/runs.js";
import shared from "../zh/shared.js";
import watches from "../zh/watches.js";

const chinese = { ...shared, ...problems, ...imports, ...cases, ...runs, ...watches };
const ITEM = "casetrace.language";
const preferred = navigator.languages.find((tag) => /^(zh|en)\b/i.test(tag)) ?? "en";

export const language = localStorage.getItem(ITEM) ?? preferred.slice(0, 2).toLowerCase();
export const locale = language === "zh" ? "zh-CN" : /^en/i.test(preferred) ? preferred : "en";
document.documentElement.lang = locale;

export function switchLanguage() {
  localStorage.setItem(ITEM, language === "zh" ? "en" : "zh");
  location.reload();
}

/** `{name}` is filled from `values`. A text with a bar has a form for `n` = 1, then the other. */
export function t(text, values = {}) {
  const forms = ((language === "zh" && chinese[text]) || text).split("|");
  return forms.at(values.n === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (placeholder, name) => {
    const value = values[name] ?? placeholder;
    return typeof value === "number" ? value.toLocaleString(locale) : value;
  });
}
