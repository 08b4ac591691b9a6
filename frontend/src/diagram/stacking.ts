import { greatest, groupBy, sum } from "../data/collections";

export interface Stacked {
  band: number;
  rank: number;
  y: number;
  height: number;
  /** How far below its top its edges meet it. */
  anchor: number;
  before: Stacked[];
  after: Stacked[];
}

const GAP = 16;
const SWEEPS = 4;

const mean = (items: Stacked[], value: (item: Stacked) => number) => sum(items, value) / items.length;

/** Orders each rank of each band so that few edges cross, and sets `y` within the band so that edges run level. */
export function stack(items: Stacked[]): void {
  const cells = [...groupBy(items, (item) => item.rank * 1e4 + item.band)]
    .sort(([a], [b]) => a - b)
    .map(([, cell]) => cell);
  // While ordering, `y` is a place from 0 to 1 within the band.
  const spread = (cell: Stacked[]) => {
    for (const [at, item] of cell.entries()) item.y = (at + 0.5) / cell.length;
  };
  cells.forEach(spread);
  sweep(cells, (cell, side) => {
    const place = (item: Stacked) => item.band + item.y;
    const pulls = new Map(cell.map((item) => [item, item[side].length ? mean(item[side], place) : place(item)]));
    spread(cell.sort((a, b) => (pulls.get(a) ?? 0) - (pulls.get(b) ?? 0)));
  });
  for (const cell of cells) settle(cell, () => 0);
  sweep(cells, (cell, side) =>
    settle(cell, (item) => {
      const inBand = (others: Stacked[]) => others.filter((other) => other.band === item.band);
      const near = inBand(item[side]).length ? inBand(item[side]) : inBand([...item.before, ...item.after]);
      return near.length ? mean(near, (other) => other.y + other.anchor) - item.anchor : item.y;
    }),
  );
  for (const band of groupBy(items, (item) => item.band).values()) {
    const lift = greatest(band, (item) => -item.y, -Infinity);
    for (const item of band) item.y = Math.round(item.y + lift);
  }
}

function sweep(cells: Stacked[][], visit: (cell: Stacked[], side: "before" | "after") => void): void {
  for (let round = 0; round < SWEEPS; round++) {
    for (const cell of round % 2 ? cells : cells.toReversed()) visit(cell, round % 2 ? "before" : "after");
  }
}

/** Puts each item as near to its wish as order allows: neighbours that would overlap move as one block. */
function settle(cell: Stacked[], wish: (item: Stacked) => number): void {
  const blocks: { total: number; count: number }[] = [];
  let offset = 0;
  for (const item of cell) {
    const block = { total: wish(item) - offset, count: 1 };
    for (let last = blocks.at(-1); last && last.total / last.count > block.total / block.count; last = blocks.at(-1)) {
      block.total += last.total;
      block.count += last.count;
      blocks.pop();
    }
    blocks.push(block);
    item.y = offset;
    offset += item.height + GAP;
  }
  let start = 0;
  for (const { total, count } of blocks) {
    for (const item of cell.slice(start, start + count)) item.y += total / count;
    start += count;
  }
}
