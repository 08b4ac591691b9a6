import { reach } from "../data/collections";
import { type Node, nodes } from "../data/site";

const withFolders = (path: string) => path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));

/** For each method, the values by which it finds a node. */
const METHODS: Record<string, (node: Node) => string[]> = {
  "": (node) => [
    node.label,
    node.id,
    `${node.pack}.${node.label}`,
    node.label.replace(/\.v\w+$/, ""),
    ...withFolders(node.path),
    ...node.path.split("/").slice(1, -1),
  ],
  tag: (node) => node.tags,
  path: (node) => withFolders(node.path),
  source: (node) => (node.kind === "source" ? [node.label, node.label.split(".")[0] ?? ""] : []),
  exposure: (node) => (node.kind === "exposure" ? [node.label] : []),
  metric: (node) => (node.kind === "metric" ? [node.label] : []),
  package: (node) => [node.pack],
  project: (node) => [node.project],
  community: (node) => [node.community],
  schema: (node) => [node.schema],
  resource_type: (node) => [node.kind],
  "config.materialized": (node) => [node.materialized],
};
const TERM = /^(@)?(?:(\d*)(\+))?(?:([\w.]+):)?(.*?)(?:(\+)(\d*))?$/;

export const drawable = (): Node[] => nodes.filter((node) => node.kind !== "macro");
const above = (start: Iterable<Node>, depth?: number) => reach(start, (node) => node.parents, depth);
const below = (start: Iterable<Node>, depth?: number) => reach(start, (node) => node.children, depth);

/** As in dbt: a space unites, a comma intersects, and `--exclude` takes away what follows it. */
export function select(selector: string): Set<Node> {
  const [included = "", ...excluded] = selector.replace(/^\s*(-s|--select)\s/, "").split("--exclude");
  const unwanted = new Set(excluded.flatMap(union));
  return new Set((included.trim() ? union(included) : drawable()).filter((node) => !unwanted.has(node)));
}

function union(terms: string): Node[] {
  return terms
    .split(/\s+/)
    .filter(Boolean)
    .flatMap((term) => {
      const [first = [], ...others] = term.split(",").map(expanded);
      return [...first].filter((node) => others.every((other) => other.has(node)));
    });
}

function expanded(term: string): Set<Node> {
  const [, at, upDepth, up, method = "", value = "", down, downDepth] = TERM.exec(term) ?? [];
  const valuesOf = Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
  if (!valuesOf) throw new Error(`“${method}:” is not known here. Try ${Object.keys(METHODS).slice(1).join(":, ")}:.`);
  const escaped = value.replace(/\/$/, "").replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`^${escaped.replace(/\*+/g, ".*")}$`, "i");
  const found = drawable().filter((node) => valuesOf(node).some((one) => pattern.test(one)));
  if (at) return above(below(found));
  const depth = (given?: string) => (given ? Number(given) : undefined);
  return new Set([
    ...found,
    ...(up ? above(found, depth(upDepth)) : []),
    ...(down ? below(found, depth(downDepth)) : []),
  ]);
}
