import { labelOf, type Node, site } from "../data/site";
import { counted } from "../data/words";
import { amended, go, href, type Route } from "../routes";
import { Toggle } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { Drawing } from "./graphScene";

interface Props {
  route: Route;
  query: URLSearchParams;
  home?: Node;
  drawing?: Drawing;
}

export function Toolbar({ route, query, home, drawing }: Props) {
  const column = query.get("column");
  const showsColumns = Boolean(column) || query.has("columns");
  const selected = (select: string) =>
    href(["dag"], {
      select,
      all: select ? "" : "1",
      columns: query.getAll("columns"),
      inferred: query.getAll("inferred"),
    });
  return (
    <div class="toolbar">
      {!home && (
        <Selector
          key={query.get("select")}
          given={query.get("select") ?? ""}
          placeholder="Select: +orders+  tag:daily  stg_*"
          onSubmit={(text) => go(selected(text))}
        />
      )}
      {column && (
        <a class="button chosen" href={amended(route, { column: "", columns: "1" })} title="Show all columns">
          <span>
            Trail of {labelOf(query.get("node") ?? "")}.{column}
          </span>
          <Icon name="close" />
        </a>
      )}
      <Toggle
        label="Columns"
        isOn={showsColumns}
        onChange={(isOn) => go(amended(route, { columns: isOn ? "1" : "", column: "" }))}
      />
      {showsColumns && (
        <Toggle
          label="Filter use"
          isOn={query.get("filters") !== "0"}
          onChange={(isOn) => go(amended(route, { filters: isOn ? "" : "0" }))}
        />
      )}
      {site.inferred.length > 0 && /[+@]/.test(query.get("select") ?? "") && (
        <Toggle
          label="Follow inferred edges"
          isOn={query.has("inferred")}
          onChange={(isOn) => go(amended(route, { inferred: isOn ? "1" : "" }))}
        />
      )}
      <a class="button" href={home ? href(["dag"], { tab: "" }, query) : selected("")}>
        {home ? "Open in the graph" : "Show all"}
      </a>
      <span class="muted tally">
        {drawing && `${counted(drawing.scene.boxes.length, "node")}, ${counted(drawing.scene.wires.length, "edge")}`}
      </span>
    </div>
  );
}

export function Selector({
  given,
  placeholder,
  onSubmit,
}: {
  given: string;
  placeholder: string;
  onSubmit: (selector: string) => void;
}) {
  return (
    <input
      class="field selector"
      aria-label="Selector"
      placeholder={placeholder}
      spellcheck={false}
      enterKeyHint="go"
      defaultValue={given}
      onKeyDown={(event) => event.key === "Enter" && onSubmit(event.currentTarget.value.trim())}
    />
  );
}
