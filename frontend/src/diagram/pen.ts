import { laneColour } from "../ui/marks";
import type { Font } from "./fonts";

/** A canvas, with the page's colours and fonts as they are now. */
export class Pen {
  private readonly style = getComputedStyle(document.documentElement);
  private readonly values = new Map<string, string>();
  private readonly fitted = new Map<string, [text: string, width: number]>();

  constructor(readonly context: CanvasRenderingContext2D) {}

  value(name: string): string {
    const value = this.values.get(name) ?? this.style.getPropertyValue(`--${name}`);
    this.values.set(name, value);
    return value;
  }

  fill(colour: string, alpha = 1): void {
    Object.assign(this.context, { fillStyle: this.value(colour), globalAlpha: alpha });
    this.context.fill();
    this.context.globalAlpha = 1;
  }

  stroke(colour: string, lineWidth = 1, path?: Path2D): void {
    Object.assign(this.context, { strokeStyle: this.value(colour), lineWidth, lineCap: "round", lineJoin: "round" });
    if (path) this.context.stroke(path);
    else this.context.stroke();
  }

  rectangle(x: number, y: number, width: number, height: number, radius = 0): void {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
  }

  /** Returns the width of what was written. */
  write(
    text: string,
    x: number,
    y: number,
    { size, colour, room = Infinity, align = "left", face }: Lettering,
  ): number {
    const font = `${size} ${this.value(face ?? "sans")}`;
    Object.assign(this.context, { font, fillStyle: this.value(colour), textAlign: align, textBaseline: "middle" });
    const key = `${size} ${face} ${room} ${text}`;
    const fitted = this.fitted.get(key) ?? this.shortened(text, room);
    this.fitted.set(key, fitted);
    this.context.fillText(fitted[0], x, y);
    return fitted[1];
  }

  /** Only a name beyond the widest box is cut. That is in the middle, since long names tend to differ at both ends. */
  private shortened(text: string, room: number): [string, number] {
    let [shown, width] = [text, this.context.measureText(text).width];
    for (let kept = Math.floor((text.length * room) / width); width > room && kept > 1; kept--) {
      shown = `${text.slice(0, kept >> 1)}…${text.slice(-(kept >> 1))}`;
      width = this.context.measureText(shown).width;
    }
    return [shown, width];
  }
}

interface Lettering extends Font {
  colour: string;
  room?: number;
  align?: CanvasTextAlign;
}

export const laneTone = (lane: number): string => laneColour(lane).slice(2);
