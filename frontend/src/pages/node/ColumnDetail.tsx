import type { Column } from "../../data/shapes";
import { byId, known, type Node } from "../../data/site";
import { trailTo } from "../../data/trail";
import { capitalized } from "../../data/words";
import { href } from "../../routes";
import { useFirst } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { Loading } from "../../ui/Loading";
import { ColumnLink, FileLink, KindMark, OriginNote, ProjectMark, Tag } from "../../ui/marks";
import { Pairs } from "../../ui/Pairs";
import { Sql } from "../../ui/Sql";
import { Neighbours } from "./Facts";
import { TrailList } from "./TrailList";

export function ColumnDetail({ node, column }: { node: Node; column: Column }) {
  const [readers, moreReaders] = useFirst(column.readers ?? [], 8);
  const inheritedTags = Object.entries(column.tags ?? {}).flatMap(([tag, origin]) => (origin ? { tag, origin } : []));
  const parts = {
    Expression: column.expression && (
      <pre class="snippet">
        <Sql code={column.expression} />
      </pre>
    ),
    "Comes from": column.inputs ? (
      <Loading load={() => trailTo({ node: node.id, column: column.name })}>
        {(trail) => <TrailList trail={trail} />}
      </Loading>
    ) : (
      <span class="muted">
        {column.problem ? `${capitalized(column.problem)}.` : "No column upstream is known to lead here."}
      </span>
    ),
    "Goes to": readers.length > 0 && (
      <ul>
        {readers.map((link) => (
          <li key={`${link.node} ${link.column}`} class="row">
            <KindMark kind={link.kind} /> <ColumnLink {...link} /> <ProjectMark node={byId.get(link.node)} />
          </li>
        ))}
        {moreReaders && <li>{moreReaders}</li>}
      </ul>
    ),
    "Filters or joins": column.steers && <Neighbours of={node} list={known(column.steers)} />,
    "May be read by": column.untraced && <Neighbours of={node} list={known(column.untraced)} />,
    Description: column.text && (
      <span class="muted">
        {column.origin ? <OriginNote origin={column.origin} holder={node} /> : "Written here."}
        {column.unwritten && (
          <>
            Not in this node's YAML yet: <code>osmo yaml refactor</code> writes it.
          </>
        )}
      </span>
    ),
    [column.text ? "Edit it in" : "Describe it in"]: column.edit?.map((place, at) => (
      <p key={at}>
        <FileLink place={place} /> {at > 0 && <span class="muted">has the doc block.</span>}
      </p>
    )),
    Candidates: column.rivals?.map((rival) => (
      <p key={`${rival.node} ${rival.column}`}>
        <ColumnLink {...rival} /> {rival.text}
      </p>
    )),
    Tags:
      inheritedTags.length > 0 &&
      inheritedTags.map(({ tag, origin }) => (
        <div key={tag} class="row">
          <Tag tag={tag} onColumn /> <OriginNote origin={origin} holder={node} />
        </div>
      )),
    Meta: column.meta && <Pairs pairs={column.meta} />,
  };
  return (
    <div class="column-detail">
      <dl>
        {Object.entries(parts).map(
          ([name, part]) =>
            part && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{part}</dd>
              </div>
            ),
        )}
      </dl>
      <a class="button" href={href(["dag"], { node: node.id, column: column.name })}>
        <Icon name="graph" /> Follow it in the graph
      </a>
    </div>
  );
}
