import type { Page, Test } from "../../data/shapes";
import type { Node } from "../../data/site";
import { nodeHref } from "../../routes";
import { Empty } from "../../ui/Empty";
import { Name, TestStatus } from "../../ui/marks";
import { Pairs } from "../../ui/Pairs";
import { type Cells, Table } from "../../ui/Table";

export function Tests({ node, page }: { node: Node; page: Page }) {
  const cells: Cells<Test> = {
    Test: (test) => (
      <>
        <b>
          <Name text={test.name} />
        </b>
        {test.own_name !== test.name && (
          <p class="muted">
            <Name text={test.own_name ?? ""} />
          </p>
        )}
      </>
    ),
    Column: (test) =>
      test.column && (
        <a class="column-link" href={nodeHref(node.id, test.column)}>
          <b>{test.column}</b>
        </a>
      ),
    About: (test) =>
      (test.description || test.arguments || test.path) && (
        <>
          {test.description}
          <Pairs pairs={{ ...test.arguments, ...(test.path && { file: test.path }) }} />
        </>
      ),
    "Last result": (test) => <TestStatus test={test} />,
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
