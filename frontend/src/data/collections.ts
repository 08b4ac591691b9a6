export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

export function greatest<Item>(items: Item[], amount: (item: Item) => number, least = 0): number {
  return items.reduce((most, item) => Math.max(most, amount(item)), least);
}

/** The start, and all that lies within `depth` steps of it. */
export function reach<Item>(start: Iterable<Item>, next: (item: Item) => Item[], depth = Infinity): Set<Item> {
  const seen = new Set(start);
  let level = [...seen];
  for (let step = 0; step < depth && level.length; step++) {
    level = level.flatMap(next).filter((item) => !seen.has(item) && seen.add(item));
  }
  return seen;
}
