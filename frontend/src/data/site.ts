import { loadChunk } from "./chunks";
import { reach } from "./collections";
import type { Code, Column, Index, Inference, Page, Parts, Row } from "./shapes";

export interface Node extends ReturnType<typeof fieldsOf> {
  number: number;
  /** The place of its project among all. */
  lane: number;
  parents: Node[];
  children: Node[];
  /** Why it has each parent that no ref or source call declares. */
  inferred?: Map<Node, Inference>;
}

export const shell = document.getElementById("app") ?? document.body;
/** These are filled before anything is drawn, and never change. */
export let site: Index;
export const nodes: Node[] = [];
export const byId = new Map<string, Node>();

function fieldsOf(row: Row) {
  const [id, kind, label, project, pack, path, , tags, database, schema, community, materialized, summary] = row;
  const [columns, coverage, tests, status, outcome] = [row[13], row[14], row[15], row[16], row[17]];
  return {
    id,
    kind,
    label,
    project,
    pack,
    path,
    tags,
    database,
    schema,
    community,
    materialized,
    summary,
    columns,
    coverage,
    tests,
    status,
    outcome,
  };
}

export async function openSite(): Promise<void> {
  site = await loadChunk<Index>(shell.dataset.index ?? "");
  const lanes = site.projects.map((project) => project.name);
  for (const [number, row] of site.rows.entries()) {
    const fields = fieldsOf(row);
    const node = Object.assign(fields, { number, lane: lanes.indexOf(fields.project), parents: [], children: [] });
    nodes.push(node);
    byId.set(node.id, node);
  }
  for (const node of nodes) {
    node.parents = site.rows[node.number]?.[6].map(nodeAt) ?? [];
    for (const parent of node.parents) parent.children.push(node);
  }
  for (const [parent, child, why] of site.inferred) {
    const node = nodeAt(child);
    node.inferred = (node.inferred ?? new Map()).set(nodeAt(parent), why);
  }
}

export function nodeAt(number: number): Node {
  const node = nodes[number];
  if (!node) throw new Error("The site's index is damaged.");
  return node;
}

export const known = (ids: Iterable<string>): Node[] => [...ids].flatMap((id) => byId.get(id) ?? []);
export const labelOf = (id: string): string => byId.get(id)?.label ?? id;
export const projectOf = (node: Node): string => site.projects[node.lane]?.label ?? node.project;
export const isMesh = (): boolean => site.projects.length > 1;
export const isTable = (node: Node): boolean => ["model", "source", "seed", "snapshot"].includes(node.kind);
export const isSensitive = (tag: string): boolean => site.sensitiveTags.includes(tag.toLowerCase());

/** The tables downstream of some nodes, and those nodes. */
export const tablesBelow = (start: Iterable<Node>): Set<Node> => reach(start, (node) => node.children.filter(isTable));

export function loadPart<Name extends keyof Parts>(name: Name): Promise<Parts[Name]> {
  return loadChunk(site.chunks[name] ?? name);
}

async function loadShare<T>(stem: string, node: Node): Promise<T> {
  const shares = await loadChunk<T[]>(site.chunks[`${stem}-${Math.floor(node.number / site.chunkSize)}`] ?? stem);
  return shares[node.number % site.chunkSize] as T;
}

export const loadPage = (node: Node): Promise<Page> => loadShare("pages", node);
export const loadCode = (node: Node): Promise<Code> => loadShare("code", node);

export async function loadPages(wanted: Iterable<Node>): Promise<Map<string, Page>> {
  const pages = await Promise.all([...wanted].map(loadPage));
  return new Map(pages.map((page) => [page.id, page]));
}

const columnsByName = new WeakMap<Page, Map<string, Column>>();

export function columnOf(page: Page | undefined, name: string): Column | undefined {
  if (!page) return undefined;
  let named = columnsByName.get(page);
  if (!named) {
    const all = [...(page.columns ?? []), ...(page.fields ?? [])].reverse();
    named = new Map(all.map((column) => [column.name.toLowerCase(), column]));
    for (const column of all) named.set(column.name, column);
    columnsByName.set(page, named);
  }
  return named.get(name) ?? named.get(name.toLowerCase());
}

export function sameName(first: string, second: string): boolean {
  return first.toLowerCase() === second.toLowerCase();
}
