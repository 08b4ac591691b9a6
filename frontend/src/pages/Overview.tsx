import { useMemo } from "preact/hooks";
import { groupBy } from "../data/collections";
import { isMesh, nodes, site } from "../data/site";
import { counted, KINDS, number, percent } from "../data/words";
import { Diagram } from "../diagram/Diagram";
import { mapAreas, mapScene } from "../graph/mapScene";
import { nodeLegend } from "../graph/nodeScene";
import { go, href, type Route } from "../routes";
import { Tabs } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Markdown } from "../ui/Markdown";
import { PageHead } from "../ui/PageHead";
import { Tile } from "../ui/Tile";

export function Overview({ route }: { route: Route }) {
  const byKind = groupBy(nodes, (node) => node.kind);
  const counts = Object.entries(KINDS).flatMap(([kind, plural]) => {
    const count = [...byKind].find(([one]) => one === kind)?.[1].length;
    return count ? `${number(count)} ${count === 1 ? kind.replace("_", " ") : plural.toLowerCase()}` : [];
  });
  return (
    <div class="page">
      <PageHead
        title={site.title}
        lead={[...(isMesh() ? [counted(site.projects.length, "project")] : []), ...counts].join(" · ")}
      />
      <Coverage />
      <AreaMap />
      <About chosen={route.query.get("project")} />
    </div>
  );
}

function Coverage() {
  const models = nodes.filter((node) => node.kind === "model");
  const { columns, documented, described } = site.coverage;
  const { pass = 0, fail = 0, error = 0, warn = 0 } = site.testResults;
  const share = (label: string, part: number, whole: number, target: string, note = "") => (
    <Tile
      label={label}
      figure={percent(part, whole)}
      part={part}
      whole={whole}
      href={target}
      note={`${number(part)} of ${number(whole)}${note}`}
    />
  );
  return (
    <div class="tiles">
      {share(
        "Columns described",
        documented,
        columns,
        "#/browse/folder",
        ` in the YAML${described > documented ? ` · ${percent(described, columns)} with inheritance` : ""}`,
      )}
      {share(
        "Models described",
        models.filter((node) => node.summary).length,
        models.length,
        "#/health?group=documentation",
      )}
      {share(
        "Models tested",
        models.filter((node) => node.tests).length,
        models.length,
        "#/health?group=testing",
        pass + fail + error + warn
          ? ` · ${fail + error ? `${counted(fail + error, "test")} failing` : "no test failing"}`
          : "",
      )}
      {share(
        "Models traced",
        models.length - site.untraced.filter(([at]) => nodes[at]?.kind === "model").length,
        models.length,
        "#/untraced",
      )}
    </div>
  );
}

function AreaMap() {
  const areas = useMemo(mapAreas, []);
  const scene = useMemo(() => mapScene(areas), [areas]);
  if (areas.length < 2) return null;
  return (
    <section>
      <h2>{isMesh() ? "Projects" : "Main folders, each with its main input"}</h2>
      <Diagram
        name="Map"
        isInline
        scene={scene}
        legend={isMesh() ? nodeLegend().slice(1) : []}
        onOpen={(box) => go(href(["browse", "folder", ...(areas[Number(box.id)]?.path ?? [])]))}
      />
    </section>
  );
}

function About({ chosen }: { chosen: string | null }) {
  const described = site.projects.filter((project) => project.overview);
  const shown = described.find((project) => project.name === chosen) ?? described[0];
  if (!shown) {
    return (
      <section class="card">
        <Empty icon="text" title="No introduction yet">
          A <code>README.md</code> or an <code>__overview__</code> doc block would appear here.
        </Empty>
      </section>
    );
  }
  const tabs = described.map((one) => ({
    label: one.label,
    href: href(["overview"], { project: one.name }),
    isCurrent: one === shown,
  }));
  return (
    <section>
      {isMesh() ? <Tabs label="Projects" tabs={tabs} /> : <h2>About</h2>}
      <div class="card readme">
        <Markdown text={shown.overview} allowsHtml />
      </div>
    </section>
  );
}
