import type { EdgeKind, Origin, Point, Test } from "../data/shapes";
import { byId, isMesh, isSensitive, labelOf, type Node, projectOf } from "../data/site";
import { EDGES, percent, WAYS } from "../data/words";
import { href, nodeHref } from "../routes";
import { Icon } from "./Icon";

export const laneColour = (lane: number): string => `--lane-${lane % 8}`;

export function NodeLink({ node }: { node: Node }) {
  return (
    <a class="node-link" href={nodeHref(node.id)} title={node.label}>
      <Icon name={node.kind} />
      <span>{node.label}</span>
    </a>
  );
}

export function ColumnLink({ node, column }: Point) {
  if (!byId.has(node)) return <code>{column}</code>;
  return (
    <a class="column-link" href={nodeHref(node, column)}>
      {labelOf(node)}
      {column && <b>.{column}</b>}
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
  if (!onColumn)
    return (
      <a class="badge" href={href(["browse", "tag", tag])}>
        {tag}
      </a>
    );
  if (!isSensitive(tag)) return <span class="badge">{tag}</span>;
  return (
    <a class="badge sensitive" href={href(["sensitive", tag.toLowerCase()])} title="See where this tag flows">
      <Icon name="shield" />
      {tag}
    </a>
  );
}

export function Status({ status, label }: Pick<Test, "status"> & { label?: string }) {
  const icon = status === "pass" ? "check" : status && status !== "skipped" ? "warning" : undefined;
  return (
    <span class="badge" data-status={status} title={status ? `Last result: ${status}` : "Not in the last run"}>
      {icon && <Icon name={icon} />}
      {label ?? (status || "not run")}
    </span>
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
