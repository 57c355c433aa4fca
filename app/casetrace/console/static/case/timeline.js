// A case's reports over time. A click on a bar lists its reports.

import { day, minute, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useMemo } from "../core/preact.js";
import { useResource } from "../core/resources.js";
import { oneOf, setQuery } from "../core/router.js";
import { path } from "../core/urls.js";
import { Chart } from "../ui/chart.js";
import { Panel, Segmented } from "../ui/controls.js";
import { Loaded } from "../ui/states.js";

const INTERVALS = { day: t("Days"), hour: t("Hours") };
const MILLISECONDS = { day: 86_400_000, hour: 3_600_000 };
const STRAY_SHARE = 0.03;

/** The corpus's wall clock, read as UTC, since ECharts knows no other zone but the browser's. */
const clockOf = ({ start }) => Date.parse(`${start.slice(0, 19)}Z`);

/** A few wrong dates can spread a case over years, so the chart opens on the bulk of it. */
function bulkOf(all, start) {
  const begun = all.filter(({ end }) => Date.parse(end) > Date.parse(start));
  const items = begun.length ? begun : all;
  const total = items.reduce((sum, each) => sum + each.count, 0);
  let passed = 0;
  const bulk = items.filter(({ count }) => (passed += count) - count < (1 - STRAY_SHARE) * total);
  const span = (some) => clockOf(some.at(-1)) - clockOf(some[0]);
  return span(bulk) < span(items) / 2 ? bulk : items;
}

function timelineOption({ items, interval, timezone }, { start, selected, zoom }, theme) {
  const step = MILLISECONDS[interval];
  const padded = (some) => [clockOf(some[0]) - 2 * step, clockOf(some.at(-1)) + 2 * step];
  const [min, max] = padded(items);
  const [startValue, endValue] = zoom ?? padded(bulkOf(items, start));
  const labels = { year: "{yyyy}", month: "{yyyy}-{MM}", day: "{MM}-{dd}", hour: "{HH}:{mm}" };
  return {
    useUTC: true,
    grid: { left: 34, right: 14, top: 10, bottom: 52 },
    xAxis: {
      ...theme.axis,
      type: "time",
      min,
      max,
      minInterval: step,
      axisLabel: { ...theme.axis.axisLabel, formatter: labels },
      splitLine: { show: false },
    },
    yAxis: { ...theme.axis, minInterval: 1, splitNumber: 3 },
    dataZoom: {
      type: "slider",
      startValue,
      endValue,
      minValueSpan: 4 * step,
      filterMode: "weakFilter",
      height: 14,
      bottom: 8,
      showDetail: false,
      showDataShadow: false,
      brushSelect: false,
      borderColor: theme.line,
      fillerColor: theme["accent-soft"],
      handleStyle: { color: theme.surface, borderColor: theme.muted },
    },
    tooltip: {
      trigger: "axis",
      lines: ([{ data: { item } }]) => [
        `${when(item, interval, timezone)} · ${t("{n} report|{n} reports", { n: item.count })}`,
        shortened(item.leading_report.title, 120),
      ],
    },
    series: {
      type: "bar",
      barMinWidth: 3,
      barMaxWidth: 28,
      barMinHeight: 3,
      data: items.map((item) => ({
        item,
        value: [clockOf(item), item.count],
        itemStyle: {
          color: selected && !item.start.startsWith(selected) ? theme.faint : theme.accent,
          borderRadius: [2, 2, 0, 0],
        },
      })),
    },
  };
}

const when = (item, interval, zone) => (interval === "day" ? day : minute)(item.start, zone);

function Bars({ timeline, start, selected }) {
  const view = useMemo(() => ({ zoom: null }), []); // kept when a click draws the bars again
  function listen(chart) {
    chart.on("click", ({ data: { item } }) => setQuery({ since: item.start, until: item.end }));
    chart.on("datazoom", () => {
      const [{ startValue, endValue }] = chart.getOption().dataZoom;
      view.zoom = [startValue, endValue];
    });
  }
  return html`<${Chart} label=${t("Reports over time")} inputs=${[timeline, selected]}
    build=${(theme) => timelineOption(timeline, { start, selected, zoom: view.zoom }, theme)}
    onReady=${listen} />`;
}

export function Timeline({ case: shown, query }) {
  const span = Date.parse(shown.last_published_at) - Date.parse(shown.started_at);
  const isBrief = span > 0 && span < MILLISECONDS.day;
  const interval = oneOf(query.interval, isBrief ? ["hour", "day"] : ["day", "hour"]);
  const resource = useResource(path`cases/${shown.id}/timeline`, { interval, skip_empty: true });
  if (!shown.first_published_at) {
    return html`<${Panel} title=${t("Timeline")}>
      <p class="muted">${t("None of its reports has a date.")}</p>
    <//>`;
  }
  const switching = html`<${Segmented} label=${t("Interval")} value=${interval}
    options=${Object.entries(INTERVALS)} onChange=${(value) => setQuery({ interval: value })} />`;
  return html`<${Panel} title=${t("Timeline")} aside=${switching} kind="timeline">
    <${Loaded} resource=${resource} rows=${5}>
      ${(timeline) =>
        timeline.items.length > 0 &&
        html`
          <${Bars} key=${timeline.interval} timeline=${timeline} start=${shown.started_at}
            selected=${query.since} />
          ${timeline.undated > 0 &&
          html`<small>
            ${t("{n} report has no date.|{n} reports have no date.", { n: timeline.undated })}
          </small>`}
        `}
    <//>
  <//>`;
}
