import { createHash, createPrivateKey, createPublicKey, type KeyObject, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { DAY, HOUR } from "../../model/time.ts";
import { columnKey, type Row, rowOf } from "../../source-kit/formats/rows.ts";
import { serverAt } from "../../source-kit/names/databases.ts";
import { oneOrMore, text } from "../../source-kit/options.ts";
import { HttpClient } from "../../source-kit/servers/http.ts";
import { HttpError } from "../../source-kit/servers/http-error.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { historyOption, type OpenWarehouse } from "../../source-kit/warehouses/live.ts";
import { addSnowflakeRow } from "./history.ts";
import { catalogViews, historyViews } from "./views.ts";

export const snowflakeOptions = httpOptions
  .omit({ password: true })
  .extend({
    account: text.transform((account) => account.replace(/^https:\/\/|\.snowflakecomputing\.com\/?$/gi, "")),
    url: httpOptions.shape.url.optional(),
    /** A PEM file's path, or PEM text. */
    privateKey: text.optional(),
    passphrase: text.optional(),
    role: text.optional(),
    warehouse: text.optional(),
    databases: oneOrMore(text).optional(),
    history: historyOption,
  })
  .refine(
    ({ token, privateKey, username }) => token ?? (privateKey && username),
    "give username and privateKey, or a token",
  );
type Options = z.output<typeof snowflakeOptions>;

/** ACCESS_HISTORY is the slowest of the views to fill. */
const LAG = 3 * HOUR;

// https://docs.snowflake.com/en/developer-guide/sql-api/reference
const rows = z.array(z.array(z.unknown()));
const statement = z.object({
  statementHandle: z.string(),
  resultSetMetaData: z
    .object({ rowType: z.array(z.object({ name: z.string() })), partitionInfo: z.array(z.unknown()).default([]) })
    .optional(),
  data: rows.default([]),
});

function privateKeyOf({ privateKey = "", passphrase }: Options, directory: string): KeyObject {
  try {
    const isText = privateKey.includes("-----BEGIN");
    const key = isText ? privateKey.replaceAll("\\n", "\n") : readFileSync(resolve(directory, privateKey));
    return createPrivateKey({ key, passphrase });
  } catch {
    // The cause could quote a key that has lost its header.
    throw new Error("privateKey is neither a PEM key nor the path of one, or its passphrase is wrong.");
  }
}

/** https://docs.snowflake.com/en/developer-guide/sql-api/authenticating */
async function keyPairToken({ account, username = "" }: Options, key: KeyObject): Promise<string> {
  const { SignJWT } = await import("jose");
  // An account locator is named without its region and cloud.
  const subject = `${account.split(".")[0]}.${username}`.toUpperCase();
  const published = createPublicKey(key).export({ type: "spki", format: "der" });
  return new SignJWT()
    .setProtectedHeader({ alg: "RS256", typ: "JWT" })
    .setIssuer(`${subject}.SHA256:${createHash("sha256").update(published).digest("base64")}`)
    .setSubject(subject)
    .setIssuedAt()
    .setExpirationTime("55m")
    .sign(key);
}

export async function openSnowflake(options: Options, context: ScanContext): Promise<OpenWarehouse> {
  const { account, url = `https://${account}.snowflakecomputing.com`, token, role, warehouse, databases } = options;
  const client = new HttpClient({ ...options, url, username: undefined }, context);
  const headers = {
    "user-agent": "headwater",
    ...(!token && { "x-snowflake-authorization-token-type": "KEYPAIR_JWT" }),
  };
  if (!token) {
    const key = privateKeyOf(options, context.directory);
    await client.signIn(() => keyPairToken(options, key));
  }
  // The API takes these names as they are stored.
  const stored = (name?: string): string | undefined =>
    name?.startsWith('"') ? name.slice(1, -1) : name?.toUpperCase();

  async function each(sql: string, onRow: (row: Row) => void): Promise<void> {
    const body = { statement: sql, role: stored(role), warehouse: stored(warehouse) };
    const query = { requestId: randomUUID(), retry: true, async: true };
    let answer = await client.json({ path: "/api/v2/statements", query, body, headers }, statement);
    const path = `/api/v2/statements/${answer.statementHandle}`;
    for (let polls = 0; !answer.resultSetMetaData; polls++) {
      await sleep(Math.min(polls * 200, 3000), undefined, { signal: context.signal });
      answer = await client.json({ path, headers }, statement);
    }
    const { rowType, partitionInfo } = answer.resultSetMetaData;
    const keys = rowType.map(({ name }) => columnKey(name));
    for (const values of answer.data) onRow(rowOf(keys, values));
    for (let partition = 1; partition < partitionInfo.length; partition++) {
      const { data } = await client.json({ path, query: { partition }, headers }, z.object({ data: rows }));
      for (const values of data) onRow(rowOf(keys, values));
    }
  }

  return {
    namespace: context.namespace ?? serverAt("snowflake", account.replace(/\.privatelink$/i, "")),
    dialect: "snowflake",
    catalog: catalogViews(databases ?? (context.database ? [context.database] : undefined)),
    history: {
      lag: LAG,
      keeps: 365 * DAY,
      views: (since) => historyViews(since, context.time - LAG),
      add: addSnowflakeRow,
    },
    greeting: "select 1",
    each,
    isRefusal: (error) =>
      error instanceof HttpError &&
      error.status === 422 &&
      /not authorized|unsupported feature|insufficient priv/i.test(error.message),
    close: () => client.close(),
  };
}
