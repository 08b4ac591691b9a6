import type { Column } from "../data/shapes";
import { byId, columnOf, known, loadPages, type Node } from "../data/site";
import { follow } from "../data/trail";
import type { Key } from "../diagram/Legend";
import type { Scene } from "../diagram/scene";
import { columnLegend, columnScene } from "./columnScene";
import { nodeLegend, nodeScene } from "./nodeScene";
import { centreOf, shownNodes } from "./shown";

export interface Drawing {
  scene: Scene;
  legend: Key[];
  notice?: string;
}

const MOST_WITH_COLUMNS = 150;
const FIRST_COLUMNS = 20;

/** What a link to the graph shows. */
export async function drawingFor(query: URLSearchParams): Promise<Drawing> {
  const centre = centreOf(query);
  const column = query.get("column");
  const showsFilters = query.get("filters") !== "0";
  const drawing =
    centre && column ? await trailOf(centre, column, showsFilters) : await neighbourhood(query, showsFilters, centre);
  drawing.scene.focus = centre?.id;
  return drawing;
}

async function neighbourhood(query: URLSearchParams, showsFilters: boolean, centre?: Node): Promise<Drawing> {
  const shown = shownNodes(query, centre);
  if (!query.has("columns") || shown.size > MOST_WITH_COLUMNS) {
    const notice = query.has("columns") ? `Columns are drawn for up to ${MOST_WITH_COLUMNS} nodes.` : undefined;
    return { scene: withKnobs(nodeScene(shown), shown), legend: nodeLegend(), notice };
  }
  const pages = await loadPages(shown);
  const columns = new Map<Node, Column[]>();
  for (const node of shown) {
    const all = pages.get(node.id)?.columns ?? [];
    const isWhole = all.length <= FIRST_COLUMNS + 1 || query.getAll("open").includes(node.id);
    columns.set(node, isWhole ? all : all.slice(0, FIRST_COLUMNS));
  }
  return {
    scene: withKnobs(columnScene({ pages, columns, showsFilters, isOverview: true }), shown),
    legend: columnLegend(),
  };
}

function withKnobs(scene: Scene, shown: Set<Node>): Scene {
  const missing = (neighbours: Node[] = []) => neighbours.filter((node) => !shown.has(node)).length;
  for (const box of scene.boxes) {
    const node = byId.get(box.id);
    box.hidden = { up: missing(node?.parents), down: missing(node?.children) };
  }
  return scene;
}

async function trailOf(centre: Node, name: string, showsFilters: boolean): Promise<Drawing> {
  const point = { node: centre.id, column: name };
  const [up, down] = await Promise.all([follow(point, "inputs"), follow(point, "readers")]);
  const stops = [...up.stops, ...down.stops].filter((stop) => showsFilters || stop.link.kind !== "indirect");
  const steered = down.stops.flatMap(
    (stop) => (showsFilters && stop.link.kind !== "indirect" && stop.column?.steers) || [],
  );
  const shown = known(new Set([...stops.map((stop) => stop.link.node), ...steered]));
  const pages = await loadPages(shown);
  const onTrail = new Set(stops.map((stop) => stop.column));
  const columns = new Map(
    shown.map((node) => [node, pages.get(node.id)?.columns?.filter((one) => onTrail.has(one)) ?? []]),
  );
  const focus = columnOf(pages.get(centre.id), name);
  const scene = columnScene({ pages, columns, showsFilters, isFocus: (_, column) => column === focus });
  const drawing: Drawing = { scene, legend: columnLegend() };
  if (!focus) drawing.notice = `${centre.label} has no column ${name}.`;
  else if (up.isCut || down.isCut) drawing.notice = "The trail goes on beyond what is drawn.";
  return drawing;
}
