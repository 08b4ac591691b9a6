import type { Result, ResultGroup } from "../data/shapes";
import { isMesh, known, loadPart, site } from "../data/site";
import { counted, number } from "../data/words";
import { href, type Route } from "../routes";
import { Filter, passesFilter } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { ColumnLink, Name, NodeLink, Status } from "../ui/marks";
import { PageHead } from "../ui/PageHead";
import { type Cells, Table } from "../ui/Table";

/** The worst comes first. */
const GROUPS: Record<ResultGroup, { status: string; word: string; phrase: (count: number) => string }> = {
  error: { status: "error", word: "error", phrase: (count) => counted(count, "error") },
  failing: { status: "fail", word: "failing", phrase: (count) => `${counted(count, "test")} failing` },
  skipped: { status: "skipped", word: "skipped", phrase: (count) => `${number(count)} skipped` },
  warning: { status: "warn", word: "warning", phrase: (count) => counted(count, "warning") },
  stale: {
    status: "stale",
    word: "passed, but may have changed since",
    phrase: (count) => `${number(count)} passed, but may have changed since`,
  },
  "not-run": { status: "", word: "not run", phrase: (count) => `${counted(count, "test")} not run` },
  passed: { status: "pass", word: "passed", phrase: (count) => `${number(count)} passed` },
  disabled: { status: "", word: "disabled", phrase: (count) => `${counted(count, "test")} disabled` },
};
const ORDER = Object.keys(GROUPS) as ResultGroup[];
const TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export function ResultBadge({ result: { group, failures } }: { result: Result }) {
  const { status, word } = GROUPS[group];
  return <Status status={status} label={failures ? `${word}: ${counted(failures, "row")}` : word} />;
}

export function ResultNodes({ result: { nodes = [], column } }: { result: Result }) {
  return (
    <span class="row">
      {known(nodes).map((node) =>
        column ? <ColumnLink key={node.id} node={node.id} column={column} /> : <NodeLink key={node.id} node={node} />,
      )}
    </span>
  );
}

const CELLS: Cells<Result> = {
  Name: (result) =>
    result.kind !== "test" && result.nodes ? (
      <ResultNodes result={result} />
    ) : (
      <b>
        <Name text={result.name} />
      </b>
    ),
  About: (result) => (
    <>
      {result.kind === "test" ? <ResultNodes result={result} /> : <span class="muted">{result.kind}</span>}
      {result.error && <p class="long-name">{result.error}</p>}
    </>
  ),
  Result: (result) => <ResultBadge result={result} />,
};

/** When dbt last ran, and a link to each kind of result. */
export function RunSummary({ chosen }: { chosen?: string | null }) {
  const without = site.projects.filter(({ name }) => !site.runs.some((run) => run.project === name));
  return (
    <section class="card run" aria-label="Last run">
      {site.runs.map(({ project, command, time }) => (
        <p key={project}>
          <code>dbt {command}</code> {isMesh() && `in ${project} `}
          {time ? <time dateTime={time}>ended on {TIME.format(new Date(time))}</time> : "left no time"}.
        </p>
      ))}
      {without.length > 0 && (
        <p class="muted">
          There are no results{isMesh() && ` for ${without.map(({ label }) => label).join(", ")}`}. Build the site after{" "}
          <code>dbt build</code> or <code>dbt test</code>, and before <code>dbt docs generate</code> overwrites them.
        </p>
      )}
      <div class="row">
        {ORDER.filter((group) => site.results[group]).map((group) => (
          <a key={group} href={href(["run"], { show: group === chosen ? "" : group })} aria-current={group === chosen}>
            <Status status={GROUPS[group].status} label={GROUPS[group].phrase(site.results[group] ?? 0)} />
          </a>
        ))}
      </div>
    </section>
  );
}

export function LastRun({ route }: { route: Route }) {
  const chosen = route.query.get("show");
  const isShown = ({ group, name, nodes = [], column }: Result) =>
    (!chosen || group === chosen) && passesFilter(route, name, column, ...nodes);
  const rank = (result: Result) => ORDER.indexOf(result.group);
  return (
    <div class="page">
      <PageHead title="Last run" lead="What dbt's last run built and tested, and the tests that it left out." />
      <RunSummary chosen={chosen} />
      <Filter label="Filter by name" route={route} />
      <Loading load={() => loadPart("run")}>
        {(results) => {
          const found = results.filter(isShown).sort((a, b) => rank(a) - rank(b));
          const by = { Name: (result: Result) => result.name, Result: rank };
          return found.length ? (
            <Table items={found} cells={CELLS} sorting={{ route, name: "sort", by }} />
          ) : (
            <Empty icon="search" title={results.length ? "Nothing matches" : "The project has no tests"} />
          );
        }}
      </Loading>
    </div>
  );
}
