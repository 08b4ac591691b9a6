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

/** A path from a project's root. A line of 0 stands for the whole file. */
export type FileLine = [project: string, path: string, line: number];

export interface Test {
  name: string;
  own_name?: string;
  column?: string;
  status?: string;
  stale?: boolean;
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
  untraced?: string[];
  /** Places in the list of the last run. */
  tests?: number[];
  consumers?: string[];
  edit?: FileLine[];
  tags?: Record<string, Origin | null>;
  meta?: Meta;
}

export interface Page {
  id: string;
  text?: string;
  facts?: Record<string, string>;
  meta?: Meta;
  columns?: Column[];
  fields?: Column[];
  filters?: Point[];
  consumers?: string[];
  tests?: Test[];
  problem?: string;
  error?: string;
  file?: FileLine;
  entry?: FileLine;
  unchecked?: boolean;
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
  file_url: string;
  packages: string[];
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
  coverage: Coverage,
  tests: number,
  status: string,
  outcome: string,
];

export type Coverage = [counted: number, inYaml: number, withInheritance: number];
export type ResultGroup = "error" | "failing" | "skipped" | "warning" | "stale" | "not-run" | "passed" | "disabled";

export interface Figures {
  totals: string;
  findings: number;
  columns: number;
  documented: number;
  described: number;
  models: number;
  described_models: number;
  tested_models: number;
}

export interface Index {
  title: string;
  projects: Project[];
  sql: boolean;
  rows: Row[];
  inferred: [parent: number, child: number, why: Inference][];
  untraced: [node: number, problem: string][];
  figures: Figures;
  sensitiveTags: string[];
  sensitivePlaces: number;
  runs: { project: string; command: string; time: string | null }[];
  results: Partial<Record<ResultGroup, number>>;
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
  partial: boolean;
}

export interface Verdict {
  rule: string;
  group: string;
  severity: "error" | "warning" | "advice";
  reason: string;
  checked: number;
  findings: [node: string, column: string, message: string, place: FileLine | null][];
  ignored: boolean;
}

export interface Result {
  name: string;
  kind: string;
  group: ResultGroup;
  nodes?: string[];
  column?: string;
  failures?: number;
  error?: string;
}

export interface Selectable {
  fqn?: string[];
  patch?: string;
  group?: string;
  access?: string;
  versioned?: boolean;
  kind?: string;
  pack?: string;
  path?: string;
  tags?: string[];
  parents?: number[];
}

export type Holder = [
  node: string,
  column: string,
  status: "tagged" | "not tagged" | "waived" | "unknown",
  origin: string,
];

/** The chunks that a site has one of. */
export interface Parts {
  /** `pairs` has a node's number and then a column name's, again and again. */
  search: {
    columns: [name: string, nodes: number[]][];
    texts: [text: string, pairs: number[]][];
    tags: [tag: string, pairs: number[]][];
  };
  selection: Selectable[];
  erd: { relations: Relation[]; keys: Record<string, { primary: string[]; unique: string[][] }> };
  health: Verdict[];
  run: Result[];
  sensitive: Record<string, Holder[]>;
}
