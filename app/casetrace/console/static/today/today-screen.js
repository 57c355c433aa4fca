// A corpus's first screen: the briefing of a day, or of a week.

import { FacetMenus, useFacets } from "../cases/facets.js";
import { addDays, calendarDay, count, dateIn } from "../core/format.js";
import { language, t } from "../core/language.js";
import { html, useEffect } from "../core/preact.js";
import { refresh, useResource } from "../core/resources.js";
import { oneOf, setQuery, useTitle } from "../core/router.js";
import { corpusLink, path } from "../core/urls.js";
import { Segmented } from "../ui/controls.js";
import { PageMenu } from "../ui/export-menu.js";
import { IconButton } from "../ui/icon.js";
import { Empty, Fetched, Loaded } from "../ui/states.js";
import { Section, SECTIONS } from "./sections.js";

const PERIODS = { 1: t("Day"), 7: t("Week"), 30: t("30 days") };
const LISTED = [10, 100, 1000]; // cases in a section, at first and after each "Show more"
const RENEWAL_MILLISECONDS = 10_000;

const loadNextStep = async () => (await import("../cases/no-cases-yet.js")).NoCasesYet;
const isDate = (text) => /^[12]\d{3}-/.test(text) && new Date(text).toJSON()?.slice(0, 10) === text;
const goTo = (date) => setQuery({ date, limit: null });

function DayPicker({ date, days }) {
  const step = (sign) => () => goTo(addDays(date, sign * days));
  // While a year is being typed, it is 0002, then 0020.
  const typed = ({ target: { value } }) => isDate(value) && goTo(value);
  return html`<div class="row day-picker">
    <${IconButton} icon="back" label=${t("Earlier")} onClick=${step(-1)} />
    <input type="date" name="date" aria-label=${t("Day of the briefing")} value=${date} max="2999-12-31"
      onChange=${typed} onBlur=${({ target }) => (target.value = date)} />
    <${IconButton} icon="forward" label=${t("Later")} onClick=${step(1)} />
  </div>`;
}

function DailyBars({ briefing: { daily, days } }) {
  const most = Math.max(1, ...daily.map((each) => each.count));
  const bar = ({ date, count: n }, at) => {
    const label = `${calendarDay(date)} · ${t("{n} report|{n} reports", { n })}`;
    return html`<button class=${at >= daily.length - days ? "within" : ""} title=${label}
      aria-label=${label} onClick=${() => setQuery({ date, days: null, limit: null })}>
      <i style=${{ height: `${(100 * n) / most}%` }} />
    </button>`;
  };
  return html`<figure class="daily">
    <div role="group" aria-label=${t("Reports over time")}>${daily.map(bar)}</div>
    <figcaption>
      ${[daily[0], daily.at(-1)].map(({ date }) => html`<small>${calendarDay(date)}</small>`)}
    </figcaption>
  </figure>`;
}

function Overview({ briefing }) {
  const { report_count: reports, previous_count: before, totals, days } = briefing;
  const comparison =
    days === 1 ? t("{n} the day before", { n: before }) : t("{n} in the period before", { n: before });
  return html`<section class="panel overview" aria-label=${t("Overview")}>
    <dl>
      <div>
        <dt>${t("Reports")}</dt>
        <dd><span class="figure">${count(reports)}</span> <small>(${comparison})</small></dd>
      </div>
      ${Object.entries(SECTIONS).map(
        ([name, title]) => html`<div>
          <dt>${title}</dt><dd class="figure ${totals[name] ? "" : "faint"}">${count(totals[name])}</dd>
        </div>`,
      )}
    </dl>
    <${DailyBars} briefing=${briefing} />
  </section>`;
}

function NoNews({ briefing: { daily, region, tags } }) {
  const before = daily.findLast((each) => each.count);
  return html`<div class="panel">
    <${Empty} icon="calendar" title=${t("No case had a report in this period")}>
      ${before &&
      html`<button onClick=${() => goTo(before.date)}>
        ${t("Go to {day}", { day: calendarDay(before.date) })}
      </button>`}
      ${(region || tags.length > 0) &&
      html`<button onClick=${() => setQuery({ region: null, tag: null })}>${t("Remove the filters")}</button>`}
    <//>
  </div>`;
}

