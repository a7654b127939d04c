import { sql } from "kysely";
import { Failure } from "../../model/failure.ts";
import type { Ledger } from "../ledger.ts";
import { readCounters } from "../queries/counters.ts";
import { pagesOf } from "../queries/paging.ts";
import { TABLE_NAMES } from "../store/tables.ts";

/** Copies one unchanging view of a store, whole, into an empty one. Gives the rows of each table. */
export function copyStore(from: Ledger, to: Ledger): Promise<Record<string, number>> {
  return from.read((source) =>
    to.write(async (target) => {
      const counts: Record<string, number> = {};
      for (const table of TABLE_NAMES) {
        if (await target.db.selectFrom(table).select(sql.lit(1).as("one")).limit(1).executeTakeFirst()) {
          throw new Failure(
            "conflict",
            `${to.store.location} is not empty, and nothing is ever overwritten. Copy into a new store.`,
          );
        }
        counts[table] = 0;
        for await (const rows of pagesOf(source, table)) {
          await target.store.insert(target.db, table, rows, "");
          counts[table] += rows.length;
        }
      }
      const { revision, epoch, horizon } = await readCounters(source);
      await target.db
        .updateTable("ledger")
        .set({ revision: revision + target.revision, epoch: epoch + target.epoch + 1, horizon })
        .execute();
      return counts;
    }),
  );
}
