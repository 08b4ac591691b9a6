import { nodeAt, site } from "../data/site";
import { capitalized } from "../data/words";
import { Empty } from "../ui/Empty";
import { NodeLink, ProjectMark } from "../ui/marks";
import { PageHead } from "../ui/PageHead";
import { type Cells, Table } from "../ui/Table";

const CELLS: Cells<[number, string]> = {
  Model: ([at]) => (
    <span class="row">
      <NodeLink node={nodeAt(at)} /> <ProjectMark node={nodeAt(at)} />
    </span>
  ),
  Reason: ([, problem]) => capitalized(problem),
};

export function Untraced() {
  return (
    <div class="page">
      <PageHead
        title="Untraced models"
        lead="Where a model's SQL cannot be traced, trails stop, and its columns inherit by name alone."
      />
      {site.untraced.length ? (
        <Table items={site.untraced} cells={CELLS} />
      ) : (
        <div class="card">
          <Empty icon="check" title="Every model was traced">
            Each column's trail is read from the SQL.
          </Empty>
        </div>
      )}
    </div>
  );
}
