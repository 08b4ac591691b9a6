import type { ComponentChildren } from "preact";
import { adjust, type Route } from "../routes";
import { Choice, useFirst } from "./controls";

/** By heading, what each row has in that column. */
export type Cells<Item> = Record<string, (item: Item) => ComponentChildren>;

/** By heading, what a column sorts by. A row with no value comes last either way. */
export type Sorts<Item> = Record<string, (item: Item) => number | string | undefined>;

interface Sorting<Item> {
  route: Route;
  /** The key in the link that holds the heading, with a minus before it for the reverse order. */
  name: string;
  by: Sorts<Item>;
}

interface Props<Item> {
  items: Item[];
  cells: Cells<Item>;
  step?: number;
  sorting?: Sorting<Item>;
}

const compareTexts = new Intl.Collator("en", { numeric: true }).compare;

function sorted<Item>(items: Item[], by: Sorts<Item>, order: string): Item[] {
  const [heading, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  const valueOfItem = Object.hasOwn(by, heading) && by[heading];
  if (!valueOfItem) return items;
  const keyed = items.map((item) => ({ item, value: valueOfItem(item) }));
  keyed.sort(({ value: a }, { value: b }) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return sign * (typeof a === "string" ? compareTexts(a, String(b)) : a - Number(b));
  });
  return keyed.map(({ item }) => item);
}

export function Table<Item>({ items, cells, step = 100, sorting }: Props<Item>) {
  const order = sorting?.route.query.get(sorting.name) ?? "";
  const [shown, more] = useFirst(sorted(items, sorting?.by ?? {}, order), step, Object.keys(cells).join());
  const columns = Object.entries(cells);
  return (
    <div class="card">
      {sorting && <SortMenu {...sorting} />}
      <table class="table">
        <thead>
          <tr>
            {columns.map(([heading]) => (
              <th key={heading} aria-sort={({ [heading]: "ascending", [`-${heading}`]: "descending" } as const)[order]}>
                {sorting?.by[heading] ? (
                  <button
                    type="button"
                    onClick={() =>
                      adjust(sorting.route, { [sorting.name]: order === heading ? `-${heading}` : heading })
                    }
                  >
                    {heading}
                  </button>
                ) : (
                  heading
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item) => (
            <tr key={item}>
              {columns.map(([heading, cell]) => (
                <td key={heading} data-heading={heading}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

/** A narrow screen has no headings to click. */
function SortMenu<Item>({ route, name, by }: Sorting<Item>) {
  const orders = Object.keys(by).flatMap((heading) => [
    [heading, `${heading} ↑`],
    [`-${heading}`, `${heading} ↓`],
  ]);
  return (
    <div class="sort-menu">
      <Choice label="Sort by" route={route} name={name} options={{ "": "Sort by…", ...Object.fromEntries(orders) }} />
    </div>
  );
}
