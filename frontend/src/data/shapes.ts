// The data that osmo/site writes. A field that has its default is absent.

export type Kind =
  "model" | "source" | "seed" | "snapshot" | "exposure" | "metric" | "semantic_model" | "analysis" | "macro";
export type EdgeKind = "same" | "picked" | "derived" | "indirect";
export type Inference = "stitched" | "forced" | "hard-coded" | "conditional";
export type Way =
  | Exclude<EdgeKind, "indirect">
  | "upstream"
  | "stock"
  | "namesake"
  | "glossary"
  | "name"
  | "named"
  | "dictionary"
  | "comment"
  | "draft";
export type Meta = Record<string, unknown>;

export interface Point {
  node: string;
  column: string;
}

export interface Link extends Point {
  kind: EdgeKind;
}

export interface Origin extends Point {
  way: Way;
}

export interface Test {
  name: string;
  column?: string;
  status?: string;
  failures?: number;
  description?: string;
  arguments?: Meta;
  path?: string;
}

export interface Column {
  name: string;
  type?: string;
  text?: string;
  origin?: Origin;
  unwritten?: boolean;
  rivals?: (Point & { text: string })[];
  expression?: string;
  problem?: string;
  inputs?: Link[];
  readers?: Link[];
  steers?: string[];
  tags?: Record<string, Origin | null>;
  meta?: Meta;
}

export interface Page {
  id: string;
  text?: string;
  facts?: Record<string, string>;
  meta?: Meta;
  columns?: Column[];
  filters?: Point[];
  tests?: Test[];
  problem?: string;
  macros?: string[];
  callers?: string[];
  arguments?: Column[];
}

export interface Code {
  raw?: string;
  compiled?: string;
  withheld?: boolean;
}

export interface Project {
  name: string;
  label: string;
  adapter: string;
  overview: string;
}

export type Row = [
  id: string,
  kind: Kind,
  label: string,
  project: string,
  pack: string,
  path: string,
  parents: number[],
  tags: string[],
  database: string,
  schema: string,
  community: string,
  materialized: string,
  summary: string,
  columns: number,
  described: number,
  tests: number,
  status: string,
];

export interface Index {
  title: string;
  projects: Project[];
  sql: boolean;
  rows: Row[];
  inferred: [parent: number, child: number, why: Inference][];
  untraced: [node: number, problem: string][];
  coverage: { columns: number; documented: number; described: number };
  sensitiveTags: string[];
  sensitiveColumns: number;
  findings: number;
  testResults: Record<string, number>;
  chunkSize: number;
  chunks: Record<string, string>;
}

export interface Relation {
  child: string;
  columns: string[];
  parent: string;
  fields: string[];
  declared: "test" | "constraint";
  unique: boolean;
  required: boolean;
}

export interface Verdict {
  rule: string;
  group: string;
  severity: "error" | "warning" | "advice";
  reason: string;
  checked: number;
  findings: [node: string, column: string, message: string][];
}

export type Carrier = [node: string, column: string, starts: boolean];

/** The chunks that a site has one of. */
export interface Parts {
  search: { columns: [name: string, nodes: number[]][]; texts: [text: string, node: number, column: string][] };
  erd: { relations: Relation[]; keys: Record<string, { primary: string[]; unique: string[][] }> };
  health: Verdict[];
  flows: Record<string, Carrier[]>;
}
