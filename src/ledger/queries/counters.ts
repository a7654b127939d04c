import type { Tables } from "../store/tables.ts";
import type { Session } from "./session.ts";

export function readCounters({ db }: Session): Promise<Tables["ledger"]> {
  return db.selectFrom("ledger").selectAll().executeTakeFirstOrThrow();
}

/** Makes every server load the graph afresh, as history has been rewritten. */
export async function startEpoch({ db }: Session): Promise<void> {
  await db
    .updateTable("ledger")
    .set((row) => ({ epoch: row("epoch", "+", 1) }))
    .execute();
}
