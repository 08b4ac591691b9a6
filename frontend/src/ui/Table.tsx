import type { ComponentChildren } from "preact";
import { useFirst } from "./controls";

/** By heading, what each row has in that column. */
export type Cells<Item> = Record<string, (item: Item) => ComponentChildren>;

export function Table<Item>({ items, cells, step = 100 }: { items: Item[]; cells: Cells<Item>; step?: number }) {
  const [shown, more] = useFirst(items, step);
  const columns = Object.entries(cells);
  return (
    <div class="card">
      <table class="table">
        <thead>
          <tr>
            {columns.map(([heading]) => (
              <th key={heading}>{heading}</th>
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
