import { excerpt } from "../data/markdown";
import { isMesh, type Node, projectOf, site } from "../data/site";
import { counted, INFERENCES, spaced } from "../data/words";
import type { Key } from "../diagram/Legend";
import type { Box, Row, Scene, Wire } from "../diagram/scene";

export const WITHIN: Key = {
  tone: "wire",
  dash: "solid",
  label: "Within a project",
  meaning: "Declared by a ref or source call",
};
export const ACROSS: Key = {
  tone: "cross",
  dash: "dashed",
  label: "Declared across projects",
  meaning: "Declared by a ref to another project",
};
export const INFERRED: Key = {
  tone: "inferred",
  dash: "dotted",
  label: "Inferred",
  meaning: "Inferred from the name of a table",
};

export const nodeLegend = (): Key[] => [
  WITHIN,
  ...(isMesh() ? [ACROSS] : []),
  ...(isMesh() || site.inferred.length ? [INFERRED] : []),
];
export const lanes = (): string[] | undefined => (isMesh() ? site.projects.map((project) => project.label) : undefined);

export function edgeKey(parent: Node, child: Node): Key {
  const why = child.inferred?.get(parent);
  if (why) return { ...INFERRED, meaning: INFERENCES[why] };
  return parent.lane === child.lane ? WITHIN : ACROSS;
}

export function boxOf(node: Node, rows: Row[] = []): Box {
  const nature = node.materialized || spaced(node.kind);
  return {
    id: node.id,
    title: node.label,
    subtitle: node.columns ? `${nature} · ${counted(node.columns, "column")}` : nature,
    tip: () => [node.label, isMesh() && `In ${projectOf(node)}`, excerpt(node.summary)].filter(Boolean).join("\n"),
    icon: node.kind,
    lane: node.lane,
    rows,
  };
}

export function wireOf(parent: Node, child: Node): Wire {
  const { tone, dash, meaning } = edgeKey(parent, child);
  return { from: parent.id, to: child.id, tone, dash, tip: () => `${parent.label} → ${child.label}\n${meaning}` };
}

export function nodeScene(shown: Set<Node>): Scene {
  const boxes = [...shown].map((node) => boxOf(node));
  const wires = [...shown].flatMap((node) =>
    node.parents.filter((parent) => shown.has(parent)).map((parent) => wireOf(parent, node)),
  );
  return { boxes, wires, lanes: lanes() };
}
