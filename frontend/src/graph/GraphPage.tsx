import type { Route } from "../routes";
import { Graph } from "./Graph";

export function GraphPage({ route }: { route: Route }) {
  return (
    <div class="stage">
      <h1 class="unseen">Graph</h1>
      <Graph route={route} />
    </div>
  );
}
