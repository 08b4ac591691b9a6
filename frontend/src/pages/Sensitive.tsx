import { groupBy, reach } from "../data/collections";
import type { Holder, Parts } from "../data/shapes";
import { byId, isSensitive, isTable, loadPages, loadPart, type Node, site } from "../data/site";
import { keyOf } from "../data/trail";
import { counted } from "../data/words";
import { Diagram } from "../diagram/Diagram";
import type { Scene } from "../diagram/scene";
import { columnLegend, columnScene } from "../graph/columnScene";
import { go, href, nodeHref, type Route } from "../routes";
import { Tabs } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { NodeLink, Notice, ProjectMark, Status } from "../ui/marks";
import { PageHead } from "../ui/PageHead";
import { type Cells, Table } from "../ui/Table";
import { Neighbours } from "./node/Facts";

const MOST_DRAWN = 1500;

type Held = [Node, Holder[]];

const isStart = ([, , , origin]: Holder) => !origin;
const isUnknown = ([, , status]: Holder) => status === "unknown";
const below = (node: Node) => [...reach([node], (one) => one.children)].slice(1);

function byTable(holders: Holder[]): Held[] {
  return [...groupBy(holders, ([node]) => byId.get(node))].filter((held): held is Held => Boolean(held[0]));
}

const tableCell = ([node]: Held) => (
  <span class="row">
    <NodeLink node={node} /> <ProjectMark node={node} />
  </span>
);

const CELLS: Cells<Held> = {
  Table: tableCell,
  "Tagged here": ([, holders]) => <Names holders={holders.filter(isStart)} />,
  "Reached from upstream": ([, holders]) => <Names holders={holders.filter((one) => !isStart(one))} />,
};

const UNKNOWN_CELLS: Cells<Held> = {
  Model: tableCell,
  "May read": ([, holders]) => <span class="long-name">{holders.map(([, , , origin]) => origin).join(", ")}</span>,
  "Below it": ([node]) => (
    <Neighbours of={node} list={below(node).sort((a, b) => Number(isTable(a)) - Number(isTable(b)))} />
  ),
};

export function Sensitive({ route }: { route: Route }) {
  return (
    <div class="page">
      <PageHead
        title="Sensitive data"
        lead="A sensitive tag follows its value through renames, hashes and sums, and across projects."
      />
      <Loading load={() => loadPart("sensitive")}>
        {(tags) => <Tags tags={tags} chosen={route.parts.join("/").toLowerCase()} />}
      </Loading>
    </div>
  );
}

function Tags({ tags, chosen }: { tags: Parts["sensitive"]; chosen: string }) {
  const all = Object.entries(tags).sort(([, a], [, b]) => b.length - a.length);
  const [tag = chosen, holders] = (chosen ? all.find(([one]) => one === chosen) : all[0]) ?? [];
  const tabs = all.map(([one, { length }]) => ({
    label: one,
    count: length,
    href: href(["sensitive", one]),
    isCurrent: one === tag,
  }));
  return (
    <>
      {tabs.length > 0 && <Tabs label="Tags" tabs={tabs} />}
      {holders ? (
        <Flow tag={tag} holders={holders} />
      ) : (
        <div class="card">
          <Empty
            icon="shield"
            title={
              tag && !isSensitive(tag)
                ? `${tag} is not followed as a sensitive tag`
                : `Nothing is marked as ${tag || "sensitive"}`
            }
          >
            osmo follows only what someone has marked. Tag a column with one of {site.sensitiveTags.join(", ")}, and
            this page shows every place that it reaches.
          </Empty>
        </div>
      )}
    </>
  );
}

function Flow({ tag, holders }: { tag: string; holders: Holder[] }) {
  const sure = holders.filter((one) => !isUnknown(one));
  const [held, unknown] = [byTable(sure), byTable(holders.filter(isUnknown))];
  held.sort(([, a], [, b]) => Number(b.some(isStart)) - Number(a.some(isStart)));
  const [tables, doubtful] = [
    held.map(([node]) => node),
    reach(
      unknown.map(([node]) => node),
      (node) => node.children,
    ),
  ];
  const others = (node: Node) => node.children.filter((child) => !isTable(child));
  const readers = [...reach(tables, others)].filter((node) => !isTable(node));
  const columns = sure.filter(([, column]) => column);
  const drawn = new Set([...tables, ...readers, ...doubtful]);
  return (
    <>
      <p>
        <b>{tag}</b> starts in {counted(columns.filter(isStart).length, "column")}, and is in{" "}
        {counted(columns.length, "column")} of {counted(byTable(columns).length, "table")} in all.{" "}
        {sure.length > columns.length &&
          `It is also on ${counted(sure.length - columns.length, "whole table")}, and a table's tag is not followed further.`}
      </p>
      {unknown.length > 0 && (
        <>
          <Notice>
            osmo cannot tell where this data goes in {counted(unknown.length, "model")}, so it may be in any of their
            columns and in everything below them.
          </Notice>
          <Table items={unknown} cells={UNKNOWN_CELLS} step={10} />
        </>
      )}
      {drawn.size <= MOST_DRAWN && (
        <Loading load={() => flowScene(drawn, doubtful, columns)}>
          {(scene) => (
            <Diagram
              name="Sensitive data"
              title={`Where ${tag} data goes`}
              isInline
              scene={scene}
              legend={columnLegend().filter((key) => key.tone !== "indirect")}
              onOpen={(box, row) => go(nodeHref(box.id, row?.isAside ? "" : row?.key))}
            />
          )}
        </Loading>
      )}
      <Table items={held} cells={CELLS} />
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

function Names({ holders }: { holders: Holder[] }) {
  return (
    <span class="row">
      {holders.map(([node, column, status]) => (
        <span key={column}>
          <a class="column-link" href={nodeHref(node, column)}>
            <b>{column || "the whole table"}</b>
          </a>{" "}
          {status === "waived" && <Status label="waived" title="drop-tags keeps the tag off this column" />}
          {status === "not tagged" && <Status status="warn" label="not in the YAML" />}
        </span>
      ))}
    </span>
  );
}

async function flowScene(shown: Set<Node>, doubtful: Set<Node>, holders: Holder[]): Promise<Scene> {
  const pages = await loadPages(shown);
  const starts = new Map(holders.map((holder) => [keyOf(holder[0], holder[1]), isStart(holder)]));
  const tagged = (node: Node) =>
    pages.get(node.id)?.columns?.filter((column) => starts.has(keyOf(node.id, column.name))) ?? [];
  return columnScene({
    pages,
    columns: new Map([...shown].map((node) => [node, tagged(node)])),
    showsFilters: false,
    joins: (_, node) => doubtful.has(node) || !isTable(node),
    remark: (node) => (doubtful.has(node) ? "may hold it" : undefined),
    isFocus: (node, column) => Boolean(starts.get(keyOf(node.id, column.name))),
  });
}
