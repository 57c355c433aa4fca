// A new page starts at its top, and one that Back returns to where it was left.

import { useLayoutEffect, useRef } from "./preact.js";
import { route } from "./router.js";

const INPUTS = ["wheel", "touchstart", "pointerdown", "keydown"];

history.scrollRestoration = "manual"; // the browser's own comes before the lists have loaded

export function usePlace({ place }, main) {
  const isFirst = useRef(true);
  useLayoutEffect(() => {
    if (!isFirst.current) main.current.focus({ preventScroll: true }); // as after a page load
    isFirst.current = false;
    const { top } = place;
    const listening = new AbortController();
    const { signal } = listening;
    // The page grows as its parts load, so it is scrolled again until the reader takes over.
    const growth = new ResizeObserver(() => scrollTo(0, top));
    scrollTo(0, top);
    if (top) growth.observe(main.current);
    INPUTS.forEach((type) => addEventListener(type, () => growth.disconnect(), { signal }));
    // Before the next screen is drawn, which may cut the page short.
    const stopFollowing = route.subscribe(() => (place.top = scrollY));
    return () => {
      growth.disconnect();
      listening.abort();
      stopFollowing();
    };
  }, [place]);
}
