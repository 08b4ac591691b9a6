import type { Column, Page, Verdict } from "../../data/shapes";
import { isTable, known, loadPart, type Node, projectOf } from "../../data/site";
import { href } from "../../routes";
import { Loading } from "../../ui/Loading";
import { Markdown } from "../../ui/Markdown";
import { Pairs } from "../../ui/Pairs";
import { type Cells, Table } from "../../ui/Table";
import { Neighbours } from "./Facts";

const ARGUMENTS: Cells<Column> = {
  Name: (argument) => <code>{argument.name}</code>,
  Type: (argument) => argument.type,
  Description: (argument) => <Markdown text={argument.text ?? ""} />,
};

const FINDINGS: Cells<{ verdict: Verdict; column: string; message: string }> = {
  Rule: ({ verdict }) => <a href={href(["health"], { rule: verdict.rule })}>{verdict.rule}</a>,
  Finding: ({ column, message }) => (
    <>
      {column ? <code>{column}</code> : "It"} {message}
    </>
  ),
  Severity: ({ verdict }) => (
    <span class="badge" data-status={verdict.severity}>
      {verdict.severity}
    </span>
  ),
};

export function Details({ node, page }: { node: Node; page: Page }) {
  const place = {
    Id: node.id,
    Project: projectOf(node),
    Package: node.pack,
    Database: node.database,
    Schema: node.schema,
    Community: node.community,
  };
  const sections = {
    Arguments: page.arguments && <Table items={page.arguments} cells={ARGUMENTS} />,
    Place: <Pairs pairs={Object.fromEntries(Object.entries(place).filter(([, value]) => value))} />,
    Meta: page.meta && <Pairs pairs={page.meta} />,
    Macros: page.macros && <Neighbours of={node} list={known(page.macros)} />,
    Health: isTable(node) && (
      <Loading load={() => loadPart("health")}>{(verdicts) => <Findings page={page} verdicts={verdicts} />}</Loading>
    ),
  };
  return Object.entries(sections).map(
    ([title, section]) =>
      section && (
        <section key={title}>
          <h2>{title}</h2>
          {section}
        </section>
      ),
  );
}

function Findings({ page, verdicts }: { page: Page; verdicts: Verdict[] }) {
  const found = verdicts.flatMap((verdict) =>
    verdict.findings.filter(([id]) => id === page.id).map(([, column, message]) => ({ verdict, column, message })),
  );
  return found.length ? (
    <Table items={found} cells={FINDINGS} step={20} />
  ) : (
    <p class="muted">
      {page.unchecked
        ? "It is not checked, because it belongs to a package or another project, or is excluded."
        : "No rule found anything."}
    </p>
  );
}
