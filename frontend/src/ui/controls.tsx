import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number } from "../data/words";

export interface Tab {
  label: string;
  href: string;
  count?: number;
  isCurrent: boolean;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a key={tab.label} href={tab.href} aria-current={tab.isCurrent && "page"}>
          {tab.label} {tab.count !== undefined && <span class="count">{number(tab.count)}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Toggle({ label, isOn, onChange }: { label: string; isOn: boolean; onChange: (isOn: boolean) => void }) {
  return (
    <label class="button toggle">
      <input type="checkbox" checked={isOn} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function Filter({ label, onInput }: { label: string; onInput: (lowered: string) => void }) {
  return (
    <input
      class="field"
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => onInput(event.currentTarget.value.trim().toLowerCase())}
    />
  );
}

/** The first of many items, and a button that shows more. */
export function useFirst<Item>(items: Item[], step: number): [Item[], ComponentChildren] {
  const [limit, setLimit] = useState(step);
  const more = items.length > limit && (
    <button type="button" class="more" onClick={() => setLimit(limit + Math.max(step, 200))}>
      {number(items.length - limit)} more
    </button>
  );
  return [items.slice(0, limit), more];
}
