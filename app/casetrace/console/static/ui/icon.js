// Line icons on a 20 by 20 grid.

import { html } from "../core/preact.js";

const PATHS = {
  alert: "M10 3 2.5 16.5h15zM10 8.5v3.5M10 14.3v.1",
  back: "m12 4.5-5.5 5.5 5.5 5.5",
  bell: "M5 13.5V8.5a5 5 0 0 1 10 0v5l1.5 1.5h-13zM8.5 17.5h3",
  bellOff: "M5 13.5V8.5a5 5 0 0 1 10 0v5l1.5 1.5h-13zM8.5 17.5h3M3 3l14 14",
  calendar: "M3.5 4.5h13v12h-13zM3.5 8.5h13M7 2.5v3M13 2.5v3",
  check: "m4 10.5 4 4 8-9",
  close: "m5 5 10 10M15 5 5 15",
  copies: "M7 7h10v10H7zM13 7V3H3v10h4",
  download: "M10 3v10M6 9l4 4 4-4M3.5 16.5h13",
  edit: "m13 3.5 3.5 3.5-9 9-4.5 1 1-4.5z",
  file: "M5 2.5h6.5L15.5 6.5v11H5zM11 2.5V7h4.5",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  forward: "m8 4.5 5.5 5.5L8 15.5",
  key: "M9.5 10.5 17 3M14 6l2.5 2.5M10 13.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0",
  merge: "M4 3v2c0 4 6 4 6 8v4M16 3v2c0 4-6 4-6 8M7 14.5l3 3 3-3",
  minus: "M4 10h12",
  pin: "M7 3h6l-.5 6 2.5 3H5l2.5-3zM10 12v5.5",
  play: "M6 4v12l10-6z",
  plus: "M4 10h12M10 4v12",
  rising: "m2.5 14.5 5-5 3 3 7-7M12.5 5.5h5v5",
  search: "m13 13 4 4M14.5 9a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0",
  send: "M17 3 3 8.5l5.5 3 3 5.5zM17 3l-8.5 8.5",
  trash: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5l1 11.5h8l1-11.5",
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4.5 4.5 0 0 1 0 9H8",
  upload: "M10 13V3M6 7l4-4 4 4M3.5 16.5h13",
};

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
    <path d=${PATHS[name]} />
  </svg>`;
}

export function IconButton({ icon, label, ...rest }) {
  return html`<button type="button" class="icon-button" aria-label=${label} title=${label}
    ...${rest}>
    <${Icon} name=${icon} />
  </button>`;
}
