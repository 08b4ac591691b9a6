import { groupBy } from "../data/collections";
import { keyOf } from "../data/trail";
import { ICONS } from "../ui/icons";
import { laneTone, type Pen } from "./pen";
import { HEAD, knobAt, type Placed, ROW, type Row, rowMiddle } from "./scene";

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
  pen.write(box.title, x + 37, y + 18, { size: "600 13px", colour: "text", room: width - 47 });
  pen.write(box.subtitle, x + 37, y + 35, { size: "11px", colour: "muted", room: width - 47 });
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
    size: "10px",
    colour: "muted",
    room: 88,
    align: "right",
  });
  const room = Math.round(width - 38 - taken);
  if (row.isAside) pen.write(row.label, x + 23, y, { size: "italic 11px", colour: "muted", room });
  else pen.write(row.label, x + 23, y, { size: "11.5px", colour: "text", room, face: "mono" });
}

function paintKnob(pen: Pen, label: string, x: number, y: number): void {
  const width = 10 + 6.5 * label.length;
  pen.rectangle(x - width / 2, y - 9, width, 18, 9);
  pen.fill("surface");
  pen.stroke("accent");
  pen.write(label, x, y + 0.5, { size: "600 10.5px", colour: "accent", align: "center" });
}
