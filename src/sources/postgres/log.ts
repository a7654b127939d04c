import { isRecord } from "../../model/parsed.ts";
import { parseJson } from "../../source-kit/formats/json.ts";
import { plainLog } from "../../source-kit/formats/lines.ts";
import { eachCsvRecord, eachLine, type Sink } from "../../source-kit/formats/records.ts";
import type { Row } from "../../source-kit/formats/rows.ts";
import type { Platform } from "../../source-kit/warehouses/platform.ts";

// https://www.postgresql.org/docs/current/runtime-config-logging.html
const TIME = String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?: [A-Z]+| [+-]\d+)?`;
const CSV_LOG = new RegExp(String.raw`^${TIME},(?:"[^"]*")?,(?:"[^"]*")?,\d+,(?:"[^"]*")?,[\da-f]+\.[\da-f]+,`);
const JSON_LOG = /^\{"timestamp":.*"session_id":.*"error_severity":/;
const TEXT_LINE = new RegExp(
  String.raw`^(${TIME})(.*?)\b(LOG|ERROR|FATAL|STATEMENT|DETAIL|HINT|CONTEXT|WARNING|NOTICE): {2}(.*)$`,
);
const STATEMENT = /^(?:duration: [\d.]+ ms +)?(?:statement|execute [^:]*): /;

interface LogRecord {
  readonly time: string;
  readonly user?: unknown;
  readonly database?: unknown;
  readonly session: string;
  readonly severity: unknown;
  message: string;
  readonly line: number;
}

/** A statement is logged before it runs, so it counts only once its session's next entry is no error. */
class Statements {
  readonly #open = new Map<string, LogRecord>();
  readonly #onRow: (row: Row, line: number) => void;

  constructor(onRow: (row: Row, line: number) => void) {
    this.#onRow = onRow;
  }

  add(entry: LogRecord): void {
    const isStatement = entry.severity === "LOG" && STATEMENT.test(entry.message);
    if (!isStatement && entry.severity !== "ERROR") return;
    const before = this.#open.get(entry.session);
    this.#open.delete(entry.session);
    // One that is logged with its duration had ended well.
    if (before && (isStatement || before.message.startsWith("duration"))) this.#hand(before);
    if (this.#open.size > 5000) this.end();
    if (isStatement) this.#open.set(entry.session, entry);
  }

  end(): void {
    for (const entry of this.#open.values()) this.#hand(entry);
    this.#open.clear();
  }

  #hand({ time, user, database, session, message, line }: LogRecord): void {
    // A zone's abbreviation can mean several offsets, and hours do not matter here.
    const row = { query: message.replace(STATEMENT, ""), time: time.replace(/ [A-Z]+$/, ""), user, database };
    this.#onRow({ ...row, session_id: session }, line);
  }
}

function readText(pieces: AsyncIterable<string>, statements: Statements): Promise<void> {
  let current: LogRecord | undefined;
  return eachLine(pieces, (given, line) => {
    const text = plainLog(given);
    if (text.startsWith("\t") && current) current.message += `\n${text.slice(1)}`;
    const [, time, prefix = "", severity, message = ""] = TEXT_LINE.exec(text) ?? [];
    if (time === undefined) return;
    const [, user = /\buser=([^,\s]+)/.exec(prefix)?.[1], database = /\bdb=([^,\s]+)/.exec(prefix)?.[1]] =
      /([^\s:@]+)@([^\s:@]+)/.exec(prefix) ?? [];
    current = { time, user, database, session: /\[(\d+)/.exec(prefix)?.[1] ?? "", severity, message, line };
    statements.add(current);
  });
}

async function readCsv(pieces: AsyncIterable<string>, statements: Statements): Promise<void> {
  const add = (cells: string[], line: number): void => {
    const [time = "", user, database, , , session = ""] = cells;
    statements.add({ time, user, database, session, severity: cells[11], message: cells[13] ?? "", line });
  };
  // Only its last entry can be refused, and a log that is being written may end in the middle of one.
  await eachCsvRecord(pieces, ",", { add, refuse() {} });
}

async function readJson(
  pieces: AsyncIterable<string>,
  statements: Statements,
  refuse: Sink<Row>["refuse"],
): Promise<void> {
  // A log that is being written may end in the middle of an entry, so a broken line counts once another follows.
  let broken: number | undefined;
  await eachLine(pieces, (text, line) => {
    if (broken !== undefined) refuse("it is not valid JSON", broken);
    const parsed = parseJson(text);
    broken = parsed.kind === "broken" && text.trim() !== "" ? line : undefined;
    if (parsed.kind === "broken" || !isRecord(parsed.value)) return;
    const { timestamp, user, dbname, session_id, error_severity: severity, message } = parsed.value;
    const said = { time: String(timestamp), session: String(session_id), message: String(message) };
    statements.add({ ...said, user, database: dbname, severity, line });
  });
}

async function readLog(pieces: AsyncIterable<string>, { add, refuse }: Sink<Row>, head: string): Promise<void> {
  const statements = new Statements(add);
  const read = CSV_LOG.test(head) ? readCsv : JSON_LOG.test(head) ? readJson : readText;
  await read(pieces, statements, refuse);
  statements.end();
}

export const POSTGRES: Platform = {
  dialect: "postgres",
  signs: [
    ["query", "queryid"],
    ["query", "calls"],
    ["column_name", "udt_catalog", "is_updatable", "dtd_identifier"],
    ["view_definition", "is_trigger_updatable"],
  ],
  isLog: (head) => CSV_LOG.test(head) || JSON_LOG.test(head) || TEXT_LINE.test(plainLog(head.split("\n", 1)[0] ?? "")),
  readLog,
};