function LeftOut({ corpus, briefing, muted }) {
  const { date, days, unassigned_count: alone, undated_count: undated } = briefing;
  const period = date && { since: addDays(date, 1 - days), until: addDays(date, 1) };
  if (!alone && !undated && !muted) return null;
  return html`<p class="left-out">
    ${t("Not in this briefing:")}
    ${alone > 0 &&
    html`<a href=${corpusLink(corpus.name, "reports", { assignment: "none", ...period })}>
      ${t("{n} report in no case|{n} reports in no case", { n: alone })}
    </a>`}
    ${muted > 0 &&
    html`<a href=${corpusLink(corpus.name, "cases", { muted: true })}>
      ${t("{n} muted case|{n} muted cases", { n: muted })}
    </a>`}
    ${undated > 0 &&
    html`<a href=${corpusLink(corpus.name, "cases")}>
      ${t("{n} report with no date|{n} reports with no date", { n: undated })}
    </a>`}
  </p>`;
}

function Heading({ briefing: { date, days, timezone }, isChosen }) {
  if (!date) {
    return html`<h1>${t("All cases")}</h1>
      <p>${t("No report has a date, so nothing is counted by day.")}</p>`;
  }
  const first = days > 1 ? `${calendarDay(addDays(date, 1 - days))} – ` : "";
  const isOld = !isChosen && date < dateIn(Date.now(), timezone);
  return html`
    <h1>${first}${calendarDay(date, days > 1 ? "day" : "weekday")}</h1>
    ${isOld && html`<p>${t("No report is newer than this.")}</p>`}
    ${isChosen && html`<button class="link" onClick=${() => goTo(null)}>${t("Go to the latest day")}</button>`}
  `;
}

function Briefing({ corpus, facets, query }) {
  const { region, tag } = query;
  const date = isDate(query.date) ? query.date : null;
  const days = Number(oneOf(query.days, Object.keys(PERIODS)));
  const limit = oneOf(Number(query.limit), LISTED);
  const address = path`corpora/${corpus.name}/briefing`;
  const resource = useResource(address, { date, days, region, tag, limit });
  const shownDate = date ?? resource.data?.date;
  const nextLimit = LISTED[LISTED.indexOf(limit) + 1];
  const showMore = nextLimit && (() => setQuery({ limit: nextLimit }));
  return html`
    <div class="toolbar">
      ${shownDate &&
      html`<${DayPicker} date=${shownDate} days=${days} />
        <${Segmented} label=${t("Period")} options=${Object.entries(PERIODS)} value=${String(days)}
          onChange=${(value) => setQuery({ days: value, limit: null })} />`}
      <${FacetMenus} facets=${facets} query=${query} names=${["region", "tag"]} />
      <span class="spacer" />
      <${PageMenu} path=${address}
        query=${{ date: shownDate, days, region, tag, limit, language }} />
    </div>
    <${Loaded} resource=${resource} rows=${5}>
      ${(briefing) => html`<div class="briefing stack ${resource.stale ? "stale" : ""}">
        <header><${Heading} briefing=${briefing} isChosen=${Boolean(date)} /></header>
        ${briefing.date && html`<${Overview} briefing=${briefing} />`}
        ${Object.values(briefing.totals).some(Boolean)
          ? Object.keys(SECTIONS).map(
              (name) => html`<${Section} key=${name} name=${name} corpus=${corpus}
                briefing=${briefing} onMore=${showMore} />`,
            )
          : html`<${NoNews} briefing=${briefing} />`}
        <${LeftOut} corpus=${corpus} briefing=${briefing} muted=${facets?.muted_count} />
      </div>`}
    <//>
  `;
}

export function TodayScreen({ corpus, runs, query }) {
  useTitle(t("Today"), corpus.name);
  const facets = useFacets(corpus);
  useEffect(() => {
    // Only here: in a list that is being worked on, rows would move under the pointer.
    const isIdle = () => !document.hidden && !document.activeElement.matches("input");
    const timer = setInterval(() => isIdle() && refresh(), RENEWAL_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return html`<div class="stack today">
    ${!corpus.active_run_id &&
    html`<${Fetched} load=${loadNextStep}>
      ${(NextStep) => html`<${NextStep} corpus=${corpus} runs=${runs} facets=${facets} />`}
    <//>`}
    ${(corpus.active_run_id || facets?.case_count > 0) &&
    html`<${Briefing} corpus=${corpus} facets=${facets} query=${query} />`}
  </div>`;
}
