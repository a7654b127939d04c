import { deflateRawSync, inflateRawSync } from "node:zlib";
import { identify } from "../../model/names.ts";
import { PREFIXES } from "../hash.ts";
import { partOfRow } from "../parts/parts.ts";
import { saveParts } from "../queries/commit.ts";
import { startEpoch } from "../queries/counters.ts";
import { deleteRow, pagesOf, type TableName } from "../queries/paging.ts";
import { KEEP_EXISTING, type WriteSession } from "../queries/session.ts";
import type { Tables } from "../store/tables.ts";

/** Keys whose values are our own words or times, which a purge must not turn into something unreadable. */
const STRUCTURE =
  /^(kind|assetKind|basis|how|mode|dialect|state|change|measure|criticality|role|hide|hash|eventType|eventTime|schemaURL|_schemaURL)$/;
/** Keys under which the keys too are users' text. */
const MAPPINGS = /^(fields|tables|ctes|properties)$/;

type Replace = (text: string) => string;

function replacedIn(value: unknown, replace: Replace, keysToo: boolean, under = ""): unknown {
  if (typeof value === "string") return STRUCTURE.test(under) ? value : replace(value);
  if (Array.isArray(value)) return value.map((item) => replacedIn(item, replace, keysToo, under));
  if (typeof value !== "object" || value === null) return value;
  const isMapping = MAPPINGS.test(under);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      isMapping || (keysToo && key.length > 12) ? replace(key) : key,
      replacedIn(item, replace, keysToo, isMapping ? "" : key),
    ]),
  );
}

/**
 * Rewrites every stored text with `replace`. Hashes stay as they are, so the same report, if it comes again, finds
 * its purged form. Gives the rows that changed in each table.
 */
export async function purge(session: WriteSession, replace: Replace): Promise<Record<string, number>> {
  const { db, store } = session;
  const json = (text: string, keysToo = false): string => {
    if (text === "") return text;
    const [before, after] = [JSON.parse(text), replacedIn(JSON.parse(text), replace, keysToo)].map((value) =>
      JSON.stringify(value),
    );
    return before === after ? text : (after ?? text);
  };
  const lines = (text: string, keysToo = false): string =>
    text
      .split("\n")
      .map((line) => json(line, keysToo))
      .join("\n");
  const inZipped = <B extends Uint8Array>(bytes: B, keysToo = false): B | Buffer => {
    const text = inflateRawSync(bytes).toString();
    const after = lines(text, keysToo);
    return after === text ? bytes : deflateRawSync(after);
  };
  const counts: Record<string, number> = {};
  const rewrite = async <T extends TableName>(
    table: T,
    change: (row: Tables[T]) => Partial<Tables[T]>,
  ): Promise<Tables[T][]> => {
    const changed: Tables[T][] = [];
    for await (const rows of pagesOf(session, table)) {
      for (const row of rows) {
        const changes = change(row);
        if (Object.entries(changes).every(([column, value]) => Reflect.get(row, column) === value)) continue;
        await deleteRow(session, table, row);
        changed.push({ ...row, ...changes });
      }
    }
    if (table !== "parts") await store.insert(db, table, changed, KEEP_EXISTING);
    counts[table] = changed.length;
    return changed;
  };

  await rewrite("contents", ({ hash, body }) => ({ body: inZipped(body, hash.startsWith(PREFIXES.template)) }));
  await rewrite("events", ({ body, origin }) => ({ body: json(body, true), origin: json(origin) }));
  await rewrite("runs", ({ job, reading }) => ({ job: replace(job), reading: json(reading) }));
  await rewrite("readings", (row) => {
    const body = json(row.body);
    return { body, leaf: identify(JSON.parse(body).asset, row.environment).leaf };
  });
  await rewrite("records", ({ id, body }) => ({
    id: body.includes(`"name":${JSON.stringify(id)}`) ? replace(id) : id,
    body: json(body),
  }));
  await rewrite("scopes", ({ place, source }) => ({ place: replace(place), source: replace(source) }));
  await rewrite("lookups", ({ leaf }) => ({ leaf: replace(leaf) }));
  const parts = await rewrite("parts", ({ head, columns, texts, zipped }) => ({
    head: json(head),
    columns: lines(columns),
    texts: texts && inZipped(texts),
    zipped: zipped && inZipped(zipped),
  }));
  await db
    .deleteFrom("mentions")
    .where(
      store.among(
        "part",
        parts.map(({ hash }) => hash),
      ),
    )
    .execute();
  await saveParts(session, parts.map(partOfRow));
  await startEpoch(session);
  return counts;
}
