import type { ComponentChildren } from "preact";
import { folderOf } from "../../data/groups";
import type { Page } from "../../data/shapes";
import { byId, isTable, loadPage, type Node, site } from "../../data/site";
import { spaced } from "../../data/words";
import { Graph } from "../../graph/Graph";
import { href, type Route } from "../../routes";
import { Tabs } from "../../ui/controls";
import { NotFound } from "../../ui/Empty";
import { Icon } from "../../ui/Icon";
import { Loading } from "../../ui/Loading";
import { Markdown } from "../../ui/Markdown";
import { Name, Notice, ProjectMark, Status, Tag } from "../../ui/marks";
import { Crumbs } from "../../ui/PageHead";
import { crumbsOf } from "../Browse";
import { CodeTab } from "./CodeTab";
import { Columns } from "./Columns";
import { Details } from "./Details";
import { Facts } from "./Facts";
import { Tests } from "./Tests";

interface Section {
  name: string;
  label: string;
  count?: number;
  view: ComponentChildren;
}

export function NodePage({ route }: { route: Route }) {
  const id = route.parts.join("/");
  const node = byId.get(id);
  if (!node) return <NotFound name={id} />;
  return (
    <article class="page">
      <Crumbs crumbs={crumbsOf("folder", folderOf(node))} />
      <header class="node-head">
        <h1>
          <Icon name={node.kind} />
          <Name text={node.label} />
        </h1>
        <div class="row">
          <span class="badge strong">{spaced(node.kind)}</span>
          {node.materialized && node.materialized !== node.kind && (
            <span class="badge strong">{node.materialized}</span>
          )}
          {node.outcome && (
            <a href={href(["node", node.id], { tab: "tests" })}>
              <Status status={node.status} label={node.outcome} />
            </a>
          )}
          {node.tags.map((tag) => (
            <Tag key={tag} tag={tag} />
          ))}
          <ProjectMark node={node} />
        </div>
      </header>
      <Loading load={() => loadPage(node)}>{(page) => <Body route={route} node={node} page={page} />}</Loading>
    </article>
  );
}

function Body({ route, node, page }: { route: Route; node: Node; page: Page }) {
  const sections = sectionsOf(route, node, page);
  const current = sections.find((section) => section.name === route.query.get("tab")) ?? sections[0];
  const tabs = sections.map((section) => ({
    ...section,
    href: href(["node", node.id], { tab: section.name }),
    isCurrent: section === current,
  }));
  return (
    <>
      {page.text ? <Markdown text={page.text} /> : <p class="muted">No description yet.</p>}
      {page.error && <Notice>It failed in the last run. {page.error}</Notice>}
      {page.problem && <Notice>Its columns could not be traced: {page.problem}.</Notice>}
      <Facts node={node} page={page} />
      <Tabs label="About this node" tabs={tabs} />
      {current?.view}
    </>
  );
}

function sectionsOf(route: Route, node: Node, page: Page): Section[] {
  const hasCode = site.sql && ["model", "snapshot", "analysis", "macro"].includes(node.kind);
  const sections: (Section | false)[] = [
    isTable(node) && {
      name: "columns",
      label: "Columns",
      count: node.columns,
      view: <Columns route={route} node={node} page={page} />,
    },
    node.kind !== "macro" && {
      name: "lineage",
      label: "Lineage",
      view: (
        <div class="stage card">
          <Graph route={route} home={node} />
        </div>
      ),
    },
    isTable(node) && { name: "tests", label: "Tests", count: node.tests, view: <Tests node={node} page={page} /> },
    hasCode && { name: "code", label: "Code", view: <CodeTab route={route} node={node} /> },
    { name: "details", label: "Details", view: <Details node={node} page={page} /> },
  ];
  return sections.filter((section) => section !== false);
}
