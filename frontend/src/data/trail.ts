import type { Column, Link, Point } from "./shapes";
import { byId, columnOf, loadPage } from "./site";

export interface Stop {
  link: Link;
  column?: Column;
  next: Stop[];
  /** Whether the trail has been here by another way. */
  isRepeat: boolean;
}

export interface Trail {
  start: Stop;
  stops: Stop[];
  isCut: boolean;
}

const MOST_STOPS = 600;

export const keyOf = (node: string, column = ""): string => `${node}\n${column}`;

/** Every column that a value comes from or goes to. An edge that only steers is listed and not followed. */
export async function follow(point: Point, direction: "inputs" | "readers"): Promise<Trail> {
  const start: Stop = { link: { ...point, kind: "same" }, next: [], isRepeat: false };
  const stops = [start];
  const seen = new Set([keyOf(point.node, point.column)]);
  let level = [start];
  while (level.length) {
    await Promise.all(level.map(load));
    const open = level.filter((stop) => !stop.isRepeat && stop.link.kind !== "indirect");
    if (stops.length > MOST_STOPS) return { start, stops, isCut: open.some((stop) => stop.column?.[direction]) };
    for (const stop of open) {
      for (const link of stop.column?.[direction] ?? []) {
        const key = keyOf(link.node, link.column);
        stop.next.push({ link, next: [], isRepeat: seen.has(key) });
        if (link.kind !== "indirect") seen.add(key);
      }
    }
    level = open.flatMap((stop) => stop.next);
    stops.push(...level);
  }
  return { start, stops, isCut: false };
}

async function load(stop: Stop): Promise<void> {
  const node = byId.get(stop.link.node);
  stop.column = columnOf(node && (await loadPage(node)), stop.link.column);
}
