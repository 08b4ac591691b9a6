import { percent } from "../data/words";
import { Meter } from "./marks";

interface Props {
  label: string;
  note: string;
  part: number;
  whole: number;
  href: string;
  isCurrent?: boolean;
}

export function Tile({ label, note, part, whole, href, isCurrent }: Props) {
  return (
    <a class="tile card" href={href} aria-current={isCurrent}>
      <span>{label}</span>
      <strong>{percent(part, whole)}</strong>
      <Meter part={part} whole={whole} />
      <small>{note}</small>
    </a>
  );
}
