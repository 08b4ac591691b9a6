import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty } from "./Empty";

interface Loaded<T> {
  value?: T;
  error?: unknown;
}

/** Loads again when `key` changes, and keeps the former value meanwhile. */
export function useLoaded<T>(key: string, load: () => Promise<T>): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setLoaded({ value }),
      (error: unknown) => isWanted && setLoaded({ error }),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return loaded;
}

/** Loads once. Give it a `key` to have it load something else. */
export function Loading<T>({ load, children }: { load: () => Promise<T>; children: (value: T) => ComponentChildren }) {
  const { value, error } = useLoaded("", load);
  if (error) return <Failure error={error} />;
  return value === undefined ? <p class="loading">Loading…</p> : children(value);
}

export function Failure({ error }: { error: unknown }) {
  return (
    <Empty icon="warning" title="This could not be shown">
      <span role="alert">{error instanceof Error ? error.message : String(error)}</span>
      <button type="button" class="button" onClick={() => location.reload()}>
        Reload
      </button>
    </Empty>
  );
}
