import { greatest, groupBy, sum } from "../data/collections";
import { boxWidth } from "./paintBoxes";
import { assignRanks } from "./ranks";
import {
  type Band,
  type Box,
  HEAD,
  type Layout,
  type Placed,
  ROW,
  type Routed,
  rowMiddle,
  type Scene,
  type Spot,
  type Wire,
} from "./scene";
import { type Stacked, stack } from "./stacking";

/** A box, or the room that a bundle of wires takes where it passes through a rank. */
interface Slot extends Stacked {
  x: number;
  width: number;
}

interface Item extends Slot, Placed {
  parents: Item[];
  children: Item[];
}

/** All the wires from one box to another. */
interface Bundle {
  from: Item;
  to: Item;
  wires: Wire[];
  passes: Slot[];
}

const MARGIN = 24;
const BAND_HEAD = 36;
const MOST_PASSES = 3000;

export function layOut(scene: Scene): Layout {
  const items = scene.boxes.map((box) => itemOf(box, scene.lanes ? box.lane : 0));
  const bundles = bundlesOf(scene.wires, items);
  assignRanks(items, scene.roomyHeight ?? 1800);
  const hasPasses = sum(bundles, ({ from, to }) => Math.max(0, Math.abs(to.rank - from.rank) - 1)) <= MOST_PASSES;
  for (const bundle of bundles) thread(bundle, hasPasses);
  const slots = [...items, ...bundles.flatMap((bundle) => bundle.passes)];
  stack(slots);
  const isBusy = scene.wires.length > 60 || scene.wires.some((wire) => wire.ends);
  const gap = isBusy ? 104 : scene.wires.length > 16 ? 80 : 48;
  const width = placeRanks(slots, gap);
  const bands = placeBands(slots, scene.lanes);
  const height = greatest(bands, (band) => band.y + band.height);
  return { boxes: items, wires: bundles.flatMap(routed), bands: scene.lanes ? bands : [], width, height };
}

function itemOf(box: Box, band: number): Item {
  const width = boxWidth(box);
  const height = HEAD + (box.rows.length && box.rows.length * ROW + 6);
  return {
    box,
    band,
    width,
    height,
    x: 0,
    y: 0,
    rank: 0,
    anchor: HEAD / 2,
    parents: [],
    children: [],
    before: [],
    after: [],
  };
}

function bundlesOf(wires: Wire[], items: Item[]): Bundle[] {
  const byId = new Map(items.map((item) => [item.box.id, item]));
  const bundles: Bundle[] = [];
  for (const [id, outgoing] of groupBy(wires, (wire) => wire.from)) {
    for (const [target, shared] of groupBy(outgoing, (wire) => wire.to)) {
      const [from, to] = [byId.get(id), byId.get(target)];
      if (!from || !to) continue;
      bundles.push({ from, to, wires: shared, passes: [] });
      if (from === to) continue;
      from.children.push(to);
      to.parents.push(from);
    }
  }
  return bundles;
}

/** On a cycle, some wire leads to the left. */
const leftFirst = ({ from, to }: Bundle): [Item, Item] => (from.rank > to.rank ? [to, from] : [from, to]);

/** Keeps room in each rank that a bundle skips, so that it runs behind no box. */
function thread(bundle: Bundle, hasPasses: boolean): void {
  const [{ wires, passes }, [left, right]] = [bundle, leftFirst(bundle)];
  const height = Math.min(wires.length - 1, 16) * 4;
  for (let rank = left.rank + 1; hasPasses && rank < right.rank; rank++) {
    passes.push({ band: left.band, rank, x: 0, y: 0, width: 0, height, anchor: height / 2, before: [], after: [] });
  }
  let last: Slot = left;
  for (const slot of left.rank < right.rank ? [...passes, right] : []) {
    last.after.push(slot);
    slot.before.push(last);
    last = slot;
  }
}

function placeRanks(slots: Slot[], gap: number): number {
  let x = MARGIN;
  for (const [, rank] of [...groupBy(slots, (slot) => slot.rank)].sort(([a], [b]) => a - b)) {
    const width = greatest(rank, (slot) => slot.width);
    for (const slot of rank) Object.assign(slot, { x, width });
    x += width + gap;
  }
  return x - gap + MARGIN;
}

function placeBands(slots: Slot[], labels?: string[]): Band[] {
  const head = labels ? BAND_HEAD : MARGIN;
  const bands: Band[] = [];
  let y = 0;
  for (const [lane, members] of [...groupBy(slots, (slot) => slot.band)].sort(([a], [b]) => a - b)) {
    const height = head + greatest(members, (slot) => slot.y + slot.height) + MARGIN;
    for (const slot of members) slot.y += y + head;
    bands.push({ lane, label: labels?.[lane] ?? "", y, height });
    y += height + 10;
  }
  return bands;
}

function routed(bundle: Bundle): Routed[] {
  const [{ from, to, wires, passes }, [left, right]] = [bundle, leftFirst(bundle)];
  const heading = from.rank === to.rank ? "around" : left === from ? "right" : "left";
  const ends = wires.map((wire) => {
    const [leaves, arrives] = [levelOf(from, wire.fromRow), levelOf(to, wire.toRow)];
    return heading === "left" ? { wire, start: arrives, end: leaves } : { wire, start: leaves, end: arrives };
  });
  ends.sort((a, b) => a.start - b.start || a.end - b.end);
  return ends.map(({ wire, start, end }, at) => {
    const through = passes.flatMap((pass): Spot[] => {
      const y = pass.y + (pass.height * at) / Math.max(1, wires.length - 1);
      return [
        [pass.x, y],
        [pass.x + pass.width, y],
      ];
    });
    const last: Spot = [heading === "around" ? right.x + right.width : right.x, end];
    return { wire, heading, spots: [[left.x + left.width, start], ...through, last] };
  });
}

function levelOf(item: Item, key?: string): number {
  const index = key === undefined ? -1 : item.box.rows.findIndex((row) => row.key === key);
  return index < 0 ? item.y + HEAD / 2 : rowMiddle(item, index);
}
