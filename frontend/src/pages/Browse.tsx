import { useMemo } from "preact/hooks";
import {
  allGroups,
  coverageOf,
  GROUPINGS,
  type Group,
  type Grouping,
  groupAt,
  isGrouping,
  sortedByLabel,
} from "../data/groups";
import { excerpt } from "../data/markdown";
import type { Coverage } from "../data/shapes";
import { isTable, type Node } from "../data/site";
import { capitalized, counted, number, percent } from "../data/words";
import { adjust, href, type Route } from "../routes";
import { Choice, Filter, passesFilter, Tabs, Toggle } from "../ui/controls";
import { Empty, NotFound } from "../ui/Empty";
import { Icon } from "../ui/Icon";
import { Meter, Name, NodeLink, Status } from "../ui/marks";
import { Crumbs, PageHead } from "../ui/PageHead";
import { type Cells, type Sorts, Table } from "../ui/Table";

const WORST_FIRST = ["error", "fail", "skipped", "warn", "stale", "partial", "", "pass"];
const isBroken = (node: Node) => node.status === "error" || node.status === "fail";

const SHOWN: Record<string, [label: string, test: (node: Node) => boolean]> = {
  "": ["All nodes", () => true],
  failing: ["Failed, or with failing tests", isBroken],
  doubtful: ["With tests that did not all pass", (node) => node.tests > 0 && node.status !== "pass"],
  passing: ["With all tests passed", (node) => node.status === "pass"],
  untested: ["With no tests", (node) => isTable(node) && !node.tests],
  unwritten: ["With columns blank in the YAML", ({ coverage: [all, inYaml] }) => inYaml < all],
  blank: ["With columns that inherit nothing", ({ coverage: [all, , described] }) => described < all],
};

function Share({ coverage, at }: { coverage: Coverage; at: 1 | 2 }) {
  const [part, whole] = [coverage[at], coverage[0]];
  return whole ? (
    <span class="share" title={`${number(part)} of ${counted(whole, "column")} described`}>
      <Meter part={part} whole={whole} />
      {percent(part, whole)}
    </span>
  ) : null;
}

function coverageColumns<Item>(of: (item: Item) => Coverage): [Cells<Item>, Sorts<Item>] {
  // Of two that are equally bare, the one with more columns is worse.
  const share = (coverage: Coverage, at: 1 | 2) => (coverage[0] ? (coverage[at] + 1e-6) / coverage[0] : undefined);
  return [
    {
      "In the YAML": (item) => <Share coverage={of(item)} at={1} />,
      "With inheritance": (item) => <Share coverage={of(item)} at={2} />,
    },
    { "In the YAML": (item) => share(of(item), 1), "With inheritance": (item) => share(of(item), 2) },
  ];
}

const [NODE_SHARES, NODE_SHARE_SORTS] = coverageColumns((node: Node) => node.coverage);
const NODE_CELLS: Cells<Node> = {
  Name: (node) => (
    <>
      <NodeLink node={node} />
      {node.summary && <p class="muted summary">{excerpt(node.summary)}</p>}
    </>
  ),
  ...NODE_SHARES,
  Tests: (node) => node.outcome && <Status status={node.status} label={node.outcome} />,
};
const NODE_SORTS: Sorts<Node> = {
  Name: (node) => node.label,
  ...NODE_SHARE_SORTS,
  Tests: (node) => (node.outcome ? WORST_FIRST.indexOf(node.status) : undefined),
};

export function Browse({ route }: { route: Route }) {
  const [by = "folder", ...path] = route.parts;
  const group = isGrouping(by) && groupAt(by, path);
  return group ? <Listing route={route} by={by} group={group} /> : <NotFound name={route.parts.join("/")} />;
}

export function crumbsOf(by: Grouping, path: string[]): [string, string][] {
  return path.map((name, at) => [name, href(["browse", by, ...path.slice(0, at + 1)])]);
}

interface Props {
  route: Route;
  by: Grouping;
  group: Group;
}

function Listing({ route, by, group }: Props) {
  const sorted = useMemo(
    () => sortedByLabel(group.all).sort((a, b) => Number(a.kind === "macro") - Number(b.kind === "macro")),
    [group],
  );
  const isShown = Object.entries(SHOWN).find(([name]) => name === route.query.get("show"))?.[1][1];
  const found = sorted.filter((node) => (isShown?.(node) ?? true) && passesFilter(route, node.label, node.summary));
  const tabs = Object.keys(GROUPINGS).map((name) => ({
    label: capitalized(name),
    href: href(["browse", name]),
    isCurrent: name === by,
  }));
  const [all, inYaml, described] = coverageOf(group.all);
  const shares = `${percent(inYaml, all)} of ${counted(all, "column")} described in the YAML, and ${percent(described, all)} with inheritance`;
  return (
    <div class="page">
      {group.name && <Crumbs crumbs={[[`By ${by}`, href(["browse", by])], ...crumbsOf(by, group.path.slice(0, -1))]} />}
      <PageHead
        title={group.name || "Browse"}
        lead={`${counted(group.all.length, "node")}${all ? ` · ${shares}` : ""}`}
      >
        {group.all.some((node) => node.kind !== "macro") && (
          <a class="button" href={href(["dag"], { group: [by, ...group.path] })}>
            <Icon name="graph" /> Show in the graph
          </a>
        )}
      </PageHead>
      {!group.name && <Tabs label="Browse by" tabs={tabs} />}
      {group.groups.length > 0 && <Groups route={route} by={by} group={group} />}
      <div class="row">
        <Filter label="Filter by name or description" route={route} />
        <Choice
          label="Show"
          route={route}
          name="show"
          options={Object.fromEntries(Object.entries(SHOWN).map(([name, [label]]) => [name, label]))}
        />
        {found.length < sorted.length && <span class="muted">{counted(found.length, "node")}</span>}
      </div>
      {found.length ? (
        <Table items={found} cells={NODE_CELLS} sorting={{ route, name: "sort", by: NODE_SORTS }} />
      ) : (
        <Empty icon="search" title={sorted.length ? "Nothing matches" : `No node has a ${by}`} />
      )}
    </div>
  );
}

function Groups({ route, by, group }: Props) {
  const [isDeep, heading] = [route.query.has("deep"), by === "project" ? "Group" : capitalized(by)];
  const nameOf = (inner: Group) => inner.path.slice(group.path.length).join("/");
  const broken = (inner: Group) => inner.all.filter(isBroken).length;
  const [shares, shareSorts] = coverageColumns((inner: Group) => coverageOf(inner.all));
  const cells: Cells<Group> = {
    [heading]: (inner) => (
      <a class="node-link" href={href(["browse", by, ...inner.path])}>
        <Icon name="folder" /> <Name text={nameOf(inner)} />
      </a>
    ),
    Nodes: (inner) => number(inner.all.length),
    ...shares,
    Failing: (inner) => broken(inner) > 0 && <Status status="fail" label={counted(broken(inner), "node")} />,
  };
  const sorts: Sorts<Group> = {
    [heading]: nameOf,
    Nodes: (inner) => -inner.all.length,
    ...shareSorts,
    Failing: (inner) => -broken(inner),
  };
  return (
    <>
      {group.groups.some((inner) => inner.groups.length) && (
        <div class="row">
          <Toggle label="All levels" isOn={isDeep} onChange={(isOn) => adjust(route, { deep: isOn ? "1" : "" })} />
        </div>
      )}
      <Table
        items={isDeep ? allGroups(group) : group.groups}
        cells={cells}
        step={12}
        sorting={{ route, name: "groups", by: sorts }}
      />
    </>
  );
}
