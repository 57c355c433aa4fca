// An ECharts chart. The library is most of the console's bytes, so it loads when first needed.

import { ApiError } from "../core/api.js";
import { html, useEffect, useRef, useState } from "../core/preact.js";
import { useLoaded } from "../core/resources.js";
import { Problem } from "../problems/problem.js";

const PALETTE = [
  "#3d6be0", "#ee8a2b", "#1fa588", "#dc4f6b", "#8b62d9", "#27a3d1", "#c9a21c", "#d463b8",
  "#6aa635", "#a9704a", "#5f7f9e", "#f0705a", "#1b8291", "#a08cf0",
];
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
let library;

export const colorAt = (index) => PALETTE[index % PALETTE.length];

function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "console/vendor/echarts/echarts.common.min.js";
    script.onload = () => resolve(globalThis.echarts);
    script.onerror = () => {
      library = undefined;
      reject(new ApiError(0));
    };
    document.head.append(script);
  });
  return library;
}

/** The page's colours, which a canvas cannot take from the style sheet. */
function readTheme() {
  const style = getComputedStyle(document.body);
  const names = ["text", "muted", "line", "surface", "accent", "accent-soft", "faint"];
  const theme = Object.fromEntries(names.map((n) => [n, style.getPropertyValue(`--${n}`).trim()]));
  const axis = {
    axisLine: { lineStyle: { color: theme.line } },
    axisTick: { show: false },
    axisLabel: { color: theme.muted, hideOverlap: true },
    splitLine: { lineStyle: { color: theme.line, type: "dashed" } },
  };
  return { ...theme, axis, font: style.fontFamily };
}

/** ECharts takes a string for HTML, so the lines go in as the text of elements. */
function tooltipFor(linesOf, theme) {
  return {
    className: "chart-tooltip",
    confine: true,
    transitionDuration: 0,
    backgroundColor: theme.surface,
    borderColor: theme.line,
    formatter(target) {
      const box = document.createElement("div");
      for (const line of linesOf(target).filter(Boolean)) {
        box.appendChild(document.createElement("p")).textContent = line;
      }
      return box;
    },
  };
}

/**
 * `build(theme, {width, height})` gives the option, again whenever `inputs` change. In its
 * `tooltip`, `lines(target)` stands for a formatter. `onReady` gets the ECharts instance.
 */
export function Chart({ label, build, inputs, onReady, onDrawn }) {
  const box = useRef();
  const echarts = useLoaded("echarts", loadLibrary, { lasting: true });
  const [chart, setChart] = useState(null);
  const [look, setLook] = useState(0);

  useEffect(() => {
    if (!echarts.data) return undefined;
    const element = box.current;
    let instance;
    const fit = () => {
      const { clientWidth: width, clientHeight: height } = element;
      if (!width) return; // hidden
      if (instance) {
        instance.resize({ width, height });
      } else {
        instance = echarts.data.init(element, null, { width, height });
        onReady?.(instance);
      }
      setChart(instance);
      setLook((count) => count + 1);
    };
    const observer = new ResizeObserver(fit);
    observer.observe(element);
    darkScheme.addEventListener("change", fit);
    return () => {
      observer.disconnect();
      darkScheme.removeEventListener("change", fit);
      instance?.dispose();
    };
  }, [echarts.data]);

  useEffect(() => {
    if (!chart) return;
    const theme = readTheme();
    const size = { width: chart.getWidth(), height: chart.getHeight() };
    const { tooltip, ...option } = build(theme, size);
    const { lines, ...placing } = tooltip;
    const shared = { animation: false, textStyle: { fontFamily: theme.font } };
    chart.setOption(
      { ...shared, ...option, tooltip: { ...placing, ...tooltipFor(lines, theme) } },
      { notMerge: true },
    );
    onDrawn?.();
  }, [chart, look, ...inputs]);

  if (echarts.error) return html`<${Problem} error=${echarts.error} retry=${echarts.retry} />`;
  return html`<div ref=${box} class="chart" role="img" aria-label=${label} />`;
}
