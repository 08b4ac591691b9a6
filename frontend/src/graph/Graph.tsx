import { useState } from "preact/hooks";
import { byId, labelOf, type Node } from "../data/site";
import { Diagram } from "../diagram/Diagram";
import type { Box, Row, Side } from "../diagram/scene";
import { amended, go, href, nodeHref, type Route } from "../routes";
import { Empty } from "../ui/Empty";
import { useLoaded } from "../ui/Loading";
import { Notice } from "../ui/marks";
import { MORE_ROW } from "./columnScene";
import { drawingFor } from "./graphScene";
import { ImpactList } from "./ImpactList";
import { Inspector } from "./Inspector";
import { Toolbar } from "./Toolbar";

/** All of its state is in the route. On a node's page, `home` is that node. */
export function Graph({ route, home }: { route: Route; home?: Node }) {
  const query = new URLSearchParams(route.query);
  if (home) query.set("node", home.id);
  const { value: drawing, error } = useLoaded(query.toString(), () => drawingFor(query));
  const [chosen, setChosen] = useState<Node>();
  const add = (key: string, id: string) => go(amended(route, { [key]: [...new Set([...query.getAll(key), id])] }));

  function grow(id: string, side: Side) {
    const neighbours = byId.get(id)?.[side === "up" ? "parents" : "children"] ?? [];
    const hide = query.getAll("hide").filter((hidden) => !neighbours.some((node) => node.id === hidden));
    go(amended(route, { hide, [side]: [...new Set([...query.getAll(side), id])] }));
  }

  function open(box: Box, row?: Row) {
    if (row?.key === MORE_ROW) add("open", box.id);
    else if (!row || row.isAside) go(nodeHref(box.id));
    else go(href(["dag"], { node: box.id, column: row.key, filters: query.get("filters") ?? "" }));
  }

  const subject =
    [labelOf(query.get("node") ?? ""), query.get("column")].filter(Boolean).join(".") || query.get("select");
  const box = chosen && drawing?.scene.boxes.find((one) => one.id === chosen.id);
  return (
    <>
      <Toolbar route={route} query={query} home={home} drawing={drawing} />
      {drawing?.notice && <Notice>{drawing.notice}</Notice>}
      <div class="stage-body">
        {error ? (
          <Empty icon="warning" title="This cannot be drawn">
            {error instanceof Error && error.message}
          </Empty>
        ) : drawing?.scene.boxes.length === 0 ? (
          <Empty icon="graph" title="No node matches">
            Try a selector such as <code>+orders+</code>, <code>tag:daily</code> or <code>stg_*</code>.
          </Empty>
        ) : (
          drawing && (
            <Diagram
              name="Lineage"
              title={subject ? `Lineage of ${subject}` : "Lineage"}
              panel={
                chosen &&
                box && (
                  <Inspector
                    node={chosen}
                    box={box}
                    onGrow={(side) => grow(chosen.id, side)}
                    onHide={() => add("hide", chosen.id)}
                    onClose={() => setChosen(undefined)}
                  />
                )
              }
              scene={drawing.scene}
              legend={drawing.legend}
              onOpen={open}
              onChoose={(one) => setChosen(byId.get(one?.id ?? ""))}
              onGrow={(one, side) => grow(one.id, side)}
            />
          )
        )}
        {drawing?.impact && <ImpactList key={subject} impact={drawing.impact} />}
      </div>
    </>
  );
}
