// Plain SVG, since a chart instance for each row would make a long list slow.

import { html } from "../core/preact.js";

export const SPARKLINE = { sparkline: 24, sparkline_from: "started_at" }; // as a list asks for it
const HEIGHT = 26;
const STEP = 5;

export function Sparkline({ counts }) {
  const most = Math.max(1, ...counts);
  // Roots keep the follow-ups visible beside the first day's flood.
  const heightOf = (count) => (count ? 2 + (HEIGHT - 2) * Math.sqrt(count / most) : 0);
  const bars = counts.map((count, at) => `M${(at + 0.5) * STEP} ${HEIGHT}v${-heightOf(count)}`);
  const width = counts.length * STEP;
  return html`<svg class="sparkline" viewBox="0 0 ${width} ${HEIGHT + 1}" aria-hidden="true"
    preserveAspectRatio="none">
    <path class="ground" d="M0 ${HEIGHT + 0.5}h${width}" />
    <path d=${bars.join("")} />
  </svg>`;
}
