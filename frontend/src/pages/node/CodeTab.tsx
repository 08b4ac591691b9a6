import type { Code } from "../../data/shapes";
import { loadCode, type Node } from "../../data/site";
import { amended, type Route } from "../../routes";
import { Empty } from "../../ui/Empty";
import { Loading } from "../../ui/Loading";
import { Listing } from "../../ui/Sql";

export function CodeTab({ route, node }: { route: Route; node: Node }) {
  return <Loading load={() => loadCode(node)}>{(code) => <Forms route={route} node={node} code={code} />}</Loading>;
}

function Forms({ route, node, code }: { route: Route; node: Node; code: Code }) {
  const isCompiled = route.query.has("compiled");
  const text = isCompiled ? code.compiled : code.raw;
  return (
    <>
      {(code.compiled || code.withheld) && (
        <nav class="segments" aria-label="Form of the code">
          <a href={amended(route, { compiled: "" })} aria-current={!isCompiled}>
            Source
          </a>
          <a href={amended(route, { compiled: "1" })} aria-current={isCompiled}>
            Compiled
          </a>
        </nav>
      )}
      {text ? (
        <Listing code={text} language={node.path.endsWith(".py") ? "python" : "sql"} />
      ) : (
        <div class="card">
          <Empty icon="macro" title="No code is shown">
            {code.withheld && isCompiled
              ? "This model reads the environment, so its compiled code may hold values that are not meant for everyone."
              : "The manifest has none for this node."}
          </Empty>
        </div>
      )}
    </>
  );
}
