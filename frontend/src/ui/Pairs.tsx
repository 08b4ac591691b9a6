import type { Meta } from "../data/shapes";

export function Pairs({ pairs }: { pairs: Meta }) {
  return (
    <dl class="pairs">
      {Object.entries(pairs).map(([key, value]) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd>{typeof value === "string" ? value : JSON.stringify(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
