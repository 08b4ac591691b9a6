import { greatest, groupBy, sum } from "../data/collections";

export interface Ranked {
  rank: number;
  height: number;
  parents: this[];
  children: this[];
}

/** Puts each item to the right of its parents. Where there is a cycle, some edge has to lead back. */
export function assignRanks<Item extends Ranked>(items: Item[], roomyHeight: number): void {
  const order = parentsFirst(items);
  for (const item of order) item.rank = -1;
  for (const item of order) item.rank = greatest(item.parents, (parent) => parent.rank + 1);
  // An item with more edges to the right than to the left stands as near to its children as it can.
  for (const item of order.reverse()) {
    if (item.children.length > item.parents.length) {
      item.rank = Math.max(item.rank, -greatest(item.children, (child) => -child.rank, -Infinity) - 1);
    }
  }
  wrap(items, roomyHeight);
}

function parentsFirst<Item extends Ranked>(items: Item[]): Item[] {
  const waiting = new Map(items.map((item) => [item, item.parents.length]));
  const order: Item[] = [];
  const admit = (item: Item) => waiting.delete(item) && order.push(item);
  items.filter((item) => !item.parents.length).forEach(admit);
  for (let at = 0; at < items.length; at++) {
    if (at === order.length) admit([...waiting].reduce((best, one) => (one[1] < best[1] ? one : best))[0]);
    for (const child of order[at]?.children ?? []) {
      const count = waiting.get(child);
      if (count === 1) admit(child);
      else if (count) waiting.set(child, count - 1);
    }
  }
  return order;
}

/** Splits the ranks that are higher than `roomyHeight`, so that a large graph comes near to the shape of a screen. */
function wrap(items: Ranked[], roomyHeight: number): void {
  const most = Math.max(roomyHeight, 12 * Math.sqrt(sum(items, (item) => item.height)));
  let next = 0;
  for (const [, members] of [...groupBy(items, (item) => item.rank)].sort(([a], [b]) => a - b)) {
    const parts = Math.min(members.length, Math.ceil(sum(members, (item) => item.height) / most));
    for (const [at, item] of members.entries()) item.rank = next + (at % parts);
    next += parts;
  }
}
