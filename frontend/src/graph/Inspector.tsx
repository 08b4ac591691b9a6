import { excerpt } from "../data/markdown";
import { loadPage, type Node } from "../data/site";
import type { Box, Side } from "../diagram/scene";
import { href } from "../routes";
import { IconButton } from "../ui/Icon";
import { Loading } from "../ui/Loading";
import { NodeLink, ProjectMark } from "../ui/marks";

interface Props {
  node: Node;
  box: Box;
  onGrow: (side: Side) => void;
  onHide: () => void;
  onClose: () => void;
}

export function Inspector({ node, box, onGrow, onHide, onClose }: Props) {
  return (
    <aside class="inspector card" aria-label="The chosen node">
      <header>
        <NodeLink node={node} />
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <p class="muted">
        {box.subtitle} <ProjectMark node={node} />
      </p>
      {node.summary && <p>{excerpt(node.summary)}</p>}
      <div class="row">
        {(["up", "down"] as const).map((side) =>
          box.hidden?.[side] ? (
            <button key={side} type="button" class="button" onClick={() => onGrow(side)}>
              +{box.hidden[side]} {side}stream
            </button>
          ) : null,
        )}
        <a class="button" href={href(["dag"], { node: node.id })}>
          Centre
        </a>
        <a class="button" href={href(["dag"], { select: `+id:${node.id.replace(/[^\w.]/g, "?")}+`, inferred: "1" })}>
          Whole lineage
        </a>
        {box.hidden && (
          <button type="button" class="button" onClick={onHide}>
            Hide
          </button>
        )}
      </div>
      {node.columns > 0 && <h2>Follow a column</h2>}
      <Loading key={node.id} load={() => loadPage(node)}>
        {(page) => (
          <ul>
            {page.columns?.map((column) => (
              <li key={column.name}>
                <a class="item" href={href(["dag"], { node: node.id, column: column.name })}>
                  <span>{column.name}</span>
                  <small>{column.type}</small>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Loading>
    </aside>
  );
}
