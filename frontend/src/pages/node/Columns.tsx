import { useLayoutEffect, useRef } from "preact/hooks";
import type { Column, Page } from "../../data/shapes";
import { columnOf, type Node, sameName } from "../../data/site";
import { amended, type Route } from "../../routes";
import { Filter, passesFilter } from "../../ui/controls";
import { Empty } from "../../ui/Empty";
import { Icon } from "../../ui/Icon";
import { Markdown } from "../../ui/Markdown";
import { Notice, OriginNote, Tag, TestStatus } from "../../ui/marks";
import { Sql } from "../../ui/Sql";
import { ColumnDetail } from "./ColumnDetail";

const ONLY_A_NAME = /^[a-z_"`][\w."`]*$/i;

export function Columns({ route, node, page }: { route: Route; node: Node; page: Page }) {
  const asked = route.query.get("column") ?? "";
  // A struct's field that has no row of its own goes by the struct's.
  const open = [asked, asked.split(".")[0] ?? ""]
    .map((name) => columnOf(page, name))
    .find((one) => one && page.columns?.includes(one));
  const matches = (column: Column) => passesFilter(route, column.name, column.text, ...Object.keys(column.tags ?? {}));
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
      {asked && !open && (
        <Notice>
          {node.label} has no column <code>{asked}</code>. It may have been renamed or dropped.
        </Notice>
      )}
      {(node.columns > 12 || route.query.has("q")) && <Filter label="Filter columns" route={route} />}
      <div class="card columns">
        <div class="column-line heading" aria-hidden="true">
          <span>Column</span>
          <span>Description</span>
          <span>Tags and tests</span>
        </div>
        {found.map((column) => (
          <ColumnRow key={column.name} route={route} node={node} page={page} column={column} isOpen={column === open} />
        ))}
        {!found.length && <Empty icon="search" title="No column matches" />}
      </div>
      {found.some((column) => !column.type) && <WhyNoTypes node={node} />}
    </>
  );
}

function WhyNoTypes({ node }: { node: Node }) {
  return node.materialized === "ephemeral" ? (
    <p class="muted">An ephemeral model has no table, so only the types in its YAML are known.</p>
  ) : (
    <p class="muted">
      A column has no type here if neither the catalog nor the YAML gives one. Once its table is built, run{" "}
      <code>dbt docs generate</code>, or build the site with <code>--online</code>.
    </p>
  );
}

interface RowProps {
  route: Route;
  node: Node;
  page: Page;
  column: Column;
  isOpen: boolean;
}

function ColumnRow({ route, node, page, column, isOpen }: RowProps) {
  const row = useRef<HTMLElement>(null);
  const tests = page.tests?.filter((test) => sameName(test.column ?? "", column.name));
  useLayoutEffect(() => {
    const top = (isOpen && row.current?.getBoundingClientRect().top) || 100;
    if (top < 60 || top > innerHeight - 240) row.current?.scrollIntoView({ block: "start" });
  }, [isOpen]);
  return (
    <section class="column" ref={row} aria-label={column.name} data-open={isOpen}>
      <div class="column-line">
        <a class="column-name" href={amended(route, { column: isOpen ? "" : column.name })} aria-expanded={isOpen}>
          <Icon name="chevron" />
          <span>
            <b>{column.name}</b>
            <small>{column.type}</small>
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
            <TestStatus key={at} test={test} label={test.name} />
          ))}
        </div>
      </div>
      {isOpen && <ColumnDetail node={node} column={column} />}
    </section>
  );
}
