import { count, period } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";
import { caseLink } from "../core/urls.js";
import { Elements } from "./elements.js";
import { Growth } from "./rising.js";
import { Sparkline } from "./sparkline.js";
import { Marks } from "./stages.js";

const ELEMENTS_SHOWN = 4;

/** With `q`, the case opens with its reports searched for those words. */
export function CaseRow({ corpus, case: shown, q, color, rising, onPoint }) {
  const point = () => onPoint(shown.id);
  const leave = () => onPoint(null);
  return html`<li class="case-row ${rising ? "rising" : ""}" style=${{ "--case": color }}
    onMouseEnter=${point} onMouseLeave=${leave} onfocusin=${point} onfocusout=${leave}>
    <i class="dot" />
    <div class="case-main">
      <div class="case-label">
        <a class="case-name" href=${caseLink(corpus.name, shown.id, { q })}>
          ${shown.short_name}
        </a>
        <${Marks} case=${shown} />
      </div>
      <p class="one-line">${shown.latest_headline}</p>
      <${Elements} corpus=${corpus} elements=${shown.elements.slice(0, ELEMENTS_SHOWN)} terse />
    </div>
    <div class="case-trend">
      <${Sparkline} counts=${shown.sparkline} />
      <small>${period(shown, corpus.timezone)}</small>
    </div>
    <div class="case-size">
      <b>${count(shown.size)}</b>
      ${shown.growth > 0
        ? html`<${Growth} growth=${shown.growth} marked=${rising} />`
        : html`<small>${t("report|reports", { n: shown.size })}</small>`}
    </div>
  </li>`;
}
