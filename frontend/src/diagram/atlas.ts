import Flatbush from "flatbush";
import { groupBy, reach } from "../data/collections";
import { keyOf } from "../data/trail";
import { boundsOf, distanceTo } from "./curves";
import {
  type Bounds,
  HEAD,
  knobAt,
  type Layout,
  type Placed,
  ROW,
  type Routed,
  type Row,
  type Side,
  type Spot,
} from "./scene";

/** What lies under the pointer. */
export interface Target {
  placed?: Placed;
  row?: Row;
  side?: Side;
  routed?: Routed;
}

const KNOB_REACH = 15;
const MOST_WIRES_TRIED = 300;

function finder<Item>(items: Item[], bounds: (item: Item) => Bounds): (within: Bounds) => Item[] {
  if (!items.length) return () => [];
  const index = new Flatbush(items.length);
  for (const item of items) index.add(...bounds(item));
  index.finish();
  return (within) => index.search(...within).flatMap((at) => items[at] ?? []);
}

/** Finds the parts of a layout by place and by connection. */
export class Atlas {
  readonly byId: Map<string, Placed>;
  readonly boxesIn: (within: Bounds) => Placed[];
  readonly wiresIn: (within: Bounds) => Routed[];
  private readonly leaving: Map<string, Routed[]>;
  private readonly arriving: Map<string, Routed[]>;

  constructor(readonly layout: Layout) {
    this.byId = new Map(layout.boxes.map((placed) => [placed.box.id, placed]));
    this.boxesIn = finder(layout.boxes, ({ x, y, width, height }) => [x - 24, y - 12, x + width + 24, y + height]);
    this.wiresIn = finder(layout.wires, ({ spots }) => boundsOf(spots));
    this.leaving = groupBy(layout.wires, ({ wire }) => wire.from);
    this.arriving = groupBy(layout.wires, ({ wire }) => wire.to);
  }

  at([x, y]: Spot): Target {
    for (const placed of this.boxesIn([x, y, x, y])) {
      for (const side of ["up", "down"] as const) {
        const [knobX, knobY] = knobAt(placed, side);
        if (placed.box.hidden?.[side] && Math.hypot(x - knobX, y - knobY) < KNOB_REACH) return { placed, side };
      }
      if (x >= placed.x && x <= placed.x + placed.width && y >= placed.y) {
        return { placed, row: placed.box.rows[Math.floor((y - placed.y - HEAD - 3) / ROW)] };
      }
    }
    const near = this.wiresIn([x, y, x, y]).slice(0, MOST_WIRES_TRIED);
    return { routed: near.find(({ spots }) => distanceTo(spots, [x, y]) < 4) };
  }

  wiresOf(id: string, side: Side): Routed[] {
    return (side === "up" ? this.arriving : this.leaving).get(id) ?? [];
  }

  /** A box's own wires, or all that lead to and from a row. */
  connected({ placed, row, routed }: Target): Routed[] {
    if (!placed) return routed ? [routed] : [];
    return (["up", "down"] as const).flatMap((side) => {
      const ofRow = (id: string, key?: string) =>
        this.wiresOf(id, side).filter(({ wire }) => (side === "up" ? wire.toRow : wire.fromRow) === key);
      const onward = ({ wire }: Routed) =>
        side === "up" ? ofRow(wire.from, wire.fromRow) : ofRow(wire.to, wire.toRow);
      return row ? [...reach(ofRow(placed.box.id, row.key), onward)] : this.wiresOf(placed.box.id, side);
    });
  }

  /** The box that an arrow key leads to. Sideways, one that is wired to this comes first. */
  neighbour(from: Placed, [dx, dy]: Spot): Placed | undefined {
    const isAhead = (other: Placed) =>
      dx ? (other.x - from.x) * dx > 0 : other.x === from.x && (other.y - from.y) * dy > 0;
    const wires = dx ? this.wiresOf(from.box.id, dx < 0 ? "up" : "down") : [];
    const wired = wires.flatMap(({ wire }) => this.byId.get(dx < 0 ? wire.from : wire.to) ?? []).filter(isAhead);
    const distance = (other: Placed) => Math.hypot(other.x - from.x, other.y - from.y);
    return (wired.length ? wired : this.layout.boxes.filter(isAhead)).sort((a, b) => distance(a) - distance(b))[0];
  }
}

export function rowsOn(wires: Routed[]): Set<string> {
  return new Set(wires.flatMap(({ wire }) => [keyOf(wire.from, wire.fromRow), keyOf(wire.to, wire.toRow)]));
}
