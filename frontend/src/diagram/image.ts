import { number } from "../data/words";
import type { Atlas } from "./atlas";
import { FONTS, widthOf } from "./fonts";
import type { Key } from "./Legend";
import { paint } from "./paint";
import { paintEnd } from "./paintWires";
import { Pen } from "./pen";
import { DASHES } from "./scene";

// Browsers refuse a canvas that is much larger.
const LONGEST_SIDE = 16_000;
const MOST_PIXELS = 60e6;
const MARGIN = 20;
const HEAD = 44;
const LINE = 22;
const TITLE = { size: "600 16px" };

/** Saves the whole diagram, whatever part of it is in view, and says how that went. */
export async function saveImage(atlas: Atlas, name: string, title: string, legend: Key[]): Promise<string> {
  const { width, height } = atlas.layout;
  const k = Math.min(2, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
  const shrunk = k < 1 ? `, at ${number(Math.floor(100 * k))}% of its size` : "";
  // The title and the legend stay readable when the whole image is in view.
  const scale = Math.max(2, (width * k) / 1600);
  const room = Math.max((width * k) / scale, widthOf(title + shrunk, TITLE) + 2 * MARGIN, 480);
  const keys = placed(legend, room);
  const top = HEAD + (keys.length && (keys.at(-1)?.y ?? 0) + LINE);
  const size = { width: room * scale, height: top * scale + height * k };
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = canvas.getContext("2d");
  if (context) {
    const pen = new Pen(context);
    paint(pen, atlas, { x: 0, y: top * scale, k, ratio: 1 });
    context.setTransform(scale, 0, 0, scale, 0, 0);
    pen.write(title + shrunk, MARGIN, HEAD / 2 + 2, { ...TITLE, colour: "text" });
    for (const { key, x, y } of keys) paintKey(pen, key, x, HEAD + y + LINE / 2);
  }
  const image = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!image) return "This browser cannot make so large an image. Select fewer nodes.";
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(image),
    download: `${name}.png`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return shrunk && `The image was saved${shrunk}. Select fewer nodes for a sharper one.`;
}

function placed(legend: Key[], room: number): { key: Key; x: number; y: number }[] {
  let [next, y] = [MARGIN, 0];
  return legend.map((key) => {
    const width = 48 + widthOf(key.label, FONTS.legend);
    if (next + width > room) [next, y] = [MARGIN, y + LINE];
    next += width;
    return { key, x: next - width, y };
  });
}

function paintKey(pen: Pen, { label, tone, dash, end, letters }: Key, x: number, y: number): void {
  pen.write(label, x + 30, y, { ...FONTS.legend, colour: "muted" });
  if (letters) {
    pen.write(letters, x + 24, y, { ...FONTS.legend, colour: "text", align: "right" });
    return;
  }
  pen.context.setLineDash(DASHES[dash]);
  pen.stroke(tone, 1.5, new Path2D(`M${x} ${y}h24`));
  pen.context.setLineDash([]);
  if (end) paintEnd(pen, end, [x, y], 1, tone, 1.5);
}
