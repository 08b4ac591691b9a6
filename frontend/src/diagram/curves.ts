import type { Bounds, Spot } from "./scene";

export type Curve = [start: Spot, leaving: Spot, arriving: Spot, end: Spot];

const LOOP = 56;
const SAMPLES = 24;

/** A wire leaves and reaches each of its spots level. One that ends above or below its start loops to the right. */
export function curvesThrough(spots: Spot[]): Curve[] {
  return spots.slice(1).map((end, at) => {
    const start = spots[at] ?? end;
    const run = end[0] - start[0];
    const reach = run > 0 ? run / 2 : LOOP;
    return [start, [start[0] + reach, start[1]], [end[0] + (run ? -reach : reach), end[1]], end];
  });
}

export function boundsOf(spots: Spot[]): Bounds {
  const [xs, ys] = [spots.map(([x]) => x), spots.map(([, y]) => y)];
  return [Math.min(...xs) - LOOP, Math.min(...ys) - 4, Math.max(...xs) + LOOP, Math.max(...ys) + 4];
}

export function distanceTo(spots: Spot[], spot: Spot): number {
  let least = Infinity;
  for (const curve of curvesThrough(spots)) {
    for (let step = 0; step < SAMPLES; step++) {
      least = Math.min(least, distanceToLine(spot, along(curve, step / SAMPLES), along(curve, (step + 1) / SAMPLES)));
    }
  }
  return least;
}

function along([a, b, c, d]: Curve, t: number): Spot {
  const s = 1 - t;
  const on = (axis: 0 | 1) => s ** 3 * a[axis] + 3 * s * s * t * b[axis] + 3 * s * t * t * c[axis] + t ** 3 * d[axis];
  return [on(0), on(1)];
}

function distanceToLine([x, y]: Spot, [x1, y1]: Spot, [x2, y2]: Spot): number {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const t = Math.max(0, Math.min(1, ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x - x1 - t * dx, y - y1 - t * dy);
}
