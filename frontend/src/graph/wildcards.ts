const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function source(pattern: string, character: string): string {
  return pattern.replace(/\*+|\?|\[(!?)(.[^\]]*)\]|./gs, (part, not?: string, set?: string) => {
    if (set) return `[${not ? "^" : ""}${set.replace(/[\\^[\]]/g, "\\$&")}]`;
    return part.startsWith("*") ? `${character}*` : part === "?" ? character : escaped(part);
  });
}

/** As Python's `fnmatch`, which dbt uses for names. */
export function namePattern(pattern: string): (name: string) => boolean {
  const expression = new RegExp(`^${source(pattern, ".")}$`, "s");
  return (name) => expression.test(name);
}

/** As Python's `Path.glob`, where only `**` crosses folders. */
export function pathPattern(pattern: string): (path: string) => boolean {
  const parts = pattern.split(/[\\/]/).filter((part) => part && part !== ".");
  const sources = parts.map((part) => (part === "**" ? "([^/]+/)*" : `${source(part, "[^/]")}/`));
  const expression = new RegExp(`^${sources.join("")}$`);
  return (path) => expression.test(`${path}/`);
}
