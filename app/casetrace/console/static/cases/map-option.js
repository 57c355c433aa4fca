// How the map is drawn: its dots, and the labels that fit at the present zoom.

import { shortened } from "../core/format.js";
import { t } from "../core/language.js";

const MARGIN = 1.1;
const FEW_CASES = 20; // with more, a label below one island would lie on the next
const ROOMY_RADIUS = 90; // in pixels: zoomed in this far, there is room between islands
const LABEL = { size: 11, padding: [2, 4], gap: 12 };
const WIDE_CHARACTER = /[\u2e80-\uffef]/;

const labelText = ({ short_name: name }) => shortened(name, WIDE_CHARACTER.test(name) ? 11 : 26);
const widthOf = (text) =>
  [...text].reduce((sum, each) => sum + (WIDE_CHARACTER.test(each) ? 1 : 0.55) * LABEL.size, 0);

const dotSize = (points, pixels) => Math.max(3, Math.min(16, pixels / Math.sqrt(points.length)));

/** The largest cases' labels that do not touch. ECharts' smaller build cannot choose them. */
function fittingLabels({ cases, points }, matches, toPixels) {
  const bottoms = new Map();
  points.forEach(({ case_id: id, y }) => bottoms.set(id, Math.min(y, bottoms.get(id) ?? y)));
  const shown = cases.filter(({ id }) => matches?.has(id) ?? true);
  const placed = [];
  for (const each of shown) {
    const foot = [each.x, bottoms.get(each.id)];
    const radius = toPixels(foot)[1] - toPixels([each.x, each.y])[1];
    const isBelow = shown.length <= FEW_CASES || radius > ROOMY_RADIUS;
    if (!isBelow && radius < LABEL.size) continue; // it would hide its island
    const value = isBelow ? foot : [each.x, each.y];
    const [x, y] = toPixels(value);
    const name = labelText(each);
    const reach = widthOf(name) / 2 + LABEL.gap / 2;
    const touches = (other) =>
      Math.abs(other.x - x) < other.reach + reach && Math.abs(other.y - y) < 2 * LABEL.size;
    const label = { position: isBelow ? "bottom" : "inside" };
    if (!placed.some(touches)) placed.push({ x, y, reach, item: { name, value, label } });
  }
  return placed.map(({ item }) => item);
}

/** What depends on the zoom, as an option to merge. */
export function zoomedOption(chart, map, matches) {
  const toPixels = (point) => chart.convertToPixel("grid", point);
  const symbolSize = dotSize(map.points, toPixels([1, 0])[0] - toPixels([0, 0])[0]);
  const labels = fittingLabels(map, matches, toPixels);
  return { series: [{ id: "points", symbolSize }, { id: "labels", symbolSize, data: labels }] };
}

export function mapOption({ cases, points }, colors, matches, theme, { width, height }) {
  const reach = (axis) => MARGIN * Math.max(0.1, ...points.map((each) => Math.abs(each[axis])));
  const room = height - 2 * LABEL.size; // the lowest island's label hangs below it
  const pixels = Math.min(width / reach("x"), room / reach("y")) / 2; // of a unit, on both axes
  const axis = (length) => ({ show: false, min: -length / pixels / 2, max: length / pixels / 2 });
  const names = new Map(cases.map((each) => [each.id, each.short_name]));
  const symbolSize = dotSize(points, pixels);
  const zoom = { type: "inside", filterMode: "none", minSpan: 4 };
  return {
    grid: { left: 0, right: 0, top: 0, bottom: 0, outerBoundsMode: "none" },
    xAxis: axis(width),
    yAxis: axis(height),
    dataZoom: [{ ...zoom, xAxisIndex: 0 }, { ...zoom, yAxisIndex: 0 }],
    tooltip: {
      lines: ({ data: { point } }) => [point.title, names.get(point.case_id) ?? t("No case")],
    },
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
            opacity: (matches?.has(point.case_id) ?? true) ? 0.9 : 0.12,
          },
        })),
        emphasis: { scale: 1.3, itemStyle: { opacity: 1, borderColor: theme.text } },
      },
      {
        id: "labels",
        type: "scatter",
        silent: true,
        z: 3,
        symbolSize,
        itemStyle: { color: "transparent", opacity: 1 },
        label: {
          show: true,
          distance: 3,
          formatter: ({ name }) => name,
          color: theme.text,
          fontSize: LABEL.size,
          padding: LABEL.padding,
          borderRadius: 4,
          backgroundColor: `${theme.surface}d9`,
        },
      },
    ],
  };
}
