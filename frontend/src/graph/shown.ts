import { reach } from "../data/collections";
import { groupAt, isGrouping } from "../data/groups";
import { byId, known, type Node } from "../data/site";
import { drawable, select } from "./selector";

const OPENING_SIZE = 14;
const MOST_ON_A_SIDE = 10;

/** The node that the graph opens around: the one that the link names, or else a well-connected one. */
export function centreOf(query: URLSearchParams): Node | undefined {
  const id = query.get("node");
  if (id && !byId.has(id))
    throw new Error(`This site has no ${id}. It may have been renamed, or belong to another version.`);
  if (id) return byId.get(id);
  if (["select", "group", "all"].some((key) => query.has(key))) return undefined;
  const balance = ({ parents, children, kind }: Node) =>
    Math.max(parents.length, children.length) > 6
      ? 0
      : (1 + parents.length) * (1 + children.length) + (kind === "model" ? 1 : 0);
  return drawable().reduce<Node | undefined>(
    (best, node) => (best && balance(best) >= balance(node) ? best : node),
    undefined,
  );
}

export async function shownNodes(query: URLSearchParams, centre?: Node): Promise<Set<Node>> {
  const [by = "", ...path] = query.getAll("group");
  const group = isGrouping(by) ? (groupAt(by, path)?.all ?? []) : undefined;
  const start = centre ? around(centre) : (group ?? (await select(query.get("select") ?? "", query.has("inferred"))));
  const grown = [
    ...known(query.getAll("up")).flatMap((node) => node.parents),
    ...known(query.getAll("down")).flatMap((node) => node.children),
  ];
  const hidden = new Set(query.getAll("hide"));
  return new Set([...start, ...grown].filter((node) => node.kind !== "macro" && !hidden.has(node.id)));
}

/** Two steps each way if that stays small, and otherwise one. */
function around(centre: Node): Node[] {
  const wide = [...reach([centre], (node) => node.parents, 2), ...reach([centre], (node) => node.children, 2)];
  if (wide.length <= OPENING_SIZE) return wide;
  return [centre, ...centre.parents.slice(0, MOST_ON_A_SIDE), ...centre.children.slice(0, MOST_ON_A_SIDE)];
}
