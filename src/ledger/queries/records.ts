import type { Decision } from "../../model/decisions.ts";
import type { Session } from "./session.ts";
import { overwriting, type WriteSession } from "./session.ts";

/** A kind of small record, which is stored as JSON and read by id or in the order of its time. */
export interface RecordKind<T> {
  readonly kind: string;
  idOf(record: T): string;
  timeOf(record: T): number;
}

export const DECISIONS: RecordKind<Decision> = {
  kind: "decision",
  idOf: ({ id }) => id,
  timeOf: ({ proposed }) => proposed.time,
};

export interface RecordFilter {
  readonly ids?: readonly string[];
  readonly afterRevision?: number;
  readonly before?: number;
  readonly limit?: number;
  readonly offset?: number;
}

/** Newest first. */
export async function readRecords<T>(
  session: Session,
  { kind }: RecordKind<T>,
  filter: RecordFilter = {},
): Promise<T[]> {
  let query = session.db.selectFrom("records").select("body").where("kind", "=", kind);
  if (filter.ids) query = query.where(session.store.among("id", filter.ids));
  if (filter.afterRevision !== undefined) query = query.where("revision", ">", filter.afterRevision);
  if (filter.before !== undefined) query = query.where("time", "<", filter.before);
  if (filter.limit !== undefined) query = query.limit(filter.limit).offset(filter.offset ?? 0);
  const rows = await query.orderBy("time", "desc").orderBy("revision", "desc").orderBy("id").execute();
  return rows.map(({ body }): T => JSON.parse(body));
}

export async function readRecord<T>(session: Session, kind: RecordKind<T>, id: string): Promise<T | undefined> {
  return (await readRecords(session, kind, { ids: [id] }))[0];
}

export async function countRecords<T>({ db }: Session, { kind }: RecordKind<T>): Promise<number> {
  const count = db.fn.countAll<number>().as("count");
  return (await db.selectFrom("records").select(count).where("kind", "=", kind).executeTakeFirstOrThrow()).count;
}

export async function saveRecords<T>(session: WriteSession, kind: RecordKind<T>, records: readonly T[]): Promise<void> {
  const rows = [...new Map(records.map((record) => [kind.idOf(record), record]))].map(([id, record]) => {
    return { kind: kind.kind, id, time: kind.timeOf(record), revision: session.revision, body: JSON.stringify(record) };
  });
  await session.store.insert(session.db, "records", rows, overwriting("kind, id", ["time", "revision", "body"]));
}

export async function deleteRecords<T>(
  session: WriteSession,
  kind: RecordKind<T>,
  ids: readonly string[],
): Promise<void> {
  await session.db.deleteFrom("records").where("kind", "=", kind.kind).where(session.store.among("id", ids)).execute();
}
