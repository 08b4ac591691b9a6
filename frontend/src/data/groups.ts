import { append, sum } from "./collections";
import type { Coverage } from "./shapes";
import { isMesh, type Node, nodes, projectOf } from "./site";
import { KINDS } from "./words";

export interface Group {
  name: string;
  path: string[];
  groups: Group[];
  /** Its own nodes, and those with the ones of its groups. */
  members: Node[];
  all: Node[];
}

const isForeignMacro = (node: Node) => node.kind === "macro" && node.pack !== node.project;
const inProject = (node: Node) => (isMesh() ? [projectOf(node)] : []);

export function folderOf(node: Node): string[] {
  const pack = node.pack === node.project ? [] : ["packages", node.pack];
  return [...inProject(node), ...pack, ...node.path.split("/").slice(0, -1)];
}

/** For each way to browse, the places where a node is found. */
export const GROUPINGS = {
  project: (node: Node) => [[...inProject(node), KINDS[node.kind], ...(isForeignMacro(node) ? [node.pack] : [])]],
  folder: (node: Node) => [folderOf(node)],
  database: (node: Node) => (node.schema ? [[node.database || "(default)", node.schema]] : []),
  tag: (node: Node) => node.tags.map((tag) => [tag]),
  community: (node: Node) => (node.community ? [[node.community]] : []),
};
export type Grouping = keyof typeof GROUPINGS;

export const isGrouping = (name: string): name is Grouping => Object.hasOwn(GROUPINGS, name);

const compare = new Intl.Collator("en", { numeric: true }).compare;
const KIND_ORDER = Object.values(KINDS);
const trees = new Map<Grouping, Group>();

export const sortedByLabel = (list: Node[]): Node[] => list.toSorted((a, b) => compare(a.label, b.label));

export function treeOf(by: Grouping): Group {
  const places = () => nodes.flatMap((node) => GROUPINGS[by](node).map((place): Placed => [node, place]));
  const tree = trees.get(by) ?? grouped([], places(), by);
  trees.set(by, tree);
  return tree;
}

type Placed = [Node, string[]];

function grouped(path: string[], placed: Placed[], by: Grouping): Group {
  const members: Node[] = [];
  const inner = new Map<string, Placed[]>();
  for (const one of placed) {
    const name = one[1][path.length];
    if (name === undefined) members.push(one[0]);
    else append(inner, name, one);
  }
  const groups = [...inner].map(([name, within]) => grouped([...path, name], within, by));
  const isProjects = isMesh() && !path.length && (by === "project" || by === "folder");
  const rank = (group: Group) => (isProjects ? (group.all[0]?.lane ?? 0) : KIND_ORDER.indexOf(group.name));
  groups.sort((a, b) => rank(a) - rank(b) || compare(a.name, b.name));
  return { name: path.at(-1) ?? "", path, groups, members, all: [...new Set(placed.map(([node]) => node))] };
}

export function groupAt(by: Grouping, path: string[]): Group | undefined {
  return path.reduce<Group | undefined>((group, name) => group?.groups.find((one) => one.name === name), treeOf(by));
}

export const allGroups = (group: Group): Group[] => group.groups.flatMap((inner) => [inner, ...allGroups(inner)]);

export function coverageOf(list: Node[]): Coverage {
  const total = (at: 0 | 1 | 2) => sum(list, (node) => node.coverage[at]);
  return [total(0), total(1), total(2)];
}
