import type { Gap } from "../../model/gaps.ts";
import { gap } from "../../model/gaps.ts";
import { joinMentions, mentionsIn } from "../../model/mentions.ts";
import { mentionsOfFile } from "../../source-kit/files/unread.ts";
import type { FileName } from "../../source-kit/source.ts";
import type { Job } from "./job.ts";

/** Ways in which Python moves data that are not followed, each with a call that shows it. */
const WAYS: readonly (readonly [string, RegExp])[] = [
  [
    "SQLAlchemy's ORM or expressions",
    /session\w*\.(?:query|add|add_all|merge|scalars|bulk_\w+)\(|\.exec(?:ute)?\(\s*(?:\w+\.)?(?:select|insert|update|delete)\(|\b[A-Z]\w*\.query\.\w+\(/,
  ],
  ["Django's ORM", /\b[A-Z]\w*\.objects\.\w+\(/],
  ["Apache Beam", /^(?:from|import) apache_beam\b/m],
  [
    "one of Dagster's integrations",
    /^\s*@(?:\w+\.)?(?:sling|dlt|airbyte|fivetran)_assets\b|\b(?:build|load)_(?:airbyte|fivetran|tableau|powerbi|looker|sigma)\w*_(?:assets\w*|specs)\(/m,
  ],
  ["a MongoDB client", /\.(?:insert_(?:one|many)|find_one|update_many|bulk_write)\(/],
  [
    "an object store's client",
    /\.(?:(?:up|down)load_(?:file(?:obj)?|blob)|(?:put|get|copy)_object|upload_from_\w+|download_(?:to|as)_\w+)\(/,
  ],
];
const TEST_OR_MIGRATION = /(?:^|\/)(?:tests?|migrations)\/|(?:^|\/)(?:test_[^/]*|[^/]*_test|tests|conftest)\.py$/;

/** A gap for each way that a file uses, with the names in the file. A `lineage:` comment answers for its file. */
export function unfollowedIn(file: FileName, code: string, root: string): Gap[] {
  if (TEST_OR_MIGRATION.test(file.place.slice(root.length)) || /#\s*@?lineage:/i.test(code)) return [];
  return WAYS.flatMap(([library, call]) => {
    const lines = call.test(code) ? code.split("\n") : [];
    const line = lines.findIndex((text) => !/^\s*(?:#|>>>)/.test(text) && call.test(text)) + 1;
    return line > 0 ? gap("python-library", { library }, { file: file.path, line, ...mentionsOfFile(file, code) }) : [];
  });
}

/** The names that a job gives to code which is not followed, but for those that it is known to read or write. */
export function givenAway(file: FileName, { given, ways }: Job): Gap[] {
  const known = new Set([...ways.keys()].map((key) => key.split("\t")[1]));
  const names = [...given].filter(([text]) => !known.has(text) && (!/\s/.test(text) || /\s--?\w|\bfrom\s/i.test(text)));
  const mentions = joinMentions(...names.map(([text, line]) => mentionsIn(JSON.stringify(text), "code", line)));
  return mentions === "" ? [] : [gap("python-argument", {}, { file: file.path, mentions })];
}
