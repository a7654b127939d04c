import type { ReactNode } from "react";
import { useAddress } from "../address.ts";

/** Where in a list that the server gives in pages, newest first, the view stands. */
export function useOffset(): number {
  return Number(useAddress().one("offset") ?? 0);
}

export function Pager({ next }: { next: number | null }): ReactNode {
  const address = useAddress();
  return (
    <span className="row">
      {useOffset() > 0 && (
        <button type="button" onClick={() => address.set({ offset: undefined })}>
          Newest
        </button>
      )}
      {next !== null && (
        <button type="button" onClick={() => address.set({ offset: String(next) })}>
          Older
        </button>
      )}
    </span>
  );
}
