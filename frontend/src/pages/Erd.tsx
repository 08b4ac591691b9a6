import { loadPart } from "../data/site";
import { counted } from "../data/words";
import { Diagram } from "../diagram/Diagram";
import { ERD_LEGEND, erdScene } from "../graph/erdScene";
import { Selector } from "../graph/Toolbar";
import { amended, go, nodeHref, type Route } from "../routes";
import { Toggle } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { useLoaded } from "../ui/Loading";

export function Erd({ route }: { route: Route }) {
  const selector = route.query.get("select") ?? "";
  const showsAll = route.query.has("columns");
  const { value: drawn, error } = useLoaded(route.query.toString(), async () =>
    erdScene(await loadPart("erd"), selector, showsAll),
  );
  const scene = drawn?.scene;
  return (
    <div class="stage">
      <h1 class="unseen">Relationships</h1>
      <div class="toolbar">
        <Selector
          key={selector}
          given={selector}
          placeholder="Focus: orders  marts.core  tag:daily"
          onSubmit={(select) => go(amended(route, { select }))}
        />
        <Toggle
          label="All columns"
          isOn={showsAll}
          onChange={(isOn) => go(amended(route, { columns: isOn ? "1" : "" }))}
        />
        <span class="muted tally">
          {drawn && `${counted(drawn.scene.boxes.length, "table")}, ${counted(drawn.relations, "relationship")}`}
        </span>
      </div>
      <div class="stage-body">
        {error ? (
          <Empty icon="warning" title="This cannot be drawn">
            {error instanceof Error && error.message}
          </Empty>
        ) : scene?.boxes.length === 0 ? (
          <Empty
            icon="erd"
            title={selector ? "No relationship touches this selection" : "No relationships are declared"}
          >
            The diagram is drawn from <code>relationships</code> tests and <code>foreign_key</code> constraints.
          </Empty>
        ) : (
          scene && (
            <Diagram
              name="Relationships"
              title={selector ? `Relationships of ${selector}` : "Relationships"}
              scene={scene}
              legend={ERD_LEGEND}
              onOpen={(box, row) => go(nodeHref(box.id, row?.key))}
            />
          )
        )}
      </div>
    </div>
  );
}
