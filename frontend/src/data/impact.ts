// Python says what reads each column. This follows those edges as `osmo impact` does, and tests compare the two.
import { append } from "./collections";
import type { Column } from "./shapes";
import { isTable, known, loadPages, type Node, tablesBelow } from "./site";
import { type Reached, reachColumns } from "./trail";

export interface Impact {
  /** The columns that the value flows into, and those with the ones that it only steers. Both have the subject. */
  flowing: Reached;
  touched: Reached;
  /** Each model that filters, joins, groups or sorts, with the columns that it does so on. */
  filters: Map<Node, string[]>;
  belowFilters: Node[];
  untraced: Node[];
  tests: number[];
  consumers: string[];
}

export async function impactOf(node: Node, column: Column): Promise<Impact> {
  const flowing = await reachColumns(new Map([[column, node]]), "readers", true);
  const touched = await reachColumns(flowing, "readers", false);
  const [columns, holders] = [[...touched.keys()], new Set(touched.values())];
  const filters = new Map<Node, string[]>();
  for (const [{ name, steers = [] }, holder] of touched) {
    for (const reader of known(steers)) append(filters, reader, `${holder.label}.${name}`);
  }
  const allRows = tablesBelow(filters.keys());
  const doubtful = new Set(known(columns.flatMap((one) => one.untraced ?? [])));
  const untraced = [...tablesBelow(doubtful)].filter((one) => doubtful.has(one) || !holders.has(one));
  const read = await loadPages([...allRows, ...untraced].filter((one) => !one.children.every(isTable)));
  return {
    flowing,
    touched,
    filters,
    belowFilters: [...allRows].filter((one) => !filters.has(one)),
    untraced,
    tests: [...new Set(columns.flatMap((one) => one.tests ?? []))],
    consumers: [...new Set([...columns, ...read.values()].flatMap((one) => one.consumers ?? []))],
  };
}

export function byNode(columns: Iterable<[Column, Node]>): Map<Node, Column[]> {
  const grouped = new Map<Node, Column[]>();
  for (const [column, node] of columns) append(grouped, node, column);
  return grouped;
}
