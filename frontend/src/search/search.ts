import uFuzzy from "@leeoniya/ufuzzy";
import type { Parts } from "../data/shapes";
import { type Node, nodeAt, nodes } from "../data/site";

export interface Hit {
  section: "Nodes" | "Columns" | "Text";
  node: Node;
  column?: string;
  excerpt?: string;
}

const MOST = { nodes: 8, columns: 12, texts: 8 };
const EXCERPT_LEAD = 32;
const typos = new uFuzzy({ intraMode: 1 });

export const termsOf = (query: string): string[] =>
  query
    .toLowerCase()
    .split(/[\s.]+/)
    .filter(Boolean);

/** The places of the names that have all the terms, the closest first; or else of those that are one slip away. */
function matching(names: string[], terms: string[], forgiving: boolean): number[] {
  let found: number[] = [];
  names.forEach((name, at) => {
    if (terms.every((term) => name.includes(term))) found.push(at);
  });
  if (!found.length && forgiving) found = typos.filter(names, terms.join(" ").slice(0, 40)) ?? [];
  const distance = (name = "") => name.length + (name.startsWith(terms[0] ?? "") ? 0 : 6);
  return found.sort((a, b) => distance(names[a]) - distance(names[b]));
}

export class Search {
  private readonly labels = nodes.map((node) => node.label.toLowerCase());
  private readonly names: string[];
  private readonly texts: string[];

  constructor(private readonly part: Parts["search"]) {
    this.names = part.columns.map(([name]) => name.toLowerCase());
    this.texts = part.texts.map(([text]) => text.toLowerCase());
  }

  find(query: string): Hit[] {
    const terms = termsOf(query);
    if (!terms.length) return [];
    const exact = [...this.nodes(terms, false), ...this.columns(terms, false), ...this.prose(terms)];
    return exact.length ? exact : [...this.nodes(terms, true), ...this.columns(terms, true)];
  }

  private nodes(terms: string[], forgiving: boolean): Hit[] {
    const found = matching(this.labels, terms, forgiving).map(nodeAt);
    const tagged = nodes.filter((node) => node.tags.some((tag) => tag.toLowerCase() === terms.join(" ")));
    const ranked = [...new Set([...found, ...tagged])];
    const macrosLast = [
      ...ranked.filter((node) => node.kind !== "macro"),
      ...ranked.filter((node) => node.kind === "macro"),
    ];
    return macrosLast.slice(0, MOST.nodes).map((node) => ({ section: "Nodes", node, excerpt: node.summary }));
  }

  /** The first terms may name the node, as in `orders.status`. */
  private columns(terms: string[], forgiving: boolean): Hit[] {
    const hits = new Map<string, Hit>();
    for (let split = 0; split < Math.min(terms.length, 4); split++) {
      const [ofNode, ofColumn] = [terms.slice(0, split), terms.slice(split)];
      const fits = this.labels.map((label) => ofNode.every((term) => label.includes(term)));
      for (const at of matching(this.names, ofColumn, forgiving)) {
        const [column, holders] = this.part.columns[at] ?? ["", []];
        const fitting = holders.filter((number) => fits[number]).map(nodeAt);
        for (const node of fitting.sort((a, b) => a.label.length - b.label.length)) {
          hits.set(`${node.number} ${at}`, { section: "Columns", node, column });
          if (hits.size >= MOST.columns) return [...hits.values()];
        }
      }
    }
    return [...hits.values()];
  }

  private prose(terms: string[]): Hit[] {
    const hits: Hit[] = [];
    for (const [at, [text, number, column]] of this.part.texts.entries()) {
      const lowered = this.texts[at] ?? "";
      if (!terms.every((term) => lowered.includes(term))) continue;
      const start = Math.max(0, lowered.indexOf(terms[0] ?? "") - EXCERPT_LEAD);
      const excerpt = (start ? "…" : "") + text.slice(start, start + 160);
      if (hits.push({ section: "Text", node: nodeAt(number), column, excerpt }) >= MOST.texts) break;
    }
    return hits;
  }
}
