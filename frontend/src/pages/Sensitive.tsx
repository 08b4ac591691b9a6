import { groupBy, reach } from "../data/collections";
import type { Carrier, Parts } from "../data/shapes";
import { isTable, known, loadPages, loadPart, type Node, site } from "../data/site";
import { keyOf } from "../data/trail";
import { counted } from "../data/words";
import { Diagram } from "../diagram/Diagram";
import type { Scene } from "../diagram/scene";
import { columnLegend, columnScene } from "../graph/columnScene";
import { go, href, nodeHref, type Route } from "../routes";
import { Tabs } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { NodeLink, ProjectMark } from "../ui/marks";
import { PageHead } from "../ui/PageHead";
import { type Cells, Table } from "../ui/Table";

const MOST_DRAWN = 1500;

const isStart = ([, , starts]: Carrier) => starts;

const CELLS: Cells<[Node, Carrier[]]> = {
  Table: ([node]) => (
    <span class="row">
      <NodeLink node={node} /> <ProjectMark node={node} />
    </span>
  ),
  "Tagged here": ([, carriers]) => <Names carriers={carriers.filter(isStart)} />,
  "Reached from upstream": ([, carriers]) => <Names carriers={carriers.filter((one) => !isStart(one))} />,
};

export function Sensitive({ route }: { route: Route }) {
  return (
    <div class="page">
      <PageHead
        title="Sensitive data"
        lead="A sensitive tag follows its value everywhere: through renames, hashes and sums, and across projects."
      />
      <Loading load={() => loadPart("flows")}>{(flows) => <Flows flows={flows} chosen={route.parts[0]} />}</Loading>
    </div>
  );
}

function Flows({ flows, chosen }: { flows: Parts["flows"]; chosen?: string }) {
  const all = Object.entries(flows).sort(([, a], [, b]) => b.length - a.length);
  const [tag, carriers] = all.find(([one]) => one === chosen) ?? all[0] ?? [];
  if (!carriers) {
    return (
      <div class="card">
        <Empty icon="shield" title="No column has a sensitive tag">
          Tag a column with one of {site.sensitiveTags.join(", ")}, and this page shows every place that it reaches.
        </Empty>
      </div>
    );
  }
  const holders = [...groupBy(carriers, ([node]) => node)].flatMap(([id, own]) =>
    known([id]).map((node): [Node, Carrier[]] => [node, own]),
  );
  holders.sort(([, a], [, b]) => Number(b.some(isStart)) - Number(a.some(isStart)));
  const tables = holders.map(([node]) => node);
  const readers = [...reach(tables, (node) => node.children.filter((child) => !isTable(child)))].filter(
    (node) => !isTable(node),
  );
  return (
    <>
      <Tabs
        label="Tags"
        tabs={all.map(([one, { length }]) => ({
          label: one,
          count: length,
          href: href(["sensitive", one]),
          isCurrent: one === tag,
        }))}
      />
      <p>
        <b>{tag}</b> starts in {counted(carriers.filter(isStart).length, "column")}, and is in{" "}
        {counted(carriers.length, "column")} of {counted(tables.length, "table")} in all.
      </p>
      {tables.length <= MOST_DRAWN && (
        <Loading load={() => flowScene([...tables, ...readers], carriers)}>
          {(scene) => (
            <Diagram
              name="Sensitive data"
              isInline
              scene={scene}
              legend={columnLegend().filter((key) => key.tone !== "indirect")}
              onOpen={(box, row) => go(nodeHref(box.id, row?.key))}
            />
          )}
        </Loading>
      )}
      <Table items={holders} cells={CELLS} />
      {readers.length > 0 && (
        <section>
          <h2>Exposures and metrics that read these tables</h2>
          <div class="row">
            {readers.map((node) => (
              <NodeLink key={node.id} node={node} />
            ))}
          </div>
        </section>
      )}
    </>
  );
}

function Names({ carriers }: { carriers: Carrier[] }) {
  return (
    <span class="row">
      {carriers.map(([node, column]) => (
        <a key={column} class="column-link" href={nodeHref(node, column)}>
          <b>{column}</b>
        </a>
      ))}
    </span>
  );
}

async function flowScene(shown: Node[], carriers: Carrier[]): Promise<Scene> {
  const pages = await loadPages(shown);
  const starts = new Map(carriers.map(([node, column, start]) => [keyOf(node, column), start]));
  const tagged = (node: Node) =>
    pages.get(node.id)?.columns?.filter((column) => starts.has(keyOf(node.id, column.name))) ?? [];
  const columns = new Map(shown.map((node) => [node, tagged(node)]));
  return columnScene({
    pages,
    columns,
    showsFilters: false,
    isFocus: (node, column) => Boolean(starts.get(keyOf(node.id, column.name))),
  });
}
