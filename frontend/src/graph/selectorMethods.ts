// What each of dbt's selector methods matches. Tests compare these with `dbt ls`.
import type { Selectable } from "../data/shapes";
import { type Node, site } from "../data/site";
import { namePattern, pathPattern } from "./wildcards";

/** A node, or a test or saved query, which has no `node`. */
export interface Resource extends Required<Omit<Selectable, "parents">> {
  node?: Node;
  parents: Resource[];
  children: Resource[];
}

type Method = (value: string, all: Resource[]) => (resource: Resource) => boolean;

const withFolders = (path: string) => path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));

const byName =
  (namesOf: (resource: Resource) => (string | undefined)[]): Method =>
  (value) => {
    const fits = namePattern(value);
    return (resource) => namesOf(resource).some((name) => name && fits(name));
  };

const byFqn: Method = (value) => {
  const parts = value.split(".");
  const wild = parts.findIndex((part) => /[*?[\]]/.test(part));
  const [exact, fitsRest] = [wild < 0 ? parts : parts.slice(0, wild), namePattern(parts.slice(wild).join("."))];
  const fits = (fqn: string[], versioned: boolean) => {
    const name = fqn.at(versioned ? -2 : -1) ?? "";
    if (name === value || (versioned && fqn.slice(-2).join("_") === parts.slice(-2).join("_"))) return true;
    const flat = fqn.join(".").split(".");
    if (!fqn.length || flat.length < parts.length || exact.some((part, at) => flat[at] !== part)) return false;
    return wild < 0 || fitsRest(flat.slice(wild).join(".")) || (parts.length === 1 && fitsRest(name));
  };
  return ({ kind, fqn, versioned }) => kind !== "source" && (fits(fqn, versioned) || fits(fqn.slice(1), versioned));
};

/** dbt looks for the path in the project's own folder, and then takes the nodes of packages with that path too. */
const byPath: Method = (value, all) => {
  const own = all.filter(({ pack }) => site.projects.some((project) => project.name === pack));
  const paths = new Set(
    own.flatMap(({ path, patch }) => [...withFolders(path), ...withFolders(patch)]).filter(pathPattern(value)),
  );
  paths.delete("");
  return ({ path, patch }) => paths.has(patch) || withFolders(path).some((one) => paths.has(one));
};

/** The value has the last of these parts, or as many more before it as it likes. */
const byParts =
  (wanted: string, most: number): Method =>
  (value) => {
    const parts = wanted === "source" && !value.includes(".") ? [value, "*"] : value.split(".");
    if (parts.length > most) throw new Error(`“${wanted}:${value}” has more than ${most} parts.`);
    const patterns = parts.map(namePattern);
    return ({ kind, pack, fqn }) => {
      const names = [pack, ...fqn.slice(1 - most)].slice(-parts.length);
      return kind === wanted && patterns.every((fits, at) => fits(names[at] ?? ""));
    };
  };

export const METHODS: Record<string, Method> = {
  fqn: byFqn,
  path: byPath,
  file: byName(({ path }) => [path.replace(/.*\//, ""), path.replace(/.*\/|\.\w+$/g, "")]),
  tag: byName(({ tags }) => tags),
  source: byParts("source", 3),
  exposure: byParts("exposure", 2),
  metric: byParts("metric", 2),
  semantic_model: byParts("semantic_model", 2),
  package: byName(({ pack }) => [pack, site.projects.some(({ name }) => name === pack) ? "this" : ""]),
  group: byName(({ group }) => [group]),
  access: (value) => (resource) => resource.access === value,
  resource_type: (value) => (resource) => resource.kind === value,
  "config.materialized":
    (value) =>
    ({ kind, node }) =>
      kind !== "source" && (node?.materialized ?? kind) === value,
  // dbt has no such methods.
  id: byName(({ node }) => [node?.id]),
  project: byName(({ node }) => [node?.project]),
  community: byName(({ node }) => [node?.community]),
  schema: byName(({ node }) => [node?.schema]),
};

export function defaultMethod(value: string): string {
  return /[\\/]/.test(value) ? "path" : /\.(sql|py|csv)$/i.test(value) ? "file" : "fqn";
}
