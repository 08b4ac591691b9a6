import { DASHES, type Stroke } from "./scene";

export interface Key extends Stroke {
  label: string;
  meaning: string;
}

export function Legend({ keys }: { keys: Key[] }) {
  return (
    <ul class="legend" aria-label="Legend">
      {keys.map(({ label, meaning, tone, dash }) => (
        <li key={label} title={meaning}>
          <svg width="26" height="6" aria-hidden="true" style={{ stroke: `var(--${tone})` }}>
            <path
              d="M1 3h24"
              stroke-width={dash === "faint" ? 1 : 2}
              stroke-linecap="round"
              stroke-dasharray={DASHES[dash].join(" ")}
            />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
