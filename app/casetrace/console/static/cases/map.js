// The documents as points, coloured by case. A click on one opens its case.

import { t } from "../core/language.js";
import { html, useEffect, useRef } from "../core/preact.js";
import { navigate } from "../core/router.js";
import { caseLink, reportLink } from "../core/urls.js";
import { Chart } from "../ui/chart.js";
import { IconButton } from "../ui/icon.js";
import { Loaded } from "../ui/states.js";
import { mapOption, zoomedOption } from "./map-option.js";

const SETTLING_MILLISECONDS = 120;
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
  const relabel = useRef();
  relabel.current = () => chart.current.setOption(zoomedOption(chart.current, data, matches));
  const ready = (instance) => {
    chart.current = instance;
    let settling;
    instance.on("datazoom", () => {
      clearTimeout(settling);
      settling = setTimeout(() => instance.isDisposed() || relabel.current(), SETTLING_MILLISECONDS);
    });
    instance.on("click", ({ data: { point } }) =>
      navigate(
        point.case_id
          ? caseLink(corpus.name, point.case_id)
          : reportLink(corpus.name, point.document_id),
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
        inputs=${[data, matches]} onDrawn=${() => relabel.current()}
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
