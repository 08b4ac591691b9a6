import { curvesThrough } from "./curves";
import type { Pen } from "./pen";
import { type Cardinality, DASHES, type Routed, type Spot } from "./scene";

export function paintWires(pen: Pen, wires: Routed[], alpha: number, weight: number): void {
  const { context } = pen;
  for (const { wire, spots } of wires) {
    const [start = [0, 0], end = start] = [spots[0], spots.at(-1)];
    context.globalAlpha = alpha * (wire.dash === "faint" ? 0.7 : 1);
    context.beginPath();
    context.moveTo(...start);
    for (const [, leaving, arriving, to] of curvesThrough(spots)) context.bezierCurveTo(...leaving, ...arriving, ...to);
    context.setLineDash(DASHES[wire.dash]);
    pen.stroke(wire.tone, weight * (wire.dash === "dotted" ? 1.6 : wire.dash === "faint" ? 0.75 : 1));
    context.setLineDash([]);
    context.beginPath();
    if (wire.ends) {
      traceCardinality(context, wire.ends[0], start, 1);
      traceCardinality(context, wire.ends[1], end, wire.from === wire.to ? 1 : -1);
    } else {
      context.moveTo(end[0] - 6, end[1] - 3.5);
      context.lineTo(end[0] - 1, end[1]);
      context.lineTo(end[0] - 6, end[1] + 3.5);
    }
    pen.stroke(wire.tone, weight);
  }
  context.globalAlpha = 1;
}

/** From afar: straight, and a pixel wide, which a canvas draws much faster than any other width. */
export function paintThreads(pen: Pen, wires: Routed[], alpha: number, pixel: number, tone?: string): void {
  const { context } = pen;
  context.globalAlpha = alpha;
  for (const { wire, spots } of wires) {
    context.beginPath();
    for (const spot of spots) context.lineTo(...spot);
    pen.stroke(tone ?? wire.tone, pixel);
  }
  context.globalAlpha = 1;
}

/** Crow's foot notation. */
function traceCardinality(context: CanvasRenderingContext2D, end: Cardinality, [x, y]: Spot, outward: number): void {
  if (end === "many") {
    context.moveTo(x, y - 5);
    context.lineTo(x + 11 * outward, y);
    context.lineTo(x, y + 5);
    return;
  }
  context.moveTo(x + 7 * outward, y - 5);
  context.lineTo(x + 7 * outward, y + 5);
  if (end === "optional") {
    context.moveTo(x + 14 * outward + 3, y);
    context.arc(x + 14 * outward, y, 3, 0, 2 * Math.PI);
  }
}
