import type { ReactNode } from "react";
import type { OutputOf } from "../api.ts";
import { KindBadge } from "./badge.tsx";
import { AssetLink } from "./links.tsx";
import { Table } from "./table.tsx";

/** The findings that mean data is wrong or late now. */
export const URGENT = ["failed-source", "failed-run", "late-data", "failed-check", "anomaly"] as const;

export function Findings({ findings, empty }: Pick<OutputOf<"health">, "findings"> & { empty: string }): ReactNode {
  return (
    <Table
      items={findings}
      empty={empty}
      columns={{
        what: ({ kind, candidate }) => <KindBadge kind={kind} mild={candidate || kind.startsWith("never")} />,
        where: ({ kind, asset, name }) =>
          asset ? <AssetLink asset={asset} tab={URGENT.some((one) => one === kind) ? "why" : undefined} /> : name,
        detail: ({ message }) => <span className="long">{message}</span>,
        owner: ({ owners }) => owners.join(", "),
      }}
    />
  );
}
