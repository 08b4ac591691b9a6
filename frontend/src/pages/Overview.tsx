import { useMemo } from "preact/hooks";
import { groupBy } from "../data/collections";
import { isMesh, nodes, site } from "../data/site";
import { counted, KINDS, number } from "../data/words";
import { Diagram } from "../diagram/Diagram";
import { mapAreas, mapScene } from "../graph/mapScene";
import { nodeLegend } from "../graph/nodeScene";
import { go, href, type Route } from "../routes";
import { Tabs } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Markdown } from "../ui/Markdown";
import { PageHead } from "../ui/PageHead";
import { Tile } from "../ui/Tile";
import { RunSummary } from "./LastRun";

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
      <RunSummary />
      <AreaMap />
      <About chosen={route.query.get("project")} />
    </div>
  );
}

function Coverage() {
  const { columns, documented, described, models, described_models, tested_models } = site.figures;
  const all = nodes.filter((node) => node.kind === "model").length;
  const untraced = site.untraced.filter(([at]) => nodes[at]?.kind === "model").length;
  const tiles: [label: string, part: number, whole: number, target: string][] = [
    [
      "Columns described in the YAML",
      documented,
      columns,
      href(["browse", "folder"], { deep: "1", groups: "In the YAML" }),
    ],
    [
      "Columns described with inheritance",
      described,
      columns,
      href(["browse", "folder"], { deep: "1", groups: "With inheritance" }),
    ],
    ["Models with a description", described_models, models, "#/health?rule=undocumented-model"],
    ["Models with a test of their own", tested_models, models, "#/browse/folder?show=untested"],
    ["Models with their columns traced", all - untraced, all, "#/untraced"],
  ];
  return (
    <div class="tiles">
      {tiles.map(([label, part, whole, target]) => (
        <Tile
          key={label}
          label={label}
          part={part}
          whole={whole}
          href={target}
          note={`${number(part)} of ${number(whole)}`}
        />
      ))}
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
        title={site.title}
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
