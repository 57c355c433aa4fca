// Numbers, times and texts as people read them. Times are shown in the corpus's zone.

import { language, locale, t } from "./language.js";

const DAY =
  language === "zh"
    ? { year: "numeric", month: "2-digit", day: "2-digit" }
    : { year: "numeric", month: "short", day: "numeric" };
const STYLES = {
  day: DAY,
  weekday: { dateStyle: "full" },
  minute: { ...DAY, hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
};
const formats = new Map(); // making one is slow

function dateFormat(style, timeZone) {
  const key = `${style} ${timeZone}`;
  if (!formats.has(key)) {
    try {
      formats.set(key, new Intl.DateTimeFormat(locale, { ...STYLES[style], timeZone }));
    } catch {
      formats.set(key, dateFormat(style, "UTC")); // a zone that is newer than the browser
    }
  }
  return formats.get(key);
}

export const MISSING = "–";

export const day = (time, zone) => dateFormat("day", zone).format(new Date(time));
export const minute = (time, zone) => dateFormat("minute", zone).format(new Date(time));

/** These three have dates as 2025-03-01, which is a day in no particular zone. */
export const calendarDay = (date, style = "day") => dateFormat(style, "UTC").format(new Date(date));
export const addDays = (date, days) =>
  new Date(Date.parse(date) + days * 86_400_000).toJSON()?.slice(0, 10);
export function dateIn(time, zone) {
  const { timeZone } = dateFormat("day", zone).resolvedOptions();
  return new Date(time).toLocaleDateString("sv", { timeZone }); // Swedish writes them so
}

export const isMidnight = (time, zone) => minute(time, zone).endsWith("00:00");

/** Midnight mostly means that the source gave only a date. */
export const dayOrMinute = (time, zone) => (isMidnight(time, zone) ? day : minute)(time, zone);

export function period({ started_at: first, last_published_at: last }, zone) {
  if (!first || !last) return t("No date");
  const [start, end] = [day(first, zone), day(last, zone)];
  return start === end ? start : `${start} – ${end}`;
}

export const count = (value) => value?.toLocaleString(locale) ?? MISSING;
export const compact = (value) => value.toLocaleString(locale, { notation: "compact" });
export const percent = (share) => `${Math.round(share * 100)}%`;
export const score = (value) => value?.toFixed(3) ?? MISSING;

export function duration(seconds) {
  if (seconds < 100) return t("{n} s", { n: seconds.toFixed(1) });
  return t("{n} min", { n: (seconds / 60).toFixed(1) });
}

export function bytes(size) {
  if (!size) return MISSING;
  const power = Math.min(Math.floor(Math.log10(size) / 3), 3);
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

export function shortened(text, length) {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

export const listed = (words) => words.join(language === "zh" ? "、" : ", ");
export const joined = (sentences) => sentences.join(language === "zh" ? "" : " ");

export const headline = (report) => report.title?.trim() || shortened(report.text.trim(), 80);

/** The service keeps English elements in lower case. */
export const elementName = ({ text, type }) =>
  type === "topic" ? text : text.replace(/(^|\s)\p{Ll}/gu, (start) => start.toUpperCase());
export const placeName = (region) => region.map((text) => elementName({ text })).join(" › ");
