import { type Atlas, rowsOn, type Target } from "./atlas";
import { paintBox, paintPatches } from "./paintBoxes";
import { paintThreads, paintWires } from "./paintWires";
import { laneTone, type Pen } from "./pen";
import type { Bounds, Placed, Routed } from "./scene";

export interface View {
  x: number;
  y: number;
  k: number;
  /** Device pixels for each of the page's. */
  ratio: number;
  isMoving?: boolean;
  chosen?: Placed;
  hovered?: Target;
}

// Scales below which boxes have no text, and no rows.
const FAR = 0.22;
const MIDDLE = 0.33;
const MOST_CURVES = 700;
const MOST_CURVES_MOVING = 250;

export function paint(pen: Pen, atlas: Atlas, { x, y, k, ratio, isMoving, chosen, hovered }: View): void {
  const { context } = pen;
  const { width, height } = context.canvas;
  context.resetTransform();
  pen.rectangle(0, 0, width, height);
  pen.fill("canvas");
  context.setTransform(k * ratio, 0, 0, k * ratio, x * ratio, y * ratio);
  const within: Bounds = [-x / k, -y / k, (width / ratio - x) / k, (height / ratio - y) / k];
  const boxes = atlas.boxesIn(within);
  const isFar = k < FAR && boxes.length > 150;
  const pointed = hovered ? atlas.connected(hovered) : [];
  const lit = pointed.length || !chosen || chosen.box.rows.length ? pointed : atlas.connected({ placed: chosen });
  const wires = isMoving && isFar ? [] : wiresToShow(atlas, within, boxes);
  const alpha = pointed.length ? 0.25 : 0.9;
  paintBands(pen, atlas, within, k);
  if (wires.length <= (isMoving ? MOST_CURVES_MOVING : MOST_CURVES))
    paintWires(pen, wires, alpha, Math.max(1.25, 0.6 / k));
  else if (!isMoving)
    paintThreads(pen, wires, alpha * Math.max(0.1, Math.min(0.5, 500 / wires.length)), 0.99 / k / ratio);
  if (isFar) {
    paintPatches(pen, boxes);
    paintThreads(pen, lit, 1, 1.5 / k, "text");
  } else {
    paintWires(pen, lit, 1, 1.9);
    const litRows = rowsOn(hovered?.row || hovered?.routed ? pointed : []);
    for (const placed of boxes) paintBox(pen, placed, { isChosen: placed === chosen, litRows, showsRows: k >= MIDDLE });
  }
}

/** In a crowd, the wires that only pass by say nothing. */
function wiresToShow(atlas: Atlas, within: Bounds, boxes: Placed[]): Routed[] {
  const wires = atlas.wiresIn(within);
  if (wires.length <= MOST_CURVES_MOVING) return wires;
  const shown = new Set(boxes.map(({ box }) => box.id));
  return wires.filter(({ wire }) => shown.has(wire.from) || shown.has(wire.to));
}

function paintBands(pen: Pen, { layout }: Atlas, [left]: Bounds, k: number): void {
  for (const { lane, label, y, height } of layout.bands) {
    pen.rectangle(0, y, layout.width, height, 12);
    pen.fill(laneTone(lane), 0.07);
    const size = Math.round(Math.max(12, 10 / k));
    pen.write(label, Math.max(0, left) + 14, y + 6 + size, { size: `600 ${size}px`, colour: laneTone(lane) });
  }
}
