import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../data/words";
import { IconButton } from "../ui/Icon";
import { Atlas, type Target } from "./atlas";
import { saveImage } from "./image";
import { type Key, Legend } from "./Legend";
import { layOut } from "./layout";
import type { Box, Layout, Row, Scene, Side, Spot } from "./scene";
import { Viewport } from "./viewport";

interface Props {
  name: string;
  /** The heading of a saved image. */
  title: string;
  scene: Scene;
  legend: Key[];
  isInline?: boolean;
  /** It lies over the drawing, which moves so that the chosen box stays in view. */
  panel?: ComponentChildren;
  onOpen: (box: Box, row?: Row) => void;
  /** Without it, a click opens a box. */
  onChoose?: (box?: Box) => void;
  onGrow?: (box: Box, side: Side) => void;
}

const ARROWS: Record<string, Spot> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const USUAL_WIDTH = 1000;
const PAN_STEP = 120;
const ZOOM_STEP = 1.4;
const MOST_DESCRIBED = 200;

function tipOf({ placed, row, side, routed }: Target): string | undefined {
  if (side) return `Show ${placed?.box.hidden?.[side]} more ${side}stream`;
  return (row ?? placed?.box ?? routed?.wire)?.tip();
}

/** As high as the drawing is once it fits the page's width or, on a phone, at reading size. The rest is the legend's. */
function inlineShape({ width, height }: Layout): Record<string, string> {
  const scale = Math.min(1, USUAL_WIDTH / width);
  return {
    "--shape": `${USUAL_WIDTH} / ${Math.round(height * scale) + 90}`,
    "--height": `${Math.round(height * 0.8) + 70}px`,
  };
}

