import { reach, sum } from "../data/collections";
import { coverageOf, type Group, treeOf } from "../data/groups";
import { isMesh, isTable, type Node } from "../data/site";
import { counted, percent } from "../data/words";
import type { Key } from "../diagram/Legend";
import type { Box, Scene, Wire } from "../diagram/scene";
import { edgeKey, WITHIN } from "./nodeScene";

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

interface Road {
  from: number;
  to: number;
  key: Key;
  /** Each by its parent. */
  edges: Node[];
}

export function mapScene(areas: Group[]): Scene {
  const roads = roadsBetween(areas);
  const wires = (isMesh() ? roads : mainRoads(roads)).map(({ from, to, key, edges }): Wire => {
    const tip = () => `${areas[from]?.name} → ${areas[to]?.name}\n${counted(edges.length, "edge")}`;
    return { from: String(from), to: String(to), tone: key.tone, dash: key.dash, tip };
  });
  return { boxes: areas.map(boxOf), wires, roomyHeight: 260 };
}

function roadsBetween(areas: Group[]): Road[] {
  const areaOf = new Map(areas.flatMap((area, at) => area.all.map((node): [Node, number] => [node, at])));
  const roads = new Map<string, Road>();
  for (const [node, to] of areaOf) {
    for (const parent of node.parents) {
      const from = areaOf.get(parent);
      if (from === undefined || from === to) continue;
      const key = isMesh() ? edgeKey(parent, node) : WITHIN;
      const name = `${from} ${to} ${key.dash}`;
      const road = roads.get(name) ?? { from, to, key, edges: [] };
      road.edges.push(parent);
      roads.set(name, road);
    }
  }
  return [...roads.values()];
}

/** Nearly every folder reads every other. The busiest way into each tells how the data flows. */
function mainRoads(roads: Road[]): Road[] {
  const kept = new Map<number, Road>();
  // Seeds are mostly lookups, which many read without being fed by them.
  const weight = (road: Road) => sum(road.edges, (parent) => (parent.kind === "seed" ? 0.01 : 1));
  const upstream = (area: number) => reach([area], (one) => [kept.get(one)?.from ?? one]);
  for (const road of roads.toSorted((a, b) => weight(b) - weight(a))) {
    if (!kept.has(road.to) && !upstream(road.from).has(road.to)) kept.set(road.to, road);
  }
  return [...kept.values()];
}

function boxOf(area: Group, at: number): Box {
  const tables = area.all.filter(isTable);
  const [columns, inYaml, described] = coverageOf(tables);
  const size = counted(tables.length, "table");
  const subtitle = isMesh() ? `${size} · ${percent(inYaml, columns)} in the YAML` : size;
  return {
    id: String(at),
    title: area.name,
    subtitle,
    tip: () =>
      `${area.path.join("/")}\n${percent(inYaml, columns)} of the columns are described in the YAML, and ${percent(described, columns)} with inheritance`,
    icon: "folder",
    lane: area.all[0]?.lane ?? 0,
    rows: [],
  };
}
