import { curvesThrough } from "./curves";
import type { Pen } from "./pen";
import { DASHES, ENDS, type Routed, type Spot } from "./scene";

export function paintWires(pen: Pen, wires: Routed[], alpha: number, weight: number): void {
  const { context } = pen;
  for (const { wire, spots, heading } of wires) {
    const [start = [0, 0], end = start] = [spots[0], spots.at(-1)];
    context.globalAlpha = alpha * (wire.dash === "faint" ? 0.7 : 1);
    context.beginPath();
    context.moveTo(...start);
    for (const [, leaving, arriving, to] of curvesThrough(spots)) context.bezierCurveTo(...leaving, ...arriving, ...to);
    context.setLineDash(DASHES[wire.dash]);
    pen.stroke(wire.tone, weight * (wire.dash === "dotted" ? 1.6 : wire.dash === "faint" ? 0.75 : 1));
    context.setLineDash([]);
    const marks = [wire.ends?.[0], wire.ends?.[1] ?? "arrow"] as const;
    const [atStart, atEnd] = heading === "left" ? marks.toReversed() : marks;
    if (atStart) paintEnd(pen, atStart, start, 1, wire.tone, weight);
    if (atEnd) paintEnd(pen, atEnd, end, heading === "around" ? 1 : -1, wire.tone, weight);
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

const PATHS = new Map(Object.entries(ENDS).map(([name, path]) => [name, new Path2D(path)]));

export function paintEnd(
  pen: Pen,
  end: keyof typeof ENDS,
  [x, y]: Spot,
  outward: number,
  tone: string,
  weight: number,
): void {
  pen.context.save();
  pen.context.transform(outward, 0, 0, 1, x, y);
  pen.stroke(tone, weight, PATHS.get(end));
  pen.context.restore();
}
