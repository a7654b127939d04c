import { randomUUID } from "node:crypto";
import { z } from "zod";
import { countRecords, type RecordKind, readRecords, saveRecords } from "../../ledger/queries/records.ts";
import type { WriteSession } from "../../ledger/queries/session.ts";
import { formatTime } from "../../model/time.ts";
import type { Context } from "../context.ts";
import { nextOffset, pageInputs, pageOutputs } from "../inputs.ts";
import { defineOperation } from "../operation.ts";

interface LogEntry {
  readonly id: string;
  readonly time: number;
  readonly by: string;
  readonly action: string;
  readonly detail: string;
}

const LOG: RecordKind<LogEntry> = { kind: "log", idOf: ({ id }) => id, timeOf: ({ time }) => time };

/** Notes a change in the audit log, in the transaction that makes it. */
export function logChange(
  session: WriteSession,
  { caller, ledger }: Pick<Context, "caller" | "ledger">,
  action: string,
  detail: string,
): Promise<void> {
  return saveRecords(session, LOG, [{ id: randomUUID(), time: ledger.clock(), by: caller.name, action, detail }]);
}

export const log = defineOperation({
  name: "log",
  summary: "The audit log: every change and approval, newest first",
  example: "log --limit 20",
  role: "admin",
  unlimited: true,
  input: z.object(pageInputs),
  output: z.object({
    entries: z.array(z.object({ time: z.string(), by: z.string(), action: z.string(), detail: z.string() })),
    ...pageOutputs,
  }),
  run: (page, { ledger }) =>
    ledger.read(async (session) => {
      const total = await countRecords(session, LOG);
      const entries = (await readRecords(session, LOG, page)).map(({ time, by, action, detail }) => ({
        time: formatTime(time),
        by,
        action,
        detail,
      }));
      return { entries, total, next: nextOffset(total, page) };
    }),
});
