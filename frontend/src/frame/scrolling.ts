import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Route } from "../routes";

const PATIENCE = 1500;

/** Starts a new page at its top, and goes back to where the reader was on a page that they return to. */
export function useScrolling(main: RefObject<HTMLElement | null>, { visit }: Route, place: string): void {
  useLayoutEffect(() => main.current?.scrollTo(0, 0), [place]);
  useLayoutEffect(() => {
    const [element, wanted, start] = [main.current, visit.scroll, performance.now()];
    if (!element) return;
    let frame = 0;
    // The page may still be loading, and so be too short.
    const restore = () => {
      element.scrollTo(0, wanted ?? element.scrollTop);
      const isThere = Math.abs(element.scrollTop - (wanted ?? element.scrollTop)) < 2;
      if (!isThere && performance.now() - start < PATIENCE) frame = requestAnimationFrame(restore);
    };
    const note = () => {
      visit.scroll = element.scrollTop;
    };
    restore();
    note();
    element.addEventListener("scroll", note);
    return () => {
      cancelAnimationFrame(frame);
      element.removeEventListener("scroll", note);
    };
  }, [visit]);
}
