import { messageOf } from "../../model/failure.ts";
import { SECOND } from "../../model/time.ts";
import { columnKey, type Row, rowOf } from "../../source-kit/formats/rows.ts";
import { serverAt } from "../../source-kit/names/databases.ts";
import { tlsSettings } from "../../source-kit/servers/tls.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { type AddressOptions, addressOf } from "../../source-kit/warehouses/address.ts";
import type { OpenWarehouse } from "../../source-kit/warehouses/live.ts";
import { addMysqlRow } from "./log.ts";
import { catalogViews, digestView } from "./views.ts";

export async function openMysql(options: AddressOptions, context: ScanContext): Promise<OpenWarehouse> {
  const { createConnection } = (await import("mysql2")).default;
  const { tls, ...address } = addressOf(options, context, 3306);
  const { ca, cert, key, passphrase, rejectUnauthorized } = tlsSettings(tls ?? {}, context.directory);
  const pem = (given: unknown): string | undefined => (typeof given === "string" ? given : undefined);
  const ssl = tls && {
    ca: pem(ca),
    cert: pem(cert),
    key: pem(key),
    passphrase,
    rejectUnauthorized,
    verifyIdentity: rejectUnauthorized,
  };
  const connection = createConnection({ ...address, ssl, connectTimeout: 30 * SECOND, flags: ["-LOCAL_FILES"] });
  // A lost connection is told to the connection, and not to the query that is under way.
  const lost = new Promise<never>((_done, fail) => connection.on("error", fail));
  lost.catch(() => undefined);
  const close = async (): Promise<void> => connection.destroy();
  context.signal.addEventListener("abort", close, { once: true });
  const run = (sql: string, onRow: (row: Row) => void): Promise<void> =>
    new Promise((done, fail) => {
      connection
        .query(sql)
        .on("result", (row) => onRow(rowOf(Object.keys(row).map(columnKey), Object.values(row))))
        .on("error", fail)
        .on("end", done);
    });
  const each: OpenWarehouse["each"] = (sql, onRow) => Promise.race([run(sql, onRow), lost]);
  try {
    await each("set session transaction read only", () => undefined);
  } catch (error) {
    await close();
    throw new Error(`cannot sign in to ${address.host}:${address.port}: ${messageOf(error)}.`);
  }
  return {
    namespace: context.namespace ?? serverAt("mysql", new URL(options.url).hostname, String(address.port)),
    dialect: "mysql",
    database: address.database,
    catalog: catalogViews(address.database),
    history: { views: () => [digestView(address.database)], add: addMysqlRow },
    each,
    isRefusal: (error) => error instanceof Error && "code" in error && /DENIED|NO_SUCH_TABLE/.test(String(error.code)),
    close,
  };
}
