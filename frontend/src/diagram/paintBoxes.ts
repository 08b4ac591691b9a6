import { greatest, groupBy } from "../data/collections";
import { keyOf } from "../data/trail";
import { ICONS } from "../ui/icons";
import { FONTS, widthOf } from "./fonts";
import { laneTone, type Pen } from "./pen";
import { type Box, HEAD, knobAt, type Placed, ROW, type Row, rowMiddle } from "./scene";

const AROUND_TITLE = 49;
const AROUND_ROW = 42;
const WIDEST_NOTE = 170;
const WIDEST_BOX = 760;

const fontOf = (row: Row) => (row.isAside ? FONTS.aside : FONTS.column);

/** How wide a box must be for its texts. */
export function boxWidth({ title, subtitle, rows }: Box): number {
  const head = AROUND_TITLE + Math.max(widthOf(title, FONTS.title), widthOf(subtitle, FONTS.subtitle));
  const rowWidth = (row: Row) =>
    AROUND_ROW + widthOf(row.label, fontOf(row)) + Math.min(widthOf(row.note ?? "", FONTS.note), WIDEST_NOTE);
  return Math.min(WIDEST_BOX, greatest(rows, rowWidth, Math.max(110, head)));
}

/** From afar, a box is only a patch of its project's colour. */
export function paintPatches(pen: Pen, boxes: Placed[]): void {
  pen.context.globalAlpha = 0.7;
  for (const [lane, members] of groupBy(boxes, ({ box }) => box.lane)) {
    pen.context.fillStyle = pen.value(laneTone(lane));
    for (const { x, y, width, height } of members) pen.context.fillRect(x, y, width, height);
  }
  pen.context.globalAlpha = 1;
}

export interface Emphasis {
  isChosen: boolean;
  litRows: Set<string>;
  showsRows: boolean;
}

export function paintBox(pen: Pen, placed: Placed, { isChosen, litRows, showsRows }: Emphasis): void {
  const { box, x, y, width, height } = placed;
  pen.rectangle(x, y, width, height, 8);
  pen.fill("surface");
  pen.stroke(isChosen ? "accent" : "line-strong", isChosen ? 2 : 1);
  pen.context.translate(x + 12, y + 17);
  pen.stroke(laneTone(box.lane), 1.4, new Path2D(ICONS[box.icon]));
  pen.context.translate(-x - 12, -y - 17);
  pen.write(box.title, x + 37, y + 18, { ...FONTS.title, colour: "text", room: width - AROUND_TITLE });
  pen.write(box.subtitle, x + 37, y + 35, { ...FONTS.subtitle, colour: "muted", room: width - AROUND_TITLE });
  if (box.rows.length && showsRows) {
    pen.rectangle(x + 1, y + HEAD - 1, width - 2, 1);
    pen.fill("line");
    for (const [at, row] of box.rows.entries()) {
      paintRow(pen, placed, row, rowMiddle(placed, at), row.isFocus || litRows.has(keyOf(box.id, row.key)));
    }
  }
  for (const side of ["up", "down"] as const) {
    if (box.hidden?.[side]) paintKnob(pen, `+${box.hidden[side]}`, ...knobAt(placed, side));
  }
}

function paintRow(pen: Pen, { x, width }: Placed, row: Row, y: number, isLit: boolean): void {
  if (isLit) {
    pen.rectangle(x + 3, y - ROW / 2, width - 6, ROW, 4);
    pen.fill("accent", 0.13);
  }
  if (row.mark) {
    pen.rectangle(x + 11, y - 3, 6, 6, 3);
    pen.fill(row.mark);
  }
  const taken = pen.write(row.note ?? "", x + width - 10, y, {
    ...FONTS.note,
    colour: "muted",
    room: WIDEST_NOTE,
    align: "right",
  });
  const room = Math.round(width - AROUND_ROW - taken);
  pen.write(row.label, x + 23, y, { ...fontOf(row), colour: row.isAside ? "muted" : "text", room });
}

function paintKnob(pen: Pen, label: string, x: number, y: number): void {
  const width = 10 + 6.5 * label.length;
  pen.rectangle(x - width / 2, y - 9, width, 18, 9);
  pen.fill("surface");
  pen.stroke("accent");
  pen.write(label, x, y + 0.5, { size: "600 10.5px", colour: "accent", align: "center" });
}