export function Diagram({ name, title, scene, legend, isInline = false, panel, onOpen, onChoose, onGrow }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewport = useRef<Viewport>(undefined);
  const atlas = useMemo(() => new Atlas(layOut(scene)), [scene]);
  const [chosenId, setChosenId] = useState<string>();
  const [tip, setTip] = useState<{ text: string; left: number; top: number }>();
  const [message, setMessage] = useState("");
  const cover = useRef<HTMLDivElement>(null);
  const chosen = atlas.byId.get(chosenId ?? "") ?? atlas.byId.get(scene.focus ?? "");

  useLayoutEffect(() => {
    if (canvas.current) viewport.current = new Viewport(canvas.current, isInline);
    return () => viewport.current?.close();
  }, []);
  useLayoutEffect(() => {
    viewport.current?.show(atlas, chosen?.box.id);
    setTip(undefined);
    setMessage("");
  }, [atlas]);
  useLayoutEffect(() => viewport.current?.choose(chosen?.box.id), [chosen]);
  useLayoutEffect(() => {
    if (!chosen || !cover.current || !canvas.current) return;
    const { offsetLeft, offsetTop } = cover.current;
    const { clientWidth, clientHeight } = canvas.current;
    // The panel is on the right or, on a phone, at the bottom.
    if (offsetTop < clientHeight / 4) viewport.current?.uncover(chosen, offsetLeft, clientHeight);
    else viewport.current?.uncover(chosen, clientWidth, offsetTop);
  }, [chosen, Boolean(panel)]);

  function choose(box?: Box) {
    setChosenId(box?.id);
    onChoose?.(box);
  }

  function onClick(event: MouseEvent) {
    const { placed, row, side } = viewport.current?.at(event) ?? {};
    setChosenId(placed?.box.id);
    if (placed && side) onGrow?.(placed.box, side);
    else if (placed && (row || !onChoose || event.detail > 1)) onOpen(placed.box, row);
    else onChoose?.(placed?.box);
  }

  function point(event?: MouseEvent) {
    const target = (event && !event.buttons && viewport.current?.at(event)) || {};
    const text = tipOf(target);
    viewport.current?.hover(target);
    canvas.current?.classList.toggle("pointing", Boolean(target.placed));
    const [right, bottom] = [canvas.current?.clientWidth ?? 0, canvas.current?.clientHeight ?? 0];
    const place = event && {
      left: Math.max(0, Math.min(event.offsetX + 14, right - 330)),
      top: event.offsetY > bottom - 130 ? event.offsetY - 110 : event.offsetY + 18,
    };
    setTip(text && place ? { text, ...place } : undefined);
  }

  function step(direction: Spot) {
    const next = chosen ? (atlas.neighbour(chosen, direction) ?? chosen) : atlas.layout.boxes[0];
    choose(next?.box);
    if (next) viewport.current?.reveal(next);
  }

  const pan = ([dx, dy]: Spot) => viewport.current?.panBy(-dx * PAN_STEP, -dy * PAN_STEP);

  const actions: Record<string, () => void> = {
    "+": () => viewport.current?.zoomBy(ZOOM_STEP),
    "=": () => viewport.current?.zoomBy(ZOOM_STEP),
    "-": () => viewport.current?.zoomBy(1 / ZOOM_STEP),
    "0": () => viewport.current?.fit(),
    "[": () => chosen && onGrow?.(chosen.box, "up"),
    "]": () => chosen && onGrow?.(chosen.box, "down"),
    Enter: () => chosen && onOpen(chosen.box),
    Escape: () => choose(undefined),
  };

  function onKeyDown(event: KeyboardEvent) {
    const direction = ARROWS[event.key];
    const action = direction ? () => (event.shiftKey ? pan(direction) : step(direction)) : actions[event.key];
    if (!action || event.metaKey || event.ctrlKey !== event.altKey || (direction && event.altKey)) return;
    event.preventDefault();
    action();
  }

  return (
    <div class={isInline ? "diagram card inline" : "diagram"} style={isInline ? inlineShape(atlas.layout) : undefined}>
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={`${name}, ${counted(scene.boxes.length, "node")}. Arrow keys move between them, Enter opens one, and Shift with an arrow pans.`}
        onClick={onClick}
        onPointerMove={point}
        onPointerLeave={() => point()}
        onKeyDown={onKeyDown}
      >
        <InWords scene={scene} />
      </canvas>
      <output class="unseen">{chosen?.box.title}</output>
      {tip && (
        <div class="tip" role="tooltip" style={{ left: `${tip.left}px`, top: `${tip.top}px` }}>
          {tip.text}
        </div>
      )}
      {message && (
        <button type="button" class="notice saved" onClick={() => setMessage("")}>
          <span role="status">{message}</span>
        </button>
      )}
      {panel && (
        <div class="panel" ref={cover}>
          {panel}
        </div>
      )}
      <div class="diagram-foot">
        {legend.length > 0 && <Legend keys={legend} />}
        <div class="zoom">
          <IconButton icon="minus" label="Zoom out" onClick={() => actions["-"]?.()} />
          <IconButton icon="plus" label="Zoom in" onClick={() => actions["+"]?.()} />
          <IconButton icon="fit" label="Fit to the window" onClick={() => viewport.current?.fit()} />
          <IconButton
            icon="download"
            label="Save as an image"
            onClick={() => saveImage(atlas, name.toLowerCase().replaceAll(" ", "-"), title, legend).then(setMessage)}
          />
        </div>
      </div>
    </div>
  );
}

/** What a screen reader gets of the drawing. */
function InWords({ scene }: { scene: Scene }) {
  const tips = useMemo(() => [...new Set(scene.wires.slice(0, MOST_DESCRIBED).map((wire) => wire.tip()))], [scene]);
  return useMemo(
    () => (
      <>
        <ul aria-label="Nodes">
          {scene.boxes.slice(0, MOST_DESCRIBED).map(({ id, title, rows }) => (
            <li key={id}>
              <b>{title}</b> {rows.map(({ label, note }) => (note ? `${label} (${note})` : label)).join(", ")}
            </li>
          ))}
        </ul>
        <ul aria-label="Edges">
          {tips.map((tip, at) => (
            <li key={at}>{tip}</li>
          ))}
        </ul>
      </>
    ),
    [tips],
  );
}
