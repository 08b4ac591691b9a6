import { byId } from "../../data/site";
import type { Stop, Trail } from "../../data/trail";
import { edgeKey, WITHIN } from "../../graph/nodeScene";
import { useFirst } from "../../ui/controls";
import { ColumnLink, KindMark, ProjectMark } from "../../ui/marks";
import { Sql } from "../../ui/Sql";

const DEEPEST_OPEN = 2;

export function TrailList({ trail }: { trail: Trail }) {
  return (
    <>
      <Forks from={trail.start} stops={trail.start.next} depth={0} />
      {trail.isCut && <p class="muted">The trail goes on. Open a column on it to follow it further.</p>}
    </>
  );
}

function Forks({ from, stops, depth }: { from: Stop; stops: Stop[]; depth: number }) {
  const [shown, more] = useFirst(stops, depth < DEEPEST_OPEN ? 6 : 0);
  return (
    <div class="forks">
      {shown.map((stop, at) => (
        <Run key={at} from={from} first={stop} depth={depth} />
      ))}
      {more}
    </div>
  );
}

/** A stretch without forks is one list, so that a long trail does not drift to the right. */
function Run({ from, first, depth }: { from: Stop; first: Stop; depth: number }) {
  const run = [first];
  let onward = first.next;
  while (onward.length === 1 && onward[0]) {
    run.push(onward[0]);
    onward = onward[0].next;
  }
  return (
    <ol class="trail">
      {run.map((stop, at) => (
        <li key={at}>
          <Step stop={stop} from={run[at - 1] ?? from} />
          {at === run.length - 1 && onward.length > 0 && <Forks from={stop} stops={onward} depth={depth + 1} />}
        </li>
      ))}
    </ol>
  );
}

function Step({ stop, from }: { stop: Stop; from: Stop }) {
  const [node, reader] = [byId.get(stop.link.node), byId.get(from.link.node)];
  const edge = node && reader ? edgeKey(node, reader) : WITHIN;
  const isEnd = !stop.column?.inputs;
  return (
    <>
      <div class="row">
        <KindMark kind={stop.link.kind} />
        <ColumnLink {...stop.link} />
        <ProjectMark node={node} />
        {edge !== WITHIN && (
          <span class={`seam ${edge.tone}`} title={edge.meaning}>
            {node?.lane === reader?.lane ? "inferred" : "across projects"}
          </span>
        )}
        {isEnd ? (
          <span class="badge strong">{node?.kind === "model" ? "starts here" : node?.kind}</span>
        ) : (
          stop.isRepeat && <small class="muted">shown elsewhere on this trail</small>
        )}
      </div>
      {stop.column?.expression && (
        <span class="expression" title={stop.column.expression}>
          <Sql code={stop.column.expression.slice(0, 240)} />
        </span>
      )}
    </>
  );
}
