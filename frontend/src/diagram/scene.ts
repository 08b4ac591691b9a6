// What a diagram shows, and where the layout has put it.
import type { EdgeKind } from "../data/shapes";
import type { IconName } from "../ui/icons";

/** Each is the name of a colour in the style sheet. */
export type Tone = EdgeKind | "wire" | "cross" | "inferred" | "sensitive";
export type Dash = "solid" | "dashed" | "dotted" | "faint";
export type Cardinality = "one" | "optional" | "many";

export interface Stroke {
  tone: Tone;
  dash: Dash;
}

export interface Row {
  key: string;
  label: string;
  note?: string;
  tip: () => string;
  mark?: Tone;
  /** Whether it stands for something other than one column. */
  isAside?: boolean;
  isFocus?: boolean;
}

export interface Box {
  id: string;
  title: string;
  subtitle: string;
  tip: () => string;
  icon: IconName;
  lane: number;
  rows: Row[];
  /** How many neighbours on each side are not shown. */
  hidden?: Record<Side, number>;
}

export interface Wire extends Stroke {
  from: string;
  to: string;
  fromRow?: string;
  toRow?: string;
  ends?: [Cardinality, Cardinality];
  tip: () => string;
}

export interface Scene {
  boxes: Box[];
  wires: Wire[];
  /** Labels by lane. Without them, all boxes share one band. */
  lanes?: string[];
  focus?: string;
  /** A rank that is higher than this is split. */
  roomyHeight?: number;
}

export type Side = "up" | "down";
export type Spot = [x: number, y: number];
export type Bounds = [left: number, top: number, right: number, bottom: number];

export interface Placed {
  box: Box;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Routed {
  wire: Wire;
  /** From left to right, even if the wire leads to the left. */
  spots: Spot[];
  /** A wire within one rank leaves and arrives on the right. */
  heading: "right" | "left" | "around";
}

export interface Band {
  lane: number;
  label: string;
  y: number;
  height: number;
}

export interface Layout {
  boxes: Placed[];
  wires: Routed[];
  bands: Band[];
  width: number;
  height: number;
}

export const HEAD = 50;
export const ROW = 22;
export const DASHES: Record<Dash, number[]> = { solid: [], dashed: [7, 5], dotted: [0.5, 4.5], faint: [8, 3, 1, 3] };

/** The marks at a wire's end, which lies at the origin with its box to the left. The last three are crow's foot. */
export const ENDS: Record<Cardinality | "arrow", string> = {
  arrow: "M6-3.5 1 0l5 3.5",
  one: "M7-5V5",
  optional: "M7-5V5M17 0a3 3 0 1 0-6 0 3 3 0 1 0 6 0",
  many: "M0-5 11 0 0 5",
};

export const rowMiddle = (placed: Placed, index: number): number => placed.y + HEAD + 3 + (index + 0.5) * ROW;
export const knobAt = (placed: Placed, side: Side): Spot => [
  placed.x + (side === "up" ? -2 : placed.width + 2),
  placed.y + 4,
];
