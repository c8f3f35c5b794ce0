import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import { Empty } from "./basics";

export interface GridColumn<T> {
  title: ComponentChildren;
  cell: (row: T) => ComponentChildren;
  class?: "number" | "prose" | "name";
}

interface Props<T> {
  columns: GridColumn<T>[];
  rows: T[];
  empty: string;
  /** Where a click on the row leads. */
  href?: (row: T) => string;
  isChosen?: (row: T) => boolean;
}

const PAGE_ROWS = 100;

export function Grid<T>({ columns, rows, empty, href, isChosen }: Props<T>) {
  const [shown, setShown] = useState(PAGE_ROWS);
  if (!rows.length) return <Empty>{empty}</Empty>;
  return (
    <div class="grid">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={column.class}>{column.title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr
              class={isChosen?.(row) ? "linked chosen" : href && "linked"}
              onClick={href && (() => location.assign(href(row)))}
            >
              {columns.map((column, index) => (
                <td class={column.class}>
                  {href && index === 0 ? <a href={href(row)}>{column.cell(row)}</a> : column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <button class="quiet more" onClick={() => setShown(shown + 4 * PAGE_ROWS)}>
          Show more of the {count(rows.length)}
        </button>
      )}
    </div>
  );
}
