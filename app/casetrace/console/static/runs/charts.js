// Where each run's time went, and how its losses fell.

import { duration } from "../core/format.js";
import { stageName } from "../core/jobs.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { Chart } from "../ui/chart.js";
import { Panel } from "../ui/controls.js";
import { shortId } from "./names.js";

const labelOf = (run) => `${run.name} (${shortId(run)})`;
const identityOf = (runs) => runs.map((run) => run.id).join();
const stagesIn = (runs, field) => [...new Set(runs.flatMap((run) => Object.keys(run[field])))];

function Legend({ runs }) {
  return html`<ul class="counts legend">
    ${runs.map(
      (run) => html`<li style=${{ "--case": run.color }}><i class="dot" />${run.name}</li>`,
    )}
  </ul>`;
}

function timesOption(runs, theme, { width }) {
  const stages = stagesIn(runs, "stage_seconds");
  const { axis } = theme;
  const inSeconds = (value) => t("{n} s", { n: value });
  const rotate = width / stages.length < 80 ? 45 : 0;
  return {
    grid: { left: 8, right: 8, top: 12, bottom: 24 },
    xAxis: {
      ...axis,
      data: stages.map(stageName),
      axisLabel: { ...axis.axisLabel, interval: 0, hideOverlap: false, rotate },
    },
    yAxis: { ...axis, splitNumber: 4, axisLabel: { ...axis.axisLabel, formatter: inSeconds } },
    tooltip: {
      trigger: "axis",
      lines: (bars) => [
        bars[0].name,
        ...bars.map(({ seriesName, value }) => value >= 0 && `${seriesName}: ${duration(value)}`),
      ],
    },
    series: runs.map((run) => ({
      type: "bar",
      name: labelOf(run),
      barMaxWidth: 26,
      barMinHeight: 2,
      itemStyle: { color: run.color, borderRadius: [2, 2, 0, 0] },
      data: stages.map((stage) => run.stage_seconds[stage] ?? "-"),
    })),
  };
}

export function StageTimes({ runs }) {
  return html`<${Panel} title=${t("Time per stage")} aside=${html`<${Legend} runs=${runs} />`}>
    <${Chart} label=${t("Time per stage")} inputs=${[identityOf(runs)]}
      build=${(theme, size) => timesOption(runs, theme, size)} />
  <//>`;
}

function lossOption(runs, stage, theme) {
  const longest = Math.max(2, ...runs.map((run) => run.loss_history[stage]?.length ?? 0));
  return {
    grid: { left: 8, right: 12, top: 12, bottom: 24 },
    xAxis: { ...theme.axis, min: 1, max: longest, minInterval: 1, splitLine: { show: false } },
    yAxis: { ...theme.axis, scale: true, splitNumber: 3 },
    tooltip: {
      trigger: "axis",
      lines: (points) =>
        points.map(({ seriesName, value }) => `${seriesName}: ${value[1].toPrecision(4)}`),
    },
    series: runs.map(({ loss_history: { [stage]: losses = [] }, ...run }) => ({
      type: "line",
      name: labelOf(run),
      color: run.color,
      showSymbol: losses.length < 12,
      data: losses.map((loss, at) => [at + 1, loss]),
    })),
  };
}

export function Losses({ runs }) {
  const stages = stagesIn(runs, "loss_history");
  const trained = runs.filter((run) => Object.keys(run.loss_history).length);
  return html`<${Panel} title=${t("Loss curves")} aside=${html`<${Legend} runs=${trained} />`}>
    ${stages.length
      ? html`<div class="losses">
          ${stages.map(
            (stage) => html`<figure key=${stage}>
              <figcaption>${stageName(stage)}</figcaption>
              <${Chart} label=${t("Loss of the stage {stage}", { stage: stageName(stage) })}
                inputs=${[identityOf(runs)]} build=${(theme) => lossOption(trained, stage, theme)} />
            </figure>`,
          )}
        </div>`
      : html`<p class="muted">${t("These runs trained no network.")}</p>`}
  <//>`;
}
