import type { Column, Link, Point } from "./shapes";
import { byId, columnOf, known, loadPage, loadPages, type Node } from "./site";

export interface Stop {
  link: Link;
  column?: Column;
  next: Stop[];
  /** Whether the trail has been here by another way. */
  isRepeat: boolean;
}

export interface Trail {
  start: Stop;
  isCut: boolean;
}

const MOST_STOPS = 600;

export const keyOf = (node: string, column = ""): string => `${node}\n${column}`;

/** The columns upstream of one, as a tree. */
export async function trailTo(point: Point): Promise<Trail> {
  const start: Stop = { link: { ...point, kind: "same" }, next: [], isRepeat: false };
  const seen = new Set([keyOf(point.node, point.column)]);
  let level = [start];
  while (level.length) {
    await Promise.all(level.map(load));
    const open = level.filter((stop) => !stop.isRepeat);
    if (seen.size > MOST_STOPS) return { start, isCut: open.some((stop) => stop.column?.inputs) };
    for (const stop of open) {
      for (const link of stop.column?.inputs ?? []) {
        const key = keyOf(link.node, link.column);
        stop.next.push({ link, next: [], isRepeat: seen.has(key) });
        seen.add(key);
      }
    }
    level = open.flatMap((stop) => stop.next);
  }
  return { start, isCut: false };
}

/** Each column with its node, the nearest first. */
export type Reached = Map<Column, Node>;

/** The start, and all the columns that edges lead to from there. */
export async function reachColumns(
  start: Reached,
  direction: "inputs" | "readers",
  valuesOnly: boolean,
): Promise<Reached> {
  const reached = new Map(start);
  let level = [...start.keys()];
  while (level.length) {
    const links = level
      .flatMap((column) => column[direction] ?? [])
      .filter(({ kind }) => !valuesOnly || kind !== "indirect");
    const pages = await loadPages(known(new Set(links.map((link) => link.node))));
    level = links.flatMap((link) => {
      const [node, column] = [byId.get(link.node), columnOf(pages.get(link.node), link.column)];
      return node && column && !reached.has(column) && reached.set(column, node) ? column : [];
    });
  }
  return reached;
}

async function load(stop: Stop): Promise<void> {
  const node = byId.get(stop.link.node);
  stop.column = columnOf(node && (await loadPage(node)), stop.link.column);
}
