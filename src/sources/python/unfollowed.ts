import type { Gap } from "../../model/gaps.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import type { Program } from "./notebook.ts";

/** Ways in which Python moves data that are not followed, each with a call that shows it. */
const WAYS: readonly (readonly [string, RegExp])[] = [
  [
    "SQLAlchemy's ORM or expressions",
    /session\w*\.(?:query|add|add_all|merge|scalars|bulk_\w+)\(|\.exec(?:ute)?\(\s*(?:\w+\.)?(?:select|insert|update|delete)\(|\b[A-Z]\w*\.query\.\w+\(/,
  ],
  ["Django's ORM", /\b[A-Z]\w*\.objects\.\w+\(/],
  ["Airflow's transfer operators", /(?<!class )\b[A-Z]\w*To[A-Z]\w*Operator\(/],
  [
    "a Kafka client",
    /\b(?:(?:AIO)?Kafka|Avro|Serializing|Deserializing)(?:Producer|Consumer)\(|^from confluent_kafka import .*\b(?:Producer|Consumer)\b/,
  ],
  ["PyFlink's connectors", /^(?:from|import) pyflink\b/],
  ["Apache Beam", /^(?:from|import) apache_beam\b/],
  ["a MongoDB client", /\.(?:insert_(?:one|many)|find_one|update_many|bulk_write)\(/],
  [
    "an object store's client",
    /\.(?:(?:up|down)load_(?:file(?:obj)?|blob)|(?:put|get|copy)_object|upload_from_\w+|download_(?:to|as)_\w+)\(/,
  ],
];
const TEST_OR_MIGRATION = /(?:^|\/)(?:tests?|migrations)\/|(?:^|\/)(?:test_[^/]*|[^/]*_test|tests|conftest)\.py$/;
const FILES_NAMED = 5;

/** One gap for each way, since an application may use its ORM in every file. A `lineage:` comment answers for its file. */
export function unfollowedIn(programs: ReadonlyMap<SourceFile, Program>, root: string): Gap[] {
  const candidates = [...programs]
    .filter(
      ([{ place }, { code }]) => !TEST_OR_MIGRATION.test(place.slice(root.length)) && !/#\s*@?lineage:/i.test(code),
    )
    .map(([{ path }, { code }]) => ({ path, lines: code.split("\n") }));
  return WAYS.flatMap(([way, call]): Gap[] => {
    const [first, ...others] = candidates.flatMap(({ path, lines }) => {
      const line = lines.findIndex((text) => !/^\s*(?:#|>>>)/.test(text) && call.test(text)) + 1;
      return line > 0 ? { file: path, line } : [];
    });
    if (!first) return [];
    const named = others
      .slice(0, FILES_NAMED)
      .map(({ file }) => file)
      .join(", ");
    const more = others.length > FILES_NAMED ? ` and ${others.length - FILES_NAMED} more files` : "";
    const also = others.length > 0 ? ` The same holds for ${named}${more}.` : "";
    const message = `What it moves through ${way} is not seen.${also} A "lineage:" comment can state the edges.`;
    return [{ kind: "unsupported", message, ...first }];
  });
}
