import type { ComponentChildren } from "preact";
import type { EdgeKind, FileLine, Origin, Point, Test } from "../data/shapes";
import { byId, isMesh, isSensitive, labelOf, type Node, projectOf, site } from "../data/site";
import { counted, EDGES, percent, WAYS } from "../data/words";
import { href, nodeHref } from "../routes";
import { Icon } from "./Icon";

export const laneColour = (lane: number): string => `--lane-${lane % 8}`;

/** A long name or path breaks between its words. */
export function Name({ text }: { text: string }) {
  return (
    <span class="long-name">
      {text.length < 24
        ? text
        : text.split(/(?<=[_/.])(?![_/.])/).flatMap((part, at) => (at ? [<wbr key={at} />, part] : part))}
    </span>
  );
}

export function NodeLink({ node }: { node: Node }) {
  return (
    <a class="node-link" href={nodeHref(node.id)} title={node.label}>
      <Icon name={node.kind} />
      <Name text={node.label} />
    </a>
  );
}

export function ColumnLink({ node, column }: Point) {
  if (!byId.has(node)) return <code>{column}</code>;
  return (
    <a class="column-link" href={nodeHref(node, column)}>
      <Name text={labelOf(node)} />
      {column && (
        <b>
          <wbr />
          <Name text={`.${column}`} />
        </b>
      )}
    </a>
  );
}

export function ProjectMark({ node }: { node?: Node }) {
  if (!node || !isMesh()) return null;
  return (
    <span class="project-mark" style={{ "--lane": `var(${laneColour(node.lane)})` }}>
      {projectOf(node)}
    </span>
  );
}

export function KindMark({ kind }: { kind: EdgeKind }) {
  return (
    <span class={`kind-mark ${kind}`} title={EDGES[kind]}>
      {kind}
    </span>
  );
}

export function Tag({ tag, onColumn }: { tag: string; onColumn?: boolean }) {
  if (isSensitive(tag)) {
    return (
      <a class="badge sensitive" href={href(["sensitive", tag.toLowerCase()])} title="See where this tag flows">
        <Icon name="shield" />
        {tag}
      </a>
    );
  }
  return onColumn ? (
    <span class="badge">{tag}</span>
  ) : (
    <a class="badge" href={href(["browse", "tag", tag])}>
      {tag}
    </a>
  );
}

export function Status({ status, label, title }: { status?: string; label: string; title?: string }) {
  const icon = status === "pass" ? "check" : ["error", "fail", "warn", "skipped"].includes(status ?? "") && "warning";
  return (
    <span class="badge" data-status={status} title={title}>
      {icon && <Icon name={icon} />}
      {label}
    </span>
  );
}

/** The badge has the test's result, or else the `label`. */
export function TestStatus({ test, label }: { test: Test; label?: string }) {
  const result = test.failures ? `${test.status}: ${counted(test.failures, "row")}` : test.status || "not run";
  const full = test.stale ? `${result}, but the SQL may have changed since` : result;
  const status = test.stale && test.status === "pass" ? "stale" : test.status;
  return <Status status={status} label={label ?? full} title={label && `Last result: ${full}`} />;
}

export function FileLink({ place: [name, path, line] }: { place: FileLine }) {
  const project = site.projects.find((one) => one.name === name);
  const isInRepository = !path.startsWith("../") && !project?.packages.some((folder) => path.startsWith(folder));
  const filled = { path: path.split("/").map(encodeURIComponent).join("/"), line: String(line || 1) };
  const url = isInRepository && project?.file_url.replace(/\{(path|line)\}/g, (_, key: "path" | "line") => filled[key]);
  const text = `${isMesh() ? `${project?.label ?? name}: ` : ""}${path}${line ? `:${line}` : ""}`;
  return url ? (
    <a class="file" href={url} target="_blank" rel="noopener noreferrer">
      <Name text={text} />
    </a>
  ) : (
    <span class="file">
      <Name text={text} />
    </span>
  );
}

export function Notice({ children }: { children: ComponentChildren }) {
  return (
    <div class="notice" role="note">
      <Icon name="warning" />
      <div>{children}</div>
    </div>
  );
}

export function OriginNote({ origin, holder }: { origin: Origin; holder: Node }) {
  const node = byId.get(origin.node);
  return (
    <span class="origin">
      <Icon name="inherit" />
      <span>
        {node ? WAYS[origin.way] : WAYS.dictionary} {node && node !== holder && <ColumnLink {...origin} />}{" "}
        {node?.lane !== holder.lane && <ProjectMark node={node} />}
      </span>
    </span>
  );
}

export function Meter({ part, whole }: { part: number; whole: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: whole ? percent(part, whole) : 0 }} />
    </span>
  );
}
