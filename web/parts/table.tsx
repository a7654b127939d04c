import { type ReactNode, useState } from "react";
import { Empty } from "./page.tsx";

/** The first of a long list, with a button for more: nothing is cut without saying so. */
export function useFirst<T>(items: readonly T[], step = 50): { shown: readonly T[]; more: ReactNode } {
  const [limit, setLimit] = useState(step);
  const left = items.length - limit;
  const more = left > 0 && (
    <button type="button" className="more" onClick={() => setLimit(limit + 4 * step)}>
      Show more ({left.toLocaleString("en-US")} left)
    </button>
  );
  return { shown: items.slice(0, limit), more };
}

interface TableProps<T> {
  readonly items: readonly T[];
  /** Each column's cell, by its heading. */
  readonly columns: Readonly<Record<string, (item: T) => ReactNode>>;
  readonly empty?: string;
}

export function Table<T>({ items, columns, empty }: TableProps<T>): ReactNode {
  const { shown, more } = useFirst(items);
  if (items.length === 0) return <Empty>{empty}</Empty>;
  return (
    <>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item) => (
            <tr key={JSON.stringify(item)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} data-heading={heading}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
