import { byNode, type Impact, impactOf } from "../data/impact";
import type { Column } from "../data/shapes";
import { byId, columnOf, known, loadPage, loadPages, type Node } from "../data/site";
import { reachColumns } from "../data/trail";
import { counted, number } from "../data/words";
import type { Key } from "../diagram/Legend";
import type { Scene } from "../diagram/scene";
import { columnLegend, columnScene } from "./columnScene";
import { nodeLegend, nodeScene } from "./nodeScene";
import { centreOf, shownNodes } from "./shown";

export interface Drawing {
  scene: Scene;
  legend: Key[];
  notice?: string;
  impact?: Impact;
}

const MOST_WITH_COLUMNS = 150;
const FIRST_COLUMNS = 20;
const MOST_ON_A_TRAIL = 1000;
const MOST_WITHOUT_COLUMNS = 60;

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
  const shown = await shownNodes(query, centre);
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
    scene: withKnobs(columnScene({ pages, columns, showsFilters, isOverview: true, joins: () => true }), shown),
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
  const focus = columnOf(await loadPage(centre), name);
  if (!focus) throw new Error(`${centre.label} has no column ${name}. It may have been renamed or dropped.`);
  const [upstream, impact] = await Promise.all([
    reachColumns(new Map([[focus, centre]]), "inputs", !showsFilters),
    impactOf(centre, focus),
  ]);
  const downstream = showsFilters ? impact.touched : impact.flowing;
  const columns = byNode(new Map([upstream, downstream].flatMap((side) => [...side].slice(0, MOST_ON_A_TRAIL))));
  const isCut = Math.max(upstream.size, downstream.size) > MOST_ON_A_TRAIL;
  const isCrowded = impact.belowFilters.length + impact.untraced.length > MOST_WITHOUT_COLUMNS;
  const doubtful = new Set(
    isCrowded ? known([...downstream.keys()].flatMap((one) => one.untraced ?? [])) : impact.untraced,
  );
  const whole = new Set([
    ...doubtful,
    ...(showsFilters && !isCrowded ? impact.belowFilters : []),
    ...known(impact.consumers),
  ]);
  const others = [...(showsFilters && !isCut ? impact.filters.keys() : []), ...whole];
  const affected = new Set([...downstream.values(), ...others]);
  for (const node of others) {
    if (!columns.has(node) && node.parents.some((parent) => affected.has(parent))) columns.set(node, []);
  }
  const scene = columnScene({
    pages: await loadPages(columns.keys()),
    columns,
    showsFilters,
    joins: (parent, node) => whole.has(node) && affected.has(parent),
    remark: (node) => (doubtful.has(node) ? "may read it" : undefined),
    isFocus: (_, column) => column === focus,
  });
  const left = [
    ...(showsFilters ? [...impact.touched.values(), ...impact.filters.keys(), ...impact.belowFilters] : []),
    ...impact.untraced,
  ];
  const undrawn = new Set(left.filter((node) => !columns.has(node))).size;
  const notice = isCut
    ? `Only the nearest ${number(MOST_ON_A_TRAIL)} columns on each side are drawn.`
    : `The list has ${counted(undrawn, "more model")}, further downstream.`;
  return { scene, legend: columnLegend(), impact, notice: isCut || undrawn ? notice : undefined };
}
