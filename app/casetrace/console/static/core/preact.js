// The vendored Preact and htm, as one module.

import htm from "../vendor/htm/htm.module.js";

export const { h, render } = globalThis.preact;
export const { useEffect, useLayoutEffect, useMemo, useRef, useState } = globalThis.preactHooks;
export const html = htm.bind(h);
