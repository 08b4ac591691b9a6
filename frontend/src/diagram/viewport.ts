import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Atlas, Target } from "./atlas";
import { paint } from "./paint";
import { Pen } from "./pen";
import { HEAD, type Placed } from "./scene";

const READABLE = 0.62;
const OPENING = 0.8;
const NARROW = 640;
const PADDING = { x: 16, top: 12, bottom: 52 };

/** Pans, zooms and repaints one canvas. */
export class Viewport {
  atlas?: Atlas;
  private chosen?: string;
  private hovered?: Target;
  private transform = zoomIdentity;
  private isMoving = false;
  private isUntouched = true;
  private frame = 0;
  private pen?: Pen;
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>().scaleExtent([0.005, 2.5]).clickDistance(4);
  private readonly observer = new ResizeObserver(() => this.resize());

  /** An inline canvas leaves the wheel to the page around it, and one finger unless that moves sideways. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    isInline: boolean,
  ) {
    const scrollsPage = (event: Event) =>
      event instanceof WheelEvent ? !event.ctrlKey : "touches" in event && (event as TouchEvent).touches.length < 2;
    this.zoomer.filter((event: MouseEvent) => !event.button && !(isInline && scrollsPage(event)));
    this.zoomer.on("zoom end", ({ type, transform, sourceEvent }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      this.transform = transform;
      this.isMoving = type === "zoom" && Boolean(sourceEvent);
      this.isUntouched &&= !this.isMoving;
      this.repaint();
    });
    select(canvas).call(this.zoomer).on("dblclick.zoom", null);
    let fingerX = 0;
    const onFinger = ({ type, pointerType, isPrimary, clientX }: PointerEvent) => {
      if (!isInline || pointerType !== "touch" || !isPrimary) return;
      if (type === "pointermove" && !this.isMoving) this.panBy(clientX - fingerX, 0);
      fingerX = clientX;
    };
    canvas.addEventListener("pointerdown", onFinger);
    canvas.addEventListener("pointermove", onFinger);
    this.observer.observe(canvas);
    addEventListener("themechange", this.restyle);
    this.restyle();
  }

  close(): void {
    this.observer.disconnect();
    removeEventListener("themechange", this.restyle);
    cancelAnimationFrame(this.frame);
  }

  /** Shows all of it if that can be read. Otherwise the chosen box stays where it was, or comes to the middle. */
  show(atlas: Atlas, chosen?: string): void {
    const [before, after] = [this.atlas?.byId.get(chosen ?? ""), atlas.byId.get(chosen ?? "")];
    const { x, y, k } = this.transform;
    Object.assign(this, { atlas, chosen, hovered: undefined, isUntouched: true });
    if (this.fittingScale() >= READABLE) this.fit();
    else if (before && after && k >= READABLE) this.move(x + (before.x - after.x) * k, y + (before.y - after.y) * k, k);
    else if (after) this.centre(after, OPENING);
    else if (this.canvas.clientWidth < NARROW) this.begin();
    else this.fit();
  }

  /** On a phone, even the shape of the whole says little, so it opens at its left edge and at reading size. */
  private begin(): void {
    const [first] = this.atlas?.layout.boxes.toSorted((a, b) => a.x - b.x || a.y - b.y) ?? [];
    if (first) this.move(PADDING.x - first.x * OPENING, this.topFor(first, OPENING), OPENING);
  }

  choose(id?: string): void {
    this.chosen = id;
    this.repaint();
  }

  hover(target: Target): void {
    const former = this.hovered;
    this.hovered = target;
    if (target.placed !== former?.placed || target.row !== former?.row || target.routed !== former?.routed)
      this.repaint();
  }

  at(event: MouseEvent): Target {
    return this.atlas?.at(this.transform.invert([event.offsetX, event.offsetY])) ?? {};
  }

  fit(): void {
    const { width = 0, height = 0 } = this.atlas?.layout ?? {};
    const k = this.fittingScale();
    const room = this.canvas.clientHeight - PADDING.top - PADDING.bottom;
    this.move((this.canvas.clientWidth - width * k) / 2, PADDING.top + (room - height * k) / 2, k);
  }

  zoomBy(factor: number): void {
    this.isUntouched = false;
    this.zoomer.scaleBy(select(this.canvas), factor);
  }

  panBy(dx: number, dy: number): void {
    const { x, y, k } = this.transform;
    this.isUntouched = false;
    this.move(x + dx, y + dy, k);
  }

  /** Makes a box large enough to read, and brings it into view. */
  reveal(placed: Placed): void {
    const { k } = this.transform;
    if (k < READABLE) this.centre(placed, OPENING);
    this.uncover(placed, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  /** Pans as little as brings a box's head within these edges. */
  uncover(placed: Placed, right: number, bottom: number): void {
    const { k } = this.transform;
    const [x, y] = this.transform.apply([placed.x, placed.y]);
    const shift = (start: number, size: number, edge: number) =>
      Math.max(PADDING.x - start, Math.min(0, edge - PADDING.x - start - size));
    const [dx, dy] = [shift(x, placed.width * k, right), shift(y, HEAD * k, bottom)];
    if (dx || dy) this.panBy(dx, dy);
  }

  private centre(placed: Placed, k: number): void {
    const middle = this.canvas.clientWidth / 2 - (placed.x + placed.width / 2) * k;
    this.move(Math.max(middle, PADDING.x - placed.x * k), this.topFor(placed, k), k);
  }

  private topFor({ y, height }: Placed, k: number): number {
    const { clientHeight } = this.canvas;
    const spare = clientHeight - PADDING.bottom - (this.atlas?.layout.height ?? 0) * k;
    return spare > 0 ? spare / 2 : Math.min(0, Math.max(48, (clientHeight - height * k) / 2) - y * k);
  }

  private fittingScale(): number {
    const { width = 1, height = 1 } = this.atlas?.layout ?? {};
    const { clientWidth, clientHeight } = this.canvas;
    return Math.max(
      0.005,
      Math.min(1.1, (clientWidth - 2 * PADDING.x) / width, (clientHeight - PADDING.top - PADDING.bottom) / height),
    );
  }

  private move(x: number, y: number, k: number): void {
    this.zoomer.transform(select(this.canvas), zoomIdentity.translate(x, y).scale(k));
  }

  private resize(): void {
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    if (this.atlas && this.isUntouched) this.show(this.atlas, this.chosen);
    this.paintNow();
  }

  private readonly restyle = (): void => {
    const context = this.canvas.getContext("2d");
    this.pen = context ? new Pen(context) : undefined;
    this.repaint();
  };

  private repaint(): void {
    this.frame ||= requestAnimationFrame(() => this.paintNow());
  }

  private paintNow(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    const { pen, atlas, transform, isMoving, hovered } = this;
    if (!pen || !atlas) return;
    paint(pen, atlas, {
      ...transform,
      ratio: devicePixelRatio,
      isMoving,
      hovered,
      chosen: atlas.byId.get(this.chosen ?? ""),
    });
  }
}
