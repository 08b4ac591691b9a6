import uFuzzy from "@leeoniya/ufuzzy";
import { sum } from "../data/collections";
import type { Parts, Result } from "../data/shapes";
import { byId, type Node, nodeAt, nodes } from "../data/site";
import { href, nodeHref } from "../routes";
import type { IconName } from "../ui/icons";

export interface Hit {
  title: string;
  icon: IconName;
  href: string;
  node?: Node;
  /** Markdown. */
  text?: string;
}

/** There may be 100,000 hits, so only those that are shown are made. */
export interface Section {
  title: string;
  total: number;
  first: (count: number) => Hit[];
}

const NO_COLUMN = -1;
const typos = new uFuzzy({ intraMode: 1 });

export const termsOf = (query: string): string[] =>
  query
    .toLowerCase()
    .split(/[\s.]+/)
    .filter(Boolean);

/** The places of the names that have all the terms or, if `forgiving`, that are one slip away. */
function matching(names: string[], terms: string[], forgiving = false): number[] {
  if (forgiving) return typos.filter(names, terms.join(" ").slice(0, 40)) ?? [];
  const found: number[] = [];
  names.forEach((name, at) => {
    if (terms.every((term) => name.includes(term))) found.push(at);
  });
  return found;
}

/** How far a name is from what was typed. The last part of `core__patient` counts nearly as the whole. */
function distance(name = "", typed = ""): number {
  if (name === typed) return 0;
  return name.length + (name.startsWith(typed) || name.endsWith(`__${typed}`) ? 0 : 6);
}

export class Search {
  private readonly labels = nodes.map((node) => node.label.toLowerCase());
  private readonly names: string[];
  private readonly texts: string[];
  private readonly tags: string[];
  private readonly tests: Result[];
  private readonly testNames: string[];

  constructor(
    private readonly part: Parts["search"] = { columns: [], texts: [], tags: [] },
    results: Result[] = [],
  ) {
    this.names = part.columns.map(([name]) => name.toLowerCase());
    this.texts = part.texts.map(([text]) => text.toLowerCase());
    this.tags = part.tags.map(([tag]) => tag.toLowerCase());
    this.tests = results.filter((result) => result.kind === "test");
    this.testNames = this.tests.map((test) => test.name.toLowerCase());
  }

  find(typed: string): Section[] {
    const [query, terms] = [typed.trim().toLowerCase(), termsOf(typed)];
    if (!terms.length) return [];
    const names = (forgiving: boolean) => {
      const both = [this.nodes(query, terms, forgiving), this.columns(query, terms, forgiving)];
      return query.includes(".") && !this.labels.some((label) => label.startsWith(query)) ? both.reverse() : both;
    };
    const exact = [...names(false), this.tagged(terms), this.described(terms), this.named(terms)];
    return (exact.some(({ total }) => total) ? exact : names(true)).filter(({ total }) => total);
  }

  private nodes(query: string, terms: string[], forgiving: boolean): Section {
    const found = matching(this.labels, terms, forgiving).map((at) => ({
      node: nodeAt(at),
      far: distance(this.labels[at], query),
    }));
    found.sort((a, b) => Number(a.node.kind === "macro") - Number(b.node.kind === "macro") || a.far - b.far);
    const tagged = nodes.filter((node) => node.tags.some((tag) => tag.toLowerCase() === query));
    const all = [...new Set([...found.map(({ node }) => node), ...tagged])];
    const first = (count: number) => all.slice(0, count).map((node) => this.hit(node.number, NO_COLUMN, node.summary));
    return { title: "Nodes", total: all.length, first };
  }

