import type { z } from "zod";
import type { Dialect } from "../model/dialects.ts";
import type { Gap } from "../model/gaps.ts";
import type { Account, RawEvent } from "../model/reports.ts";

/** What a source hands over. */
export type Finding =
  /** `time` is when it was true, where that is before the scan: the time of a line in a log. */
  | ({ readonly kind: "account"; readonly time?: number } & Account)
  | ({ readonly kind: "event" } & RawEvent)
  /** Something to tell the person who scans, which is no gap: the dialect that was detected. */
  | { readonly kind: "note"; readonly message: string }
  /** All of the system's history up to this time has been handed over. The next scan is given it as `since`. */
  | { readonly kind: "mark"; readonly completeUpTo: number };

/** What any source can be given, in `headwater.yaml` or by flag. */
export interface Settings {
  readonly namespace?: string;
  readonly database?: string;
  readonly schema?: string;
  readonly dialect?: Dialect;
  /** That of files with no byte order mark, by its name in the Encoding Standard. Default: UTF-8. */
  readonly encoding?: string;
  /** The topics of schemas whose name does not tell them, by subject, record name or file name. */
  readonly subjects?: Readonly<Record<string, readonly string[]>>;
  /** Patterns of paths that name the table which a bare query builds: `sql/{schema}/{table}.sql`. */
  readonly target?: readonly string[];
  /** The values of placeholders in SQL files. */
  readonly variables?: Readonly<Record<string, string>>;
}

export function settingsOf({
  namespace,
  database,
  schema,
  dialect,
  encoding,
  subjects,
  target,
  variables,
}: Settings): Settings {
  return { namespace, database, schema, dialect, encoding, subjects, target, variables };
}

/**
 * The rest of a scan of files, for a reader whose own files do not tell all. In another version of the tree, a reader is
 * run again only if something that it took from here has changed, so it should take little.
 */
export interface Surroundings {
  /** Every file that the scan covers, whichever reader has it. */
  readonly files: readonly SourceFile[];
  /** How many those are. To ask is not to take them, so it may decide how a reader works, and never what it finds. */
  readonly size: number;
  /** What `take` makes of the accounts of the readers before this one in `SYSTEMS`, once they have ended. */
  earlier<Taken>(take: (accounts: readonly Account[]) => Taken): Promise<Taken>;
  /** Reads the files whose names fit, for a reader that cannot wait for one when it learns that it needs it. */
  texts(fits: (name: string) => boolean): Promise<Texts>;
}

export interface Texts {
  readonly all: readonly FileText[];
  /** Tells which names the reader has looked for among them. Until then it depends on them all. */
  sought(names: readonly string[]): void;
}

/** What is known of a file without opening it. */
export type FileName = Pick<SourceFile, "path" | "place" | "extension">;

/** A file that has been read. The text is empty where it could not be. */
export interface FileText extends FileName {
  readonly text: string;
}

/** A reader is waiting for another thread, and those after it may start. */
export interface Pause {
  readonly kind: "pause";
}

export interface ScanContext extends Settings {
  /** The place that this scan covers. Every account's `place` lies at or under it. */
  readonly root: string;
  /** The scan's start. */
  readonly time: number;
  /** Aborted when the source has taken too long. */
  readonly signal: AbortSignal;
  /** The folder that relative paths in the source's options start from. */
  readonly directory: string;
  /** The last mark of an `incremental` source. */
  readonly since?: number;
  /** Where a server reader that also opens files notes those with bytes that do not fit, by place. */
  readonly misfits?: Map<string, Gap>;
  /** The files are a change that is being checked, so what a tool built from them must be as new as they are. */
  readonly proposed?: boolean;
  readonly around?: Surroundings;
  /** How many threads the scan may keep busy. */
  readonly threads?: number;
  /** The same object in the scans of several versions of one tree, under which a reader may keep what it has worked out. */
  readonly versions?: object;
}

export interface SourceFile {
  /** The path that evidence and gaps show, with `/`. */
  readonly path: string;
  /** The file's place in the ledger: the same however the scan reached it. */
  readonly place: string;
  /** In lower case, without the dot. */
  readonly extension: string;
  /** The text, with `\n` line ends. Rejects with the cause when it cannot be read. */
  text(): Promise<string>;
  /** The bytes, for an archive or a workbook. Rejects as `text` does. */
  bytes(): Promise<Buffer>;
  /** The start of the text, by which its kind was told. Empty for a binary file. */
  head?(): Promise<string>;
  /** The text as `text` gives it, a piece at a time, for a file that may not fit in memory. */
  pieces?(): AsyncIterable<string>;
  /** Another file by its path from this one's folder, whether or not the scan covers it. */
  beside(path: string): Promise<SourceFile | undefined>;
  /** Likewise the files in a folder, at any depth, whose places match. Undefined where the tree cannot list them. */
  filesIn?(folder: string, pattern: RegExp): Promise<SourceFile[] | undefined>;
}

/** How a system's files are told and read. */
export interface FileReader {
  /** Whether a file is this system's, given the start of its text, or for a `.zip` its members' paths, one a line. */
  recognises(file: SourceFile, head: string): boolean;
  /**
   * Makes, for one scan, a test of whether a file is this system's by where it lies, whatever its text looks like:
   * a model in a dbt project. It is asked of files that another system has recognised. `projects` are the scan's
   * files that `projectFiles` names.
   */
  ownership?(projects: readonly SourceFile[]): (file: SourceFile, head: string) => Promise<boolean>;
  /** Whether a file of its projects hides nothing although it gives no account: a tool's settings, or a part of another. */
  accountsFor?(file: SourceFile): boolean;
  /** The platform of its assets, where a file of its may touch them without spelling their names: by an id, or as their service. */
  readonly refersWithin?: string;
  /** The names of files that make a folder its project, in which it tells tests from models by itself. */
  readonly projectFiles?: readonly string[];
  /** Another system whose files it is given when a scan is limited to this one: Flink's scripts are SQL files. */
  readonly borrows?: string;
  /** It is given the files that it recognises besides the system that has them, whatever a scan is limited to. */
  readonly alongside?: boolean;
  /** Reads all recognised files of one scan, so that they may refer to each other. */
  read(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding | Pause>;
}

/** One thing that a source needs of its system, as `sources test` found it. */
export interface Probe {
  /** What was tried: "sign in", "read ACCESS_HISTORY". */
  readonly need: string;
  /** Why it failed, naming the permission to grant. Absent when it worked. */
  readonly problem?: string;
  /** A scan works without it, and sees less. */
  readonly optional?: boolean;
}

/** How a running system is read. What `scan` throws becomes a gap that names the source. */
export interface ServerReader<Options = unknown> {
  /** The source's own keys in `headwater.yaml`. */
  readonly options: z.ZodType<Options>;
  /** It yields a mark, and reads on from the last one. */
  readonly incremental?: boolean;
  scan(options: Options, context: ScanContext): AsyncIterable<Finding>;
  /** Tries each permission that `scan` needs, cheaply. Without it, `sources test` scans and stores nothing. */
  test?(options: Options, context: ScanContext): AsyncIterable<Probe>;
}

/** A system that Headwater reads. It declares itself and yields findings; it does not know that a store exists. */
export interface System {
  /** Its `type` in `headwater.yaml`, and its folder's name. */
  readonly type: string;
  readonly summary: string;
  readonly files?: FileReader;
  readonly server?: ServerReader;
}
