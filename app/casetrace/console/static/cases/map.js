// The documents as points, coloured by case. A click on one opens its case.

import { shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef } from "../core/preact.js";
import { navigate } from "../core/router.js";
import { caseLink, corpusLink } from "../core/urls.js";
import { Chart } from "../ui/chart.js";
import { IconButton } from "../ui/icon.js";
import { Loaded } from "../ui/states.js";

const MARGIN = 1.12;
const KEYS = {
  "+": { scale: 0.6 },
  "=": { scale: 0.6 },
  "-": { scale: 1 / 0.6 },
  0: { scale: Infinity },
  ArrowLeft: { x: -0.2 },
  ArrowRight: { x: 0.2 },
  ArrowUp: { y: 0.2 },
  ArrowDown: { y: -0.2 },
};

const labelOf = (name) => shortened(name, /\p{Script=Han}/u.test(name) ? 9 : 20);

function mapOption({ cases, points }, colors, matches, theme, { width, height }) {
  const reach = (axis) => MARGIN * Math.max(0.1, ...points.map((each) => Math.abs(each[axis])));
  const pixels = Math.min(width / reach("x"), height / reach("y")) / 2; // for one unit, either way
  const axis = (length) => ({ show: false, min: -length / pixels / 2, max: length / pixels / 2 });
  const isDimmed = (id) => matches !== null && !matches.has(id);
  const names = new Map(cases.map((each) => [each.id, each.name]));
  const symbolSize = Math.max(3.5, Math.min(13, (0.85 * pixels) / Math.sqrt(points.length)));
  const zoom = { type: "inside", filterMode: "none", minSpan: 4 };
  return {
    grid: { left: 0, right: 0, top: 0, bottom: 0 },
    xAxis: axis(width),
    yAxis: axis(height),
    dataZoom: [{ ...zoom, xAxisIndex: 0 }, { ...zoom, yAxisIndex: 0 }],
    tooltip: { lines: ({ data: { point } }) => [point.title, names.get(point.case_id) ?? t("No case")] },
    series: [
      {
        id: "points",
        type: "scatter",
        symbolSize,
        progressive: 0,
        data: points.map((point) => ({
          point,
          value: [point.x, point.y],
          itemStyle: {
            color: colors.get(point.case_id) ?? theme.faint,
            opacity: isDimmed(point.case_id) ? 0.12 : 0.85,
          },
        })),
        emphasis: { scale: 1.5, itemStyle: { opacity: 1, borderColor: theme.text } },
      },
      {
        id: "names",
        type: "scatter",
        silent: true,
        z: 3,
        itemStyle: { color: "transparent", opacity: 1 },
        // Of two labels that overlap, ECharts keeps the one with the larger symbol.
        data: cases
          .filter((each) => !isDimmed(each.id))
          .map((each) => ({ name: each.name, value: [each.x, each.y], symbolSize: Math.log(2 + each.size) })),
        label: {
          show: true,
          formatter: ({ name }) => labelOf(name),
          color: theme.text,
          fontSize: 11,
          fontWeight: 500,
          textBorderColor: theme.surface,
          textBorderWidth: 3,
          textMargin: [9, 6],
        },
        labelLayout: { hideOverlap: true },
      },
    ],
  };
}

function moveView(chart, { scale = 1, x = 0, y = 0 }) {
  const batch = chart.getOption().dataZoom.map(({ start, end }, dataZoomIndex) => {
    const half = Math.max(2, Math.min(50, ((end - start) * scale) / 2));
    const wanted = (start + end) / 2 + [x, y][dataZoomIndex] * 2 * half;
    const middle = Math.max(half, Math.min(100 - half, wanted));
    return { dataZoomIndex, start: middle - half, end: middle + half };
  });
  chart.dispatchAction({ type: "dataZoom", batch });
}

function Points({ corpus, data, colors, matches, pointedAt }) {
  const chart = useRef();
  useEffect(() => {
    let marked = [];
    const mark = (type) =>
      marked.length && chart.current?.dispatchAction({ type, seriesId: "points", dataIndex: marked });
    return pointedAt.subscribe(() => {
      mark("downplay");
      const id = pointedAt.get();
      marked = data.points.flatMap((point, at) => (id && point.case_id === id ? [at] : []));
      mark("highlight");
    });
  }, [data]);
  const ready = (instance) => {
    chart.current = instance;
    instance.on("click", ({ data: { point } }) =>
      navigate(
        point.case_id
          ? caseLink(corpus.name, point.case_id)
          : corpusLink(corpus.name, "reports", { id: point.document_id }),
      ),
    );
  };
  const move = (key) => chart.current && moveView(chart.current, KEYS[key]);
  const press = (event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(event.key);
  };
  const shown = { n: data.points.length, total: data.document_count };
  return html`
    <div class="map-view" tabindex="0" onKeyDown=${press}>
      <${Chart} label=${t("Map of the documents, coloured by case")} onReady=${ready}
        inputs=${[data, matches]}
        build=${(theme, size) => mapOption(data, colors, matches, theme, size)} />
    </div>
    <footer>
      <small class="grow">
        ${shown.n < shown.total
          ? t("{n} of {total} documents. Similar cases lie close together.", shown)
          : t("A dot is a document. Similar cases lie close together.")}
      </small>
      <${IconButton} icon="plus" label=${t("Zoom in")} onClick=${() => move("+")} />
      <${IconButton} icon="minus" label=${t("Zoom out")} onClick=${() => move("-")} />
      <${IconButton} icon="fit" label=${t("Show the whole map")} onClick=${() => move("0")} />
    </footer>
  `;
}

/** `matches` are the ids of the cases to stand out, or null. `pointedAt` is a store of one id. */
export function CaseMap({ map, ...rest }) {
  return html`<section class="card case-map" aria-label=${t("Map")}>
    <${Loaded} resource=${map} rows=${1}>${(data) => html`<${Points} data=${data} ...${rest} />`}<//>
  </section>`;
}
