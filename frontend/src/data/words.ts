import type { EdgeKind, Inference, Kind, Way } from "./shapes";

export const KINDS: Record<Kind, string> = {
  model: "Models",
  source: "Sources",
  seed: "Seeds",
  snapshot: "Snapshots",
  exposure: "Exposures",
  metric: "Metrics",
  semantic_model: "Semantic models",
  analysis: "Analyses",
  macro: "Macros",
};

export const EDGES: Record<EdgeKind, string> = {
  same: "The same value, perhaps renamed or cast",
  picked: "One of the input's values",
  derived: "A new value, computed from the input",
  indirect: "Only steers the result, as in a filter, join or condition",
};

export const INFERENCES: Record<Inference, string> = {
  stitched: "Inferred: the source is the table that this node builds",
  forced: "Inferred: linked in the settings",
  "hard-coded": "Inferred: the SQL names the table outright",
  conditional: "Inferred: only another Jinja branch reads it",
};

export const WAYS: Record<Way, string> = {
  same: "Inherited from",
  picked: "Inherited from",
  derived: "Inherited from",
  namesake: "From its namesake",
  upstream: "From further down, in",
  stock: "A stock text for dbt's own column",
  glossary: "By the glossary, from",
  name: "Matched by name with",
  named: "From its named origin",
  dictionary: "From the dictionary",
  comment: "From the warehouse's comment",
  draft: "Drafted by a plugin",
};

export const number = (count: number): string => count.toLocaleString("en");
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const spaced = (name: string): string => name.replace(/[-_]/g, " ");
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
/** Rounded down, so that 100% means all, and with one decimal as `osmo check` has it. */
export const percent = (part: number, whole: number): string =>
  whole ? `${Math.floor((1000 * part) / whole) / 10}%` : "–";
