import { posix } from "node:path";
import type { Claim } from "../../model/claims.ts";
import type { Account } from "../../model/reports.ts";
import { unreadable } from "../../source-kit/failure.ts";
import { ownerFinder } from "../../source-kit/files/code-owners.ts";
import { parseProperties, type Setting } from "../../source-kit/formats/properties.ts";
import { flattenYaml, parseYamlParts } from "../../source-kit/formats/yaml.ts";
import { groupIn } from "../../source-kit/names/kafka.ts";
import type { Finding, ScanContext, Settings, SourceFile } from "../../source-kit/source.ts";
import { claimsOf } from "./application.ts";
import { asyncApiIn } from "./asyncapi.ts";
import { applicationIn, folderOf, nameIn } from "./settings.ts";
import { withGroupsApart } from "./shared-groups.ts";
import { shownIn } from "./shown.ts";
import { strimziFindings } from "./strimzi.ts";

/** Profiles that do not describe what runs in production. */
const LOCAL_PROFILE = /^(?:test|tests|local|dev|development|it|ci|docker)$/i;

function kindOf({ extension, path }: SourceFile, head: string): "strimzi" | "asyncapi" | "settings" | undefined {
  const isYaml = extension === "yaml" || extension === "yml";
  if (!isYaml && extension !== "json" && extension !== "properties") return undefined;
  if (!/asyncapi|kafka|messaging|stream|bootstrap/i.test(head)) return undefined;
  if (/^(?:[ \t]*\{\s*|\s{1,4})?["']?asyncapi["']?\s*:\s*["']?[23]\./m.test(head)) return "asyncapi";
  if (extension === "json") return undefined;
  if (/^apiVersion:\s*["']?kafka\.strimzi\.io/m.test(head)) return "strimzi";
  // Kubernetes, Compose and Connect's workers name brokers too, and are no application's settings.
  if (
    /^(?:apiVersion|services|jobs|sources|processors|receivers):|^[ \t]*(?:[\w.]*storage\.(?:topic|file)|process\.roles|broker\.id|kafkastore)/m.test(
      head,
    )
  )
    return undefined;
  if (/(?:^|\/)src\/(?:test|it)\//.test(path) || LOCAL_PROFILE.test(/application-(\w+)\.\w+$/.exec(path)?.[1] ?? ""))
    return undefined;
  const isFrameworks =
    /^["']?(?:spring|mp|quarkus|micronaut)[.:]/m.test(head) &&
    /kafka|messaging[.:]\s*(?:incoming|outgoing)|stream[.:]\s[\s\S]*bindings|stream\.bindings/i.test(head);
  return isFrameworks || /(?<![^\n])[^#!\n]*\bbootstrap[._-]?servers["']?\s*[=:]/i.test(head) ? "settings" : undefined;
}

export function isApplicationFile(file: SourceFile, head: string): boolean {
  return kindOf(file, head) !== undefined;
}

/** A later document of a YAML file overrides an earlier one, unless it is for a local profile. */
async function settingsIn(file: SourceFile): Promise<Setting[]> {
  const text = await file.text();
  const documents =
    file.extension === "properties" ? [parseProperties(text)] : (await parseYamlParts(text)).map(flattenYaml);
  const isLocal = ({ key, value }: Setting): boolean =>
    /^spring\.(?:config\.activate\.on-profile|profiles)$/.test(key) && LOCAL_PROFILE.test(value);
  const all = documents.filter((settings) => !settings.some(isLocal)).flat();
  return [...new Map(all.map((setting) => [setting.key, setting])).values()];
}

/** A profile's file takes the application's name from the main one. */
async function mainNameBeside(file: SourceFile): Promise<string | undefined> {
  for (const name of ["application", "bootstrap"].flatMap((stem) =>
    ["properties", "yml", "yaml"].map((end) => `${stem}.${end}`),
  )) {
    const main = await file.beside(name);
    const found = main && nameIn(await settingsIn(main).catch(() => []));
    if (found) return found;
  }
  return undefined;
}

/** Spring Cloud Config's server keeps the settings of other applications, each in a file of that one's name. */
async function servedName(file: SourceFile, files: readonly SourceFile[]): Promise<string | undefined> {
  const isMain = ({ place }: SourceFile): boolean =>
    /\/(?:application|bootstrap)[\w-]*\.(?:ya?ml|properties)$/.test(place);
  if (isMain(file)) return undefined;
  for (const main of files.filter((one) => isMain(one) && folderOf(one) === folderOf(file))) {
    const settings = await settingsIn(main).catch(() => []);
    if (settings.some(({ key }) => key.startsWith("spring.cloud.config.server.")))
      return posix.parse(file.place).name.replace(/-prod(?:uction)?$/, "");
  }
  return undefined;
}

async function findingsIn(
  file: SourceFile,
  source: Settings & Partial<Pick<ScanContext, "around" | "root">>,
  ofCode: readonly Account[],
): Promise<Finding[]> {
  const [text, owners] = [await file.text(), await ownerFinder()(file)];
  const kind = kindOf(file, text);
  const account = { kind: "account", scope: `file:${file.place}`, place: file.place } as const;
  if (kind === "strimzi")
    return [account, ...(await parseYamlParts(text)).flatMap((part) => strimziFindings(part, file, source, owners))];
  if (kind === "asyncapi") {
    const [part] = await parseYamlParts(text);
    const found = part && asyncApiIn(part, file, source);
    if (!found) return [account];
    const { claims, gaps } = claimsOf({ ...found, owners });
    return [{ ...account, claims: [...found.schemas, ...claims], gaps }];
  }
  const shown = shownIn(folderOf(file), ofCode);
  const application = applicationIn(
    await settingsIn(file),
    file,
    source,
    (await servedName(file, source.around?.files ?? [])) ?? (await mainNameBeside(file)) ?? shown.service,
  );
  // A library's settings name topics for the services that load them.
  const { topics } = shown.topics.size > 0 ? shown : shownIn(source.root ?? folderOf(file), ofCode);
  const uses = application.uses.filter(
    ({ topic, doubt, direction }) => !(direction === "names" ? topics : doubt ? shown.topics : undefined)?.has(topic),
  );
  const groups = application.groups.filter(({ id }) => !shown.sharedGroups.has(id));
  const { claims, gaps } = claimsOf({ ...application, groups, uses, owners });
  const { streams, cluster } = application;
  const owned: Claim[] =
    streams && owners.length > 0 ? [{ kind: "asset", asset: groupIn(cluster, streams), owners }] : [];
  return [{ ...account, claims: [...claims, ...owned], gaps }];
}

export async function* readApplicationFiles(
  files: readonly SourceFile[],
  source: Settings & Partial<Pick<ScanContext, "around" | "root">>,
): AsyncIterable<Finding> {
  const ofCode =
    (await source.around?.earlier((accounts) => accounts.filter(({ scope }) => scope.startsWith("code:")))) ?? [];
  const findings: Finding[] = [];
  for (const file of files)
    findings.push(...(await findingsIn(file, source, ofCode).catch((error: unknown) => [unreadable(file, error)])));
  yield* withGroupsApart(findings, ofCode);
}
