import { useEffect, useState } from "preact/hooks";
import { shell } from "./data/site";

export interface Route {
  page: string;
  parts: string[];
  query: URLSearchParams;
  visit: Visit;
}

/** What Back should bring back of one entry in the browser's history. */
interface Visit {
  scroll?: number;
  /** How many rows each list shows. */
  limits: Map<string, number>;
}

const visits = new Map<number, Visit>();

export function currentVisit(): Visit {
  if (!history.state) history.replaceState(Math.random(), "");
  const visit = visits.get(history.state) ?? { limits: new Map() };
  visits.set(history.state, visit);
  return visit;
}

/** An empty or missing value leaves its key out. */
export type Query = Record<string, string | string[] | undefined>;

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function current(): Route {
  const [path = "", ...query] = location.hash.replace(/^#!?\/?/, "").split("?");
  const [page, ...parts] = path.split("/").map(decoded);
  return {
    page: page || shell.dataset.home || "overview",
    parts,
    query: new URLSearchParams(query.join("?")),
    visit: currentVisit(),
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = () => setRoute(current());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function href(path: string[], changes: Query = {}, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    query.delete(key);
    for (const one of [value].flat()) if (one) query.append(key, one);
  }
  return [`#/${path.map(encodeURIComponent).join("/")}`, query.toString()].filter(Boolean).join("?");
}

export const nodeHref = (id: string, column?: string): string => href(["node", id], { column });
export const amended = (route: Route, changes: Query): string =>
  href([route.page, ...route.parts], changes, route.query);

export function go(target: string): void {
  location.hash = target;
}

/** Changes the link without adding to the history, as a filter should while it is typed. */
export function adjust(route: Route, changes: Query): void {
  history.replaceState(history.state, "", amended(route, changes));
  dispatchEvent(new Event("hashchange"));
}
