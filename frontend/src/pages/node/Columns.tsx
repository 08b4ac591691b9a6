import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column, Page } from "../../data/shapes";
import { columnOf, type Node, sameName } from "../../data/site";
import { nodeHref, type Route } from "../../routes";
import { Filter } from "../../ui/controls";
import { Empty } from "../../ui/Empty";
import { Icon } from "../../ui/Icon";
import { Markdown } from "../../ui/Markdown";
import { OriginNote, Status, Tag } from "../../ui/marks";
import { Sql } from "../../ui/Sql";
import { ColumnDetail } from "./ColumnDetail";

const ONLY_A_NAME = /^[a-z_"`][\w."`]*$/i;

export function Columns({ route, node, page }: { route: Route; node: Node; page: Page }) {
  const [filter, setFilter] = useState("");
  const open = columnOf(page, route.query.get("column") ?? "");
  const matches = (column: Column) =>
    [column.name, column.text, ...Object.keys(column.tags ?? {})].join(" ").toLowerCase().includes(filter);
  const found = page.columns?.filter((column) => column === open || matches(column));
  if (!found) {
    return (
      <div class="card">
        <Empty icon="column" title="No columns are known">
          List them in YAML, or build the site with <code>--online</code> to ask the warehouse.
        </Empty>
      </div>
    );
  }
  return (
    <>
      {node.columns > 12 && <Filter label="Filter columns" onInput={setFilter} />}
      <div class="card columns">
        <div class="column-line heading" aria-hidden="true">
          <span>Column</span>
          <span>Description</span>
          <span>Tags and tests</span>
        </div>
        {found.map((column) => (
          <ColumnRow key={column.name} node={node} page={page} column={column} isOpen={column === open} />
        ))}
        {!found.length && <Empty icon="search" title="No column matches" />}
      </div>
    </>
  );
}

function ColumnRow({ node, page, column, isOpen }: { node: Node; page: Page; column: Column; isOpen: boolean }) {
  const row = useRef<HTMLElement>(null);
  const tests = page.tests?.filter((test) => sameName(test.column ?? "", column.name));
  useLayoutEffect(() => {
    const top = (isOpen && row.current?.getBoundingClientRect().top) || 100;
    if (top < 60 || top > innerHeight - 240) row.current?.scrollIntoView({ block: "start" });
  }, [isOpen]);
  return (
    <section class="column" ref={row} aria-label={column.name} data-open={isOpen}>
      <div class="column-line">
        <a class="column-name" href={nodeHref(node.id, isOpen ? "" : column.name)} aria-expanded={isOpen}>
          <Icon name="chevron" />
          <span>
            <b>{column.name}</b>
            <small>{column.type?.toLowerCase()}</small>
          </span>
        </a>
        <div class="column-text">
          {column.text ? (
            <Markdown text={column.text} />
          ) : (
            <span class="muted">{column.rivals ? "Its inputs' descriptions disagree" : "No description"}</span>
          )}
          {column.origin && <OriginNote origin={column.origin} holder={node} />}
          {column.expression && !isOpen && !ONLY_A_NAME.test(column.expression) && (
            <span class="expression">
              <Sql code={column.expression.slice(0, 160)} />
            </span>
          )}
        </div>
        <div class="row">
          {Object.keys(column.tags ?? {}).map((tag) => (
            <Tag key={tag} tag={tag} onColumn />
          ))}
          {tests?.map((test, at) => (
            <Status key={at} status={test.status} label={test.name} />
          ))}
        </div>
      </div>
      {isOpen && <ColumnDetail node={node} column={column} />}
    </section>
  );
}
