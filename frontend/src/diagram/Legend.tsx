import { type Cardinality, DASHES, ENDS, type Stroke } from "./scene";

export interface Key extends Stroke {
  label: string;
  meaning: string;
  /** The key explains this mark at a wire's end, or these letters beside a column, and not the line. */
  end?: Cardinality;
  letters?: string;
}

export function Legend({ keys }: { keys: Key[] }) {
  return (
    <ul class="legend" aria-label="Legend">
      {keys.map(({ label, meaning, tone, dash, end, letters }) => (
        <li key={label} title={meaning}>
          {letters ? (
            <b>{letters}</b>
          ) : (
            <svg
              width="26"
              height="12"
              viewBox="-1 -6 26 12"
              fill="none"
              aria-hidden="true"
              style={{ stroke: `var(--${tone})` }}
            >
              <path
                d={`M0 0h24${end ? ENDS[end] : ""}`}
                stroke-width={dash === "faint" || end ? 1.25 : 2}
                stroke-linecap="round"
                stroke-dasharray={DASHES[dash].join(" ")}
              />
            </svg>
          )}
          {label}
        </li>
      ))}
    </ul>
  );
}
