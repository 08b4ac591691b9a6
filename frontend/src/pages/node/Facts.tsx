import type { Page } from "../../data/shapes";
import { known, type Node } from "../../data/site";
import { useFirst } from "../../ui/controls";
import { FileLink, NodeLink, ProjectMark } from "../../ui/marks";

export function Facts({ node, page }: { node: Node; page: Page }) {
  const facts = Object.entries({
    ...page.facts,
    File: page.entry?.[1] !== node.path && (page.file ? <FileLink place={page.file} /> : node.path),
    YAML: page.entry && <FileLink place={page.entry} />,
  }).filter(([, value]) => value);
  const neighbours = Object.entries({
    Reads: node.parents,
    "Read by": node.children,
    "Called by": known(page.callers ?? []),
  }).filter(([, list]) => list.length);
  return (
    <>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {name === "Link" && typeof value === "string" && /^https?:\/\//i.test(value) ? (
                <a href={value} target="_blank" rel="noopener noreferrer">
                  {value}
                </a>
              ) : (
                value
              )}
            </dd>
          </div>
        ))}
      </dl>
      {neighbours.length > 0 && (
        <dl class="facts wide">
          {neighbours.map(([name, list]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Neighbours of={node} list={list} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

export function Neighbours({ of, list }: { of: Node; list: Node[] }) {
  const [shown, more] = useFirst(list, 5);
  return (
    <div class="row">
      {shown.map((node) => (
        <span key={node.id} class="chip">
          <NodeLink node={node} />
          {node.lane !== of.lane && <ProjectMark node={node} />}
        </span>
      ))}
      {more}
    </div>
  );
}
