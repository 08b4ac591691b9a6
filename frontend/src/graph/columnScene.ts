import { excerpt } from "../data/markdown";
import type { Column, EdgeKind, Page, Point } from "../data/shapes";
import { byId, columnOf, isSensitive, labelOf, type Node } from "../data/site";
import { keyOf } from "../data/trail";
import { EDGES, number } from "../data/words";
import type { Key } from "../diagram/Legend";
import type { Row, Scene, Wire } from "../diagram/scene";
import { boxOf, edgeKey, lanes, nodeLegend, WITHIN, wireOf } from "./nodeScene";

// No column can have these names.
const FILTERS_ROW = "\nfilters";
const REMARK_ROW = "\nremark";
export const MORE_ROW = "\nmore";

const KEYS: Key[] = [
  { tone: "same", dash: "solid", label: "Same", meaning: EDGES.same },
  { tone: "picked", dash: "solid", label: "Picked", meaning: EDGES.picked },
  { tone: "derived", dash: "solid", label: "Derived", meaning: EDGES.derived },
  { tone: "indirect", dash: "faint", label: "Filter, join or condition", meaning: EDGES.indirect },
];

/** Between columns, the colour tells the kind and the dash tells the seam. */
export const columnLegend = (): Key[] => [
  ...KEYS,
  ...nodeLegend()
    .slice(1)
    .map((key): Key => ({ ...key, tone: "same" })),
];

export interface Choice {
  pages: Map<string, Page>;
  /** The columns to show of each node. */
  columns: Map<Node, Column[]>;
  showsFilters: boolean;
  /** Whether to say how many columns are left out. */
  isOverview?: boolean;
  /** Whether to join a node to a parent with which it shares no wire between columns. */
  joins: (parent: Node, node: Node) => boolean;
  remark?: (node: Node) => string | undefined;
  isFocus?: (node: Node, column: Column) => boolean;
}

export function columnScene(choice: Choice): Scene {
  const { pages, columns, isOverview, joins, remark, isFocus } = choice;
  const present = new Set([...columns].flatMap(([node, shown]) => shown.map((column) => keyOf(node.id, column.name))));
  const scene: Scene = { boxes: [], wires: [], lanes: lanes() };
  for (const [node, shown] of columns) {
    const wires = wiresInto(node, choice, present);
    const rows = shown.map((column) => rowOf(column, isFocus?.(node, column)));
    const leftOut = (pages.get(node.id)?.columns?.length ?? 0) - shown.length;
    if (isOverview && leftOut)
      rows.push({ key: MORE_ROW, label: `${number(leftOut)} more…`, tip: () => "Show all columns", isAside: true });
    if (wires.some((wire) => wire.toRow === FILTERS_ROW)) {
      rows.push({
        key: FILTERS_ROW,
        label: "filters and joins",
        tip: () => "What decides which rows there are",
        isAside: true,
      });
    }
    const label = remark?.(node);
    if (label)
      rows.push({ key: REMARK_ROW, label, tip: () => "A model on the way here could not be traced", isAside: true });
    const unwired = node.parents.filter(
      (parent) => columns.has(parent) && joins(parent, node) && !wires.some((wire) => wire.from === parent.id),
    );
    scene.boxes.push(boxOf(node, rows));
    scene.wires.push(...wires, ...unwired.map((parent) => wireOf(parent, node)));
  }
  return scene;
}

function wiresInto(node: Node, { pages, columns, showsFilters }: Choice, present: Set<string>): Wire[] {
  const wires: Wire[] = [];
  function add(source: Point, kind: EdgeKind, toRow: string, expression?: string) {
    const parent = byId.get(source.node);
    const fromRow = columnOf(pages.get(source.node), source.column)?.name;
    if (!parent || !present.has(keyOf(parent.id, fromRow)) || (kind === "indirect" && !showsFilters)) return;
    const seam = edgeKey(parent, node);
    const ends = `${labelOf(parent.id)}.${source.column} → ${node.label}${toRow === FILTERS_ROW ? "" : `.${toRow}`}`;
    const tip = () =>
      [ends, EDGES[kind], seam !== WITHIN && seam.meaning, expression?.slice(0, 200)].filter(Boolean).join("\n");
    wires.push({
      from: parent.id,
      to: node.id,
      fromRow,
      toRow,
      tone: kind,
      dash: kind === "indirect" ? "faint" : seam.dash,
      tip,
    });
  }
  for (const column of columns.get(node) ?? []) {
    for (const link of column.inputs ?? []) add(link, link.kind, column.name, column.expression);
  }
  for (const source of pages.get(node.id)?.filters ?? []) add(source, "indirect", FILTERS_ROW);
  return wires;
}

export function rowOf(column: Column, isFocus = false): Row {
  const tags = Object.keys(column.tags ?? {}).filter(isSensitive);
  return {
    key: column.name,
    label: column.name,
    note: column.type,
    tip: () => [[column.name, ...tags].join(" · "), excerpt(column.text ?? "", 200)].filter(Boolean).join("\n"),
    mark: tags.length ? "sensitive" : undefined,
    isFocus,
  };
}
