import { useMemo, useState } from "preact/hooks";
import { GROUPINGS, type Group, type Grouping, groupAt, isGrouping, sortedByLabel } from "../data/groups";
import type { Node } from "../data/site";
import { capitalized, counted, number, percent } from "../data/words";
import { href, type Route } from "../routes";
import { Filter, Tabs, useFirst } from "../ui/controls";
import { Empty, NotFound } from "../ui/Empty";
import { Icon } from "../ui/Icon";
import { Meter, NodeLink, Status } from "../ui/marks";
import { Crumbs, PageHead } from "../ui/PageHead";
import { type Cells, Table } from "../ui/Table";

const CELLS: Cells<Node> = {
  Name: (node) => <NodeLink node={node} />,
  Description: (node) => <span class="muted">{node.summary}</span>,
  "Columns described": (node) =>
    node.columns > 0 && (
      <span class="share" title={`${node.described} of ${counted(node.columns, "column")}`}>
        <Meter part={node.described} whole={node.columns} />
        {percent(node.described, node.columns)}
      </span>
    ),
  Tests: (node) => node.tests > 0 && <Status status={node.status} label={number(node.tests)} />,
};

export function Browse({ route }: { route: Route }) {
  const [by = "folder", ...path] = route.parts;
  const group = isGrouping(by) && groupAt(by, path);
  return group ? <Listing by={by} group={group} /> : <NotFound name={route.parts.join("/")} />;
}

export function crumbsOf(by: Grouping, path: string[]): [string, string][] {
  return path.map((name, at) => [name, href(["browse", by, ...path.slice(0, at + 1)])]);
}

function Listing({ by, group }: { by: Grouping; group: Group }) {
  const [filter, setFilter] = useState("");
  const [groups, moreGroups] = useFirst(group.groups, 40);
  const sorted = useMemo(
    () => sortedByLabel(group.all).sort((a, b) => Number(a.kind === "macro") - Number(b.kind === "macro")),
    [group],
  );
  const found = sorted.filter((node) => `${node.label} ${node.summary}`.toLowerCase().includes(filter));
  const tabs = Object.keys(GROUPINGS).map((name) => ({
    label: capitalized(name),
    href: href(["browse", name]),
    isCurrent: name === by,
  }));
  return (
    <div class="page">
      {group.name && <Crumbs crumbs={[[`By ${by}`, href(["browse", by])], ...crumbsOf(by, group.path.slice(0, -1))]} />}
      <PageHead title={group.name || "Browse"} lead={counted(group.all.length, "node")}>
        {group.all.some((node) => node.kind !== "macro") && (
          <a class="button" href={href(["dag"], { group: [by, ...group.path] })}>
            <Icon name="graph" /> Show in the graph
          </a>
        )}
      </PageHead>
      {!group.name && <Tabs label="Browse by" tabs={tabs} />}
      <div class="row">
        {groups.map((inner) => (
          <a key={inner.name} class="button" href={href(["browse", by, ...inner.path])}>
            <Icon name="folder" /> <span>{inner.name}</span> <span class="count">{number(inner.all.length)}</span>
          </a>
        ))}
        {moreGroups}
      </div>
      {group.all.length > 12 && <Filter label="Filter by name or description" onInput={setFilter} />}
      {found.length ? (
        <Table items={found} cells={CELLS} />
      ) : (
        <Empty icon="search" title={filter ? "Nothing matches" : `No node has a ${by}`} />
      )}
    </div>
  );
}
