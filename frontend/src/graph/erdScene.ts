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
const line = { tone: "wire", dash: "solid" } as const;
export const ERD_LEGEND: Key[] = [
  ...Object.values(KEYS),
  { ...line, end: "one", label: "One", meaning: "Exactly one row" },
  { ...line, end: "optional", label: "At most one", meaning: "One row or none" },
  { ...line, end: "many", label: "Many", meaning: "Any number of rows" },
  { ...line, letters: "PK", label: "Primary key", meaning: "Unique and not null. 1/2 marks the first of two columns" },
  { ...line, letters: "UK", label: "Unique key", meaning: "Unique. 1/2 marks the first of two columns" },
  { ...line, letters: "FK", label: "Foreign key", meaning: "Refers to another table" },
];

/** The selected tables, with all that they refer to and that refer to them. */
export async function erdScene(
  erd: Parts["erd"],
  selector: string,
  showsAll: boolean,
): Promise<{ scene: Scene; relations: number }> {
  const selected = new Set([...(await select(selector))].map((node) => node.id));
  const relations = erd.relations.filter(({ parent, child }) => selected.has(parent) || selected.has(child));
  const tables = known(new Set(relations.flatMap(({ parent, child }) => [parent, child])));
  const pages = await loadPages(tables);
  const [outgoing, incoming] = [groupBy(relations, (one) => one.child), groupBy(relations, (one) => one.parent)];
  const boxes = tables.map((node) => {
    const { primary = [], unique = [] } = erd.keys[node.id] ?? {};
    const roles: Role[] = [
      ["PK", primary],
      ...unique.filter((key) => key.join() !== primary.join()).map((key): Role => ["UK", key]),
      ...(outgoing.get(node.id) ?? []).map((one): Role => ["FK", one.columns]),
      ["", incoming.get(node.id)?.flatMap((one) => one.fields) ?? []],
    ];
    return boxOf(node, rowsOf(pages.get(node.id), roles, showsAll));
  });
  const wires = relations.flatMap((relation) => wiresOf(relation, pages));
  return { scene: { boxes, wires, lanes: lanes(), roomyHeight: 700 }, relations: relations.length };
}

type Role = [letters: string, columns: string[]];

function rowsOf(page: Page | undefined, roles: Role[], showsAll: boolean): Row[] {
  return (page?.columns ?? []).flatMap((column) => {
    const name = column.name.toLowerCase();
    const held = roles.filter(([, names]) => names.includes(name));
    const marks = held.map(([letters, names]) =>
      letters && names.length > 1 ? `${letters} ${names.indexOf(name) + 1}/${names.length}` : letters,
    );
    const row = rowOf(column);
    const note = [...new Set(marks), row.note].filter(Boolean).join(" · ");
    return held.length || showsAll ? { ...row, note, isFocus: held[0]?.[0] === "PK" } : [];
  });
}

/** A key of several columns has a wire for each. */
function wiresOf(
  { parent, child, columns, fields, declared, unique, required, partial }: Relation,
  pages: Map<string, Page>,
): Wire[] {
  const { tone, dash, meaning } = KEYS[declared];
  const ends = `${labelOf(child)}.${columns.join(", ")} → ${labelOf(parent)}.${fields.join(", ")}`;
  const matches = partial ? "many, since it refers to only part of a key" : required ? "one" : "at most one";
  return (columns.length ? columns : [""]).map((column, at) => ({
    from: parent,
    to: child,
    fromRow: columnOf(pages.get(parent), fields[at] ?? "")?.name,
    toRow: columnOf(pages.get(child), column)?.name,
    tone,
    dash,
    ends: [partial ? "many" : required ? "one" : "optional", unique ? "optional" : "many"],
    tip: () => `${ends}\n${unique ? "One" : "Many"} to ${matches}\n${meaning}`,
  }));
}
