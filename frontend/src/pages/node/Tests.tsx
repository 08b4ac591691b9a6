import type { Page, Test } from "../../data/shapes";
import type { Node } from "../../data/site";
import { counted } from "../../data/words";
import { nodeHref } from "../../routes";
import { Empty } from "../../ui/Empty";
import { Status } from "../../ui/marks";
import { Pairs } from "../../ui/Pairs";
import { type Cells, Table } from "../../ui/Table";

export function Tests({ node, page }: { node: Node; page: Page }) {
  const cells: Cells<Test> = {
    Test: (test) => <b>{test.name}</b>,
    Column: (test) =>
      test.column && (
        <a class="column-link" href={nodeHref(node.id, test.column)}>
          <b>{test.column}</b>
        </a>
      ),
    About: (test) => (
      <>
        {test.description}
        <Pairs pairs={{ ...test.arguments, ...(test.path && { file: test.path }) }} />
      </>
    ),
    "Last result": (test) => (
      <Status
        status={test.status}
        label={test.failures ? `${test.status}: ${counted(test.failures, "row")}` : undefined}
      />
    ),
  };
  if (page.tests) return <Table items={page.tests} cells={cells} />;
  return (
    <div class="card">
      <Empty icon="check" title="No tests">
        A good start is <code>unique</code> and <code>not_null</code> on its key.
      </Empty>
    </div>
  );
}
