import type { ComponentChildren } from "preact";
import { byNode, type Impact } from "../data/impact";
import type { Column, Result } from "../data/shapes";
import { byId, loadPart, type Node, site } from "../data/site";
import { counted, number, spaced } from "../data/words";
import { ResultNodes } from "../pages/LastRun";
import { nodeHref } from "../routes";
import { useFirst } from "../ui/controls";
import { Loading } from "../ui/Loading";
import { Name, NodeLink, ProjectMark } from "../ui/marks";

type Entry = [name: ComponentChildren, detail?: ComponentChildren];

function entryOf(node: Node, detail?: ComponentChildren): Entry {
  return [
    <>
      <NodeLink node={node} /> <ProjectMark node={node} />
    </>,
    detail,
  ];
}

function columnEntries(columns: [Column, Node][]): Entry[] {
  return [...byNode(columns)].map(([node, own]) =>
    entryOf(
      node,
      own.map(({ name }) => (
        <a key={name} class="column-link" href={nodeHref(node.id, name)}>
          <b>{name}</b>
        </a>
      )),
    ),
  );
}

/** The sections and their titles are those of `osmo impact`. */
export function ImpactList({ impact }: { impact: Impact }) {
  const { flowing, touched, filters, belowFilters, untraced, tests, consumers } = impact;
  const [subject, ...holders] = touched.values();
  const models = new Set([...holders, ...filters.keys(), ...belowFilters, ...untraced]);
  const incremental = [...new Set([subject ?? [], ...models].flat())].filter(
    (node) => node.materialized === "incremental",
  );
  const problems = new Map(site.untraced);
  const counts = [
    counted(models.size, [...models].every((node) => node.kind === "model") ? "model" : "table"),
    counted(tests.length, "test"),
    counted(consumers.length, "consumer"),
  ].filter((count) => !count.startsWith("0"));
  const testEntry = (result?: Result): Entry => [
    <Name key="name" text={result?.name ?? ""} />,
    result && <ResultNodes result={result} />,
  ];
  return (
    <aside class="impact" aria-label="Impact">
      <h2>
        {counts.length
          ? `A change reaches ${new Intl.ListFormat("en-GB").format(counts)}`
          : "Nothing is known to depend on it"}
      </h2>
      <Section title="Values flow into" entries={columnEntries([...flowing].slice(1))} />
      <Section
        title="Used in a condition, count or window of"
        entries={columnEntries([...touched].filter(([column]) => !flowing.has(column)))}
      />
      <Section
        title="Used in a filter, join, grouping or ordering of"
        entries={[...filters].map(([node, names]) => entryOf(node, <Name text={names.join(", ")} />))}
      />
      <Section title="Downstream of those models" entries={belowFilters.map((node) => entryOf(node))} />
      <Section
        title="Untraceable models that may read it"
        entries={untraced.map((node) => entryOf(node, problems.get(node.number)))}
      />
      {tests.length > 0 && (
        <Loading load={() => loadPart("run")}>
          {(results) => <Section title="Tests" entries={tests.map((at) => testEntry(results[at]))} />}
        </Loading>
      )}
      <Section
        title="Exposures and other consumers"
        entries={consumers.map((id): Entry => {
          const [node, [kind = "", , ...name]] = [byId.get(id), id.split(".")];
          return node ? entryOf(node) : [name.join("."), spaced(kind)];
        })}
      />
      <Section
        title="Incremental models, which may need a full refresh"
        entries={incremental.map((node) => entryOf(node))}
      />
    </aside>
  );
}

function Section({ title, entries }: { title: string; entries: Entry[] }) {
  const [shown, more] = useFirst(entries, 40);
  if (!entries.length) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} ({number(entries.length)})
      </h3>
      <ul>
        {shown.map(([name, detail], at) => (
          <li key={at}>
            <div class="row">{name}</div>
            {detail && <small class="row">{detail}</small>}
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}
