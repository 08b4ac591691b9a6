import { reach } from "../data/collections";
import { byId, loadPart, type Node, nodes } from "../data/site";
import { defaultMethod, METHODS, type Resource } from "./selectorMethods";

const TERM = /^(@)?(?:(\d*)(\+))?(?:([\w.]+):)?(.*?)(?:(\+)(\d*))?$/;
const FLAGS: Record<string, boolean> = {
  "-s": true,
  "--select": true,
  "-m": true,
  "--models": true,
  "--exclude": false,
};

export const drawable = (): Node[] => nodes.filter((node) => node.kind !== "macro");

let resources: Resource[] | undefined;

async function loadResources(): Promise<Resource[]> {
  const listed = await loadPart("selection");
  if (resources) return resources;
  const all = listed.map((one, at): Resource => {
    const node = nodes[at];
    const { kind = "", pack = "", path = "", tags = [] } = node ?? one;
    const { fqn = [], patch = "", group = "", access = "", versioned = false } = one;
    return { node, kind, pack, path, tags, fqn, patch, group, access, versioned, parents: [], children: [] };
  });
  for (const [at, resource] of all.entries()) {
    const numbers = resource.node?.parents.map((parent) => parent.number) ?? listed[at]?.parents ?? [];
    resource.parents = numbers.flatMap((number) => all[number] ?? []);
    for (const parent of resource.parents) parent.children.push(resource);
  }
  resources = all.filter(({ kind }) => kind !== "macro");
  return resources;
}

/** Takes what follows `dbt ls`. As there, a space unites and a comma intersects. */
export async function select(selector: string, followsInferred = false): Promise<Set<Node>> {
  const [included, excluded] = termsOf(selector);
  if (!included.length && !excluded.length) return new Set(drawable());
  const all = await loadResources();
  const union = (terms: string[]) =>
    terms.flatMap((term) => {
      const [first = [], ...others] = term.split(",").map((part) => expanded(part, all, followsInferred));
      return [...first].filter((resource) => others.every((other) => other.has(resource)));
    });
  const unwanted = new Set(union(excluded));
  const wanted = (included.length ? union(included) : all).filter((resource) => !unwanted.has(resource));
  return new Set(wanted.flatMap(({ node }) => node ?? []));
}

function termsOf(selector: string): [included: string[], excluded: string[]] {
  const [included, excluded]: [string[], string[]] = [[], []];
  // dbt splits a quoted selector at its spaces too.
  const words = selector
    .replace(/^\s*dbt\s+\w+|["'“”‘’]/g, "")
    .replace(/(^|\s)(--\w+)=/g, "$1$2 ")
    .split(/\s+/);
  let isIncluded = true;
  for (const word of words.filter(Boolean)) {
    if (!word.startsWith("-")) (isIncluded ? included : excluded).push(word);
    else if (Object.hasOwn(FLAGS, word)) isIncluded = Boolean(FLAGS[word]);
    else throw new Error(`“${word}” is not known here. Use --select and --exclude.`);
  }
  return [included, excluded];
}

function expanded(term: string, all: Resource[], followsInferred: boolean): Set<Resource> {
  const [, at, upDepth, up, method, value = "", down, downDepth] = TERM.exec(term) ?? [];
  if (at && down) throw new Error(`“${term}” cannot have both @ and +.`);
  const found = matching(method ?? (byId.has(value) ? "id" : defaultMethod(value)), value, all);
  const isFollowed = (parent: Resource, child: Resource) =>
    followsInferred || !parent.node || !child.node?.inferred?.has(parent.node);
  const above = (start: Iterable<Resource>, depth?: string) =>
    reach(start, (one) => one.parents.filter((parent) => isFollowed(parent, one)), Number(depth || Infinity));
  const below = (start: Iterable<Resource>, depth?: string) =>
    reach(start, (one) => one.children.filter((child) => isFollowed(one, child)), Number(depth || Infinity));
  if (at) return above(below(found));
  return new Set([...found, ...(up ? above(found, upDepth) : []), ...(down ? below(found, downDepth) : [])]);
}

/** dbt only warns of a selector that matches nothing. Here that would look like an answer. */
function matching(method: string, value: string, all: Resource[]): Resource[] {
  const matcher = Object.hasOwn(METHODS, method) && METHODS[method];
  if (!matcher) throw new Error(`“${method}:” is not known here. Try ${Object.keys(METHODS).join(":, ")}:.`);
  const found = all.filter(matcher(value, all));
  if (found.length) return found;
  const isSource =
    method === "fqn" && nodes.some((node) => node.kind === "source" && `${node.label}.`.startsWith(`${value}.`));
  const hint = isSource ? ` For a source, write source:${value}.` : "";
  throw new Error(
    value
      ? `No node has the ${method === "fqn" ? "name" : method} “${value}”.${hint}`
      : "A selector has an empty part.",
  );
}
