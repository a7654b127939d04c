import { posix } from "node:path";
import type { AssetName } from "../../model/assets.ts";
import { messageOf } from "../../model/failure.ts";
import { gap } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import type { Account } from "../../model/reports.ts";
import { unreadable } from "../../source-kit/failure.ts";
import { surroundingsOf } from "../../source-kit/files/texts.ts";
import { mentionsOfFile } from "../../source-kit/files/unread.ts";
import { serviceNamed } from "../../source-kit/names/kafka.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { accountOf } from "./accounts.ts";
import { readFlinkSql } from "./flink.ts";
import { readFlinkFiles } from "./flink-files.ts";
import type { Found, Reading } from "./reading.ts";
import { projectsOf, rootFinder, serviceOf } from "./services.ts";
import { ProjectSettings } from "./settings.ts";
import { separateSharedGroups } from "./shared-groups.ts";
import { FLINK_SIGN, SPARK_SIGN } from "./signs.ts";
import { sourceText } from "./source-text.ts";
import { readSpark } from "./spark.ts";
import { statementUsers } from "./statement-users.ts";
import { readStatements } from "./statements.ts";
import { LANGUAGES } from "./syntax/grammars.ts";
import { parserFor } from "./syntax/parse.ts";
import type { CodeFile, Unit } from "./syntax/program.ts";
import { readTopics } from "./topics.ts";
import { Codebase } from "./values/codebase.ts";
import { Declarations } from "./values/declarations.ts";
import { Evaluator } from "./values/evaluate.ts";

/** A longer file was written by a program. */
const LONGEST = 2 ** 19;
const APPLICATION_NAMES = ["spring", "quarkus", "micronaut"].map((framework) => `${framework}.application.name`);
const STREAMS_NAMES = ["", "kafka.", "kafka-streams.", "quarkus.kafka-streams.", "spring.kafka.streams."].map(
  (start) => `${start}application.id`,
);
const AT_ONCE = 64;
const JVM = ["java", "kotlin", "scala"];

/** The code that these files could refer to: that of their languages. One that cannot be read has its gap from the scan. */
async function codeAround(files: readonly SourceFile[], all: readonly SourceFile[]): Promise<CodeFile[]> {
  const own = files.flatMap(({ extension }) => LANGUAGES.get(extension) ?? []);
  const languages = new Set<string>(own.some((one) => JVM.includes(one)) ? [...own, ...JVM] : own);
  const code: CodeFile[] = [];
  for (let from = 0; from < all.length; from += AT_ONCE) {
    const batch = all.slice(from, from + AT_ONCE).map(async (file): Promise<CodeFile[]> => {
      const language = LANGUAGES.get(file.extension);
      const text = language && languages.has(language) ? await sourceText(file).catch(() => undefined) : undefined;
      return language && text !== undefined && text.length <= LONGEST ? [{ file, language, text }] : [];
    });
    code.push(...(await Promise.all(batch)).flat());
  }
  return code;
}

function readUnit(reading: Reading, unit: Unit): void {
  readTopics(reading, unit);
  const taken = FLINK_SIGN.test(unit.text) ? readFlinkSql(reading, unit) : [];
  if (unit.language === "python") return;
  if (FLINK_SIGN.test(unit.text)) readFlinkFiles(reading, unit);
  if (SPARK_SIGN.test(unit.text)) taken.push(...readSpark(reading, unit));
  readStatements(reading, unit, new Set(taken));
}

/** The roots of the projects whose code or build files speak of Kafka. */
async function kafkaProjects(
  code: readonly CodeFile[],
  all: readonly SourceFile[],
  rootOf: (place: string) => string,
): Promise<Set<string>> {
  const sign = /kafka|sarama|franz-go|faust/i;
  const roots = new Set(code.flatMap(({ file, text }) => (sign.test(text) ? rootOf(file.place) : [])));
  for (const file of all) {
    const isBuild = /^(?:pom\.xml|build\.gradle.*|package\.json|application\.\w+)$/.test(posix.basename(file.place));
    if (isBuild && sign.test(await file.text().catch(() => ""))) roots.add(rootOf(file.place));
  }
  return roots;
}

/** `said` is what the Python reader has found in these files. */
export async function* readCode(
  files: readonly SourceFile[],
  context: ScanContext,
  said: readonly Account[] = [],
): AsyncIterable<Finding> {
  const around = context.around ?? surroundingsOf(files);
  const rootOf = rootFinder(around.files);
  const code = await codeAround(files, around.files);
  const codebase = new Codebase(code, await parserFor(code.map(({ language }) => language)));
  const settings = await ProjectSettings.read(around.files, rootOf, code);
  const stated = (root: string, programs: number): string | undefined =>
    [...APPLICATION_NAMES, ...(programs > 1 ? [] : STREAMS_NAMES)]
      .map((key) => settings.at(root, key))
      .find((name) => /^[\w .-]+$/.test(name ?? ""));
  const projects = await projectsOf(code, { top: context.root, around, rootOf, stated });
  const kafka = await kafkaProjects(code, around.files, rootOf);

  const byPlace = new Map(code.map((one) => [one.file.place, one]));
  const units: Unit[] = [];
  for (const file of files) {
    context.signal.throwIfAborted();
    try {
      const own = byPlace.get(file.place);
      // What is no text has its gap, with the cause.
      if (!own) await sourceText(file);
      const unit = own && codebase.unitOf(own);
      if (unit) units.push(unit);
      else yield { kind: "account", scope: `code:${file.place}`, place: file.place };
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  units.push(...statementUsers(units, code, codebase));
  const service = (unit: Unit): AssetName => {
    const project = projects.get(rootOf(unit.file.place));
    return serviceNamed(project ? serviceOf(project, unit) : unit.file.path);
  };
  const byService = groupBy(units, (unit) => service(unit).name);
  const found = new Map<Unit, Found>();
  const reading: Reading = {
    evaluator: new Evaluator(new Declarations(codebase), settings),
    settings,
    source: context,
    serviceOf: service,
    siblingsOf: (unit) => byService.get(service(unit).name) ?? [],
    usesKafka: ({ file }) => kafka.has(rootOf(file.place)),
    foundIn(unit) {
      const own = found.get(unit) ?? { claims: [], logic: [], gaps: [], followed: [] };
      found.set(unit, own);
      return own;
    },
  };
  for (const unit of units) {
    context.signal.throwIfAborted();
    const { gaps } = reading.foundIn(unit);
    try {
      readUnit(reading, unit);
    } catch (error) {
      gaps.push(
        gap(
          "code-stopped",
          { cause: messageOf(error) },
          { file: unit.file.path, ...mentionsOfFile(unit.file, unit.text) },
        ),
      );
    }
  }
  separateSharedGroups([...found].map(([unit, own]) => ({ service: service(unit), found: own })));
  const heard = new Set(
    [...found].flatMap(([{ file }, { claims, gaps }]) => (claims.length + gaps.length > 0 ? rootOf(file.place) : [])),
  );
  const python = new Map(said.map((account) => [account.place, account]));
  for (const [unit, own] of found) {
    const { place } = unit.file;
    const isQuiet = !heard.has(rootOf(place)) && own.followed.length === 0;
    if (unit.language !== "python" || own.claims.length + own.gaps.length > 0 || !python.has(place))
      yield accountOf(unit, own, service(unit), isQuiet, python.get(place));
  }
}
