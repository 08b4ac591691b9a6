import { groupBy } from "../data/collections";
import type { Page, Parts, Relation } from "../data/shapes";
import { columnOf, known, labelOf, loadPages } from "../data/site";
import type { Key } from "../diagram/Legend";
import type { Row, Scene, Wire } from "../diagram/scene";
import { rowOf } from "./columnScene";
import { boxOf, lanes } from "./nodeScene";
import { select } from "./selector";

const KEYS: Record<Relation["declared"], Key> = {
  test: { tone: "same", dash: "solid", label: "Relationships test", meaning: "Checked by a relationships test" },
  constraint: { tone: "picked", dash: "solid", label: "Foreign key constraint", meaning: "Declared as a constraint" },
};
export const ERD_LEGEND = Object.values(KEYS);

/** The selected tables, with all that they refer to and that refer to them. */
export async function erdScene(erd: Parts["erd"], selector: string, showsAll: boolean): Promise<Scene> {
  const selected = new Set([...select(selector)].map((node) => node.id));
  const relations = erd.relations.filter(({ parent, child }) => selected.has(parent) || selected.has(child));
  const tables = known(new Set(relations.flatMap(({ parent, child }) => [parent, child])));
  const pages = await loadPages(tables);
  const [outgoing, incoming] = [groupBy(relations, (one) => one.child), groupBy(relations, (one) => one.parent)];
  const boxes = tables.map((node) => {
    const roles = {
      PK: erd.keys[node.id]?.primary ?? [],
      FK: outgoing.get(node.id)?.flatMap((one) => one.columns) ?? [],
      UK: erd.keys[node.id]?.unique.flat().filter((name) => !erd.keys[node.id]?.primary.includes(name)) ?? [],
      "": incoming.get(node.id)?.flatMap((one) => one.fields) ?? [],
    };
    return boxOf(node, rowsOf(pages.get(node.id), Object.entries(roles), showsAll));
  });
  return { boxes, wires: relations.map((relation) => wireOf(relation, pages)), lanes: lanes(), roomyHeight: 700 };
}

function rowsOf(page: Page | undefined, roles: [string, string[]][], showsAll: boolean): Row[] {
  return (page?.columns ?? []).flatMap((column) => {
    const held = roles.filter(([, names]) => names.includes(column.name.toLowerCase())).map(([role]) => role);
    const row = rowOf(column);
    return held.length || showsAll
      ? { ...row, note: [held.join(" ").trim(), row.note].filter(Boolean).join(" · "), isFocus: held.includes("PK") }
      : [];
  });
}

function wireOf(
  { parent, child, columns, fields, declared, unique, required }: Relation,
  pages: Map<string, Page>,
): Wire {
  const { tone, dash, meaning } = KEYS[declared];
  const ends = `${labelOf(child)}.${columns.join(", ")} → ${labelOf(parent)}.${fields.join(", ")}`;
  return {
    from: parent,
    to: child,
    fromRow: columnOf(pages.get(parent), fields[0] ?? "")?.name,
    toRow: columnOf(pages.get(child), columns[0] ?? "")?.name,
    tone,
    dash,
    ends: [required ? "one" : "optional", unique ? "optional" : "many"],
    tip: () => `${ends}\n${unique ? "One" : "Many"} to ${required ? "one" : "at most one"}\n${meaning}`,
  };
}
