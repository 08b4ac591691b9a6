import { append, sum } from "../data/collections";
import { type Group, treeOf } from "../data/groups";
import { isMesh, isTable, type Node } from "../data/site";
import { counted, percent } from "../data/words";
import type { Key } from "../diagram/Legend";
import type { Box, Scene, Wire } from "../diagram/scene";
import { edgeKey } from "./nodeScene";

const MOST_FOLDERS = 24;

/** The projects or, if there is only one, its main folders. */
export function mapAreas(): Group[] {
  const tops = treeOf("folder").groups;
  if (isMesh()) return tops;
  const holdsTables = (group: Group) => group.all.some(isTable);
  const opened = tops.flatMap((top) =>
    top.groups.length &&
    (top.name === "packages" ||
      (top.all.some((node) => node.kind === "model") && top.members.length * 2 < top.all.length))
      ? top.groups
      : [top],
  );
  return opened
    .filter(holdsTables)
    .sort((a, b) => b.all.length - a.all.length)
    .slice(0, MOST_FOLDERS);
}

export function mapScene(areas: Group[]): Scene {
  const areaOf = new Map<Node, number>(areas.flatMap((area, at) => area.all.map((node): [Node, number] => [node, at])));
  const edges = new Map<string, Key[]>();
  for (const [node, to] of areaOf) {
    for (const parent of node.parents) {
      const from = areaOf.get(parent);
      const key = edgeKey(parent, node);
      if (from !== undefined && from !== to) append(edges, `${from} ${to} ${key.dash}`, key);
    }
  }
  const wires = [...edges].flatMap(([ends, keys]): Wire[] => {
    const [from = "", to = "", dash] = ends.split(" ");
    const names = `${areas[Number(from)]?.name} → ${areas[Number(to)]?.name}`;
    // Folders often read each other, and the main direction alone keeps the map legible.
    const isMinor = !isMesh() && (edges.get(`${to} ${from} ${dash}`)?.length ?? 0) > keys.length;
    return keys[0] && !isMinor
      ? [{ ...keys[0], from, to, tip: () => `${names}\n${counted(keys.length, "edge")}` }]
      : [];
  });
  return { boxes: areas.map(boxOf), wires };
}

function boxOf(area: Group, at: number): Box {
  const tables = area.all.filter(isTable);
  const described = percent(
    sum(tables, (node) => node.described),
    sum(tables, (node) => node.columns),
  );
  const subtitle = `${counted(tables.length, "table")} · ${described} described`;
  return {
    id: String(at),
    title: area.name,
    subtitle,
    tip: area.path.join("/"),
    icon: "folder",
    lane: area.all[0]?.lane ?? 0,
    rows: [],
  };
}