  /** The last term is in the column's name. Each of the others is there or in the node's, as in `orders.status`. */
  private columns(query: string, terms: string[], forgiving: boolean): Section {
    const beforeDot = termsOf(query.replace(/[^.]*$/, ""));
    const ofNode = this.nodeFilter();
    const groups = matching(this.names, terms.slice(-1), forgiving).flatMap((at) => {
      const [name = "", holders = []] = [this.names[at], this.part.columns[at]?.[1]];
      const isField = name.includes(".");
      const lacking = terms
        .slice(0, -1)
        .filter((term) => !name.includes(term) || (!isField && beforeDot.includes(term)));
      const fitting = lacking.length ? holders.filter(ofNode(lacking)) : holders;
      const isWhole = `.${query}`.endsWith(`.${name}`) || name === terms.join("_");
      const far = isWhole ? -name.length : distance(name, terms.at(-1));
      return fitting.length ? { at, fitting, far, node: lacking.join(".") } : [];
    });
    groups.sort((a, b) => a.far - b.far);
    const first = (count: number) => {
      const hits: Hit[] = [];
      for (const { at, fitting, node } of groups) {
        if (hits.length >= count) break;
        const nearest = fitting.map((number) => ({ number, far: distance(this.labels[number], node) }));
        nearest.sort((a, b) => a.far - b.far);
        hits.push(...nearest.slice(0, count - hits.length).map(({ number }) => this.hit(number, at)));
      }
      return hits;
    };
    return { title: "Columns", total: sum(groups, ({ fitting }) => fitting.length), first };
  }

  private tagged(terms: string[]): Section {
    const groups = matching(this.tags, terms).flatMap((at) => this.part.tags.slice(at, at + 1));
    return this.holders(
      "Tagged columns",
      groups.map(([tag, pairs]) => [`Tagged \`${tag}\``, pairs]),
    );
  }

  /** Many columns share a text. To find one of them, the first or the last term may name its node. */
  private described(terms: string[]): Section {
    const groups = new Map(matching(this.texts, terms).map((at) => [at, this.part.texts[at]?.[1] ?? []]));
    const ofNode = this.nodeFilter();
    for (const term of terms.length > 2 ? [terms[0] ?? "", terms.at(-1) ?? ""] : []) {
      const fits = ofNode([term]);
      for (const at of matching(
        this.texts,
        terms.filter((other) => other !== term),
      )) {
        const pairs = this.part.texts[at]?.[1] ?? [];
        const narrowed = pairs.filter((_, place) => fits(pairs[place & ~1] ?? 0));
        if (narrowed.length && !groups.has(at)) groups.set(at, narrowed);
      }
    }
    return this.holders(
      "Descriptions",
      [...groups].map(([at, pairs]) => [this.part.texts[at]?.[0] ?? "", pairs]),
    );
  }

  /** One holder of each text comes first, then a second of each, and so on. */
  private holders(title: string, groups: [text: string, pairs: number[]][]): Section {
    const first = (count: number) => {
      const hits: Hit[] = [];
      for (let at = 0, open = groups; open.length && hits.length < count; at += 2) {
        for (const [text, pairs] of open.slice(0, count - hits.length))
          hits.push(this.hit(pairs[at], pairs[at + 1], text));
        open = open.filter(([, pairs]) => pairs.length > at + 2);
      }
      return hits;
    };
    return { title, total: sum(groups, ([, pairs]) => pairs.length / 2), first };
  }

  private named(terms: string[]): Section {
    const found = matching(this.testNames, terms).flatMap((at) => this.tests[at] ?? []);
    const hitOf = ({ name, nodes: [id = "", other] = [] }: Result): Hit => {
      const node = other ? undefined : byId.get(id);
      return {
        title: name,
        icon: "check",
        node,
        href: node ? href(["node", id], { tab: "tests" }) : href(["run"], { q: name }),
      };
    };
    return { title: "Tests", total: found.length, first: (count) => found.slice(0, count).map(hitOf) };
  }

  private hit(number = 0, name = NO_COLUMN, text?: string): Hit {
    const [node, column] = [nodeAt(number), this.part.columns[name]?.[0]];
    const title = column ? `${node.label}.${column}` : node.label;
    return { title, icon: column ? "column" : node.kind, href: nodeHref(node.id, column), node, text };
  }

  /** Gives a test of whether a node's name has some terms. It looks at each name once for each set of terms. */
  private nodeFilter(): (terms: string[]) => (number: number) => boolean {
    const known = new Map<string, Set<number>>();
    return (terms) => {
      const fitting = known.get(terms.join()) ?? new Set(matching(this.labels, terms));
      known.set(terms.join(), fitting);
      return (number) => fitting.has(number);
    };
  }
}
