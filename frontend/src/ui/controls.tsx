import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number } from "../data/words";
import { adjust, currentVisit, type Route } from "../routes";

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

/** The text is kept in the link, so that Back and a reload keep it. */
export function Filter({ label, route }: { label: string; route: Route }) {
  return (
    <input
      class="field"
      type="search"
      aria-label={label}
      placeholder={label}
      value={route.query.get("q") ?? ""}
      onInput={(event) => adjust(route, { q: event.currentTarget.value })}
    />
  );
}

/** Whether some texts together have every word of the filter. */
export function passesFilter(route: Route, ...texts: (string | undefined)[]): boolean {
  const words = route.query.get("q")?.toLowerCase().split(/\s+/);
  const text = words ? texts.join(" ").toLowerCase() : "";
  return words?.every((word) => text.includes(word)) ?? true;
}

interface ChoiceProps {
  label: string;
  route: Route;
  name: string;
  /** Each label by its value. */
  options: Record<string, string>;
}

export function Choice({ label, route, name, options }: ChoiceProps) {
  return (
    <select
      class="field"
      aria-label={label}
      value={route.query.get(name) ?? ""}
      onChange={(event) => adjust(route, { [name]: event.currentTarget.value })}
    >
      {Object.entries(options).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** The first of many items, and a button that shows more. A list with a `name` is as long again after Back. */
export function useFirst<Item>(items: Item[], step: number, name?: string): [Item[], ComponentChildren] {
  const [limit, setLimit] = useState(() => (name && currentVisit().limits.get(name)) || step);
  if (name) currentVisit().limits.set(name, limit);
  const more = items.length > limit && (
    <button type="button" class="more" onClick={() => setLimit(limit + Math.max(step, 200))}>
      {number(items.length - limit)} more
    </button>
  );
  return [items.slice(0, limit), more];
}
