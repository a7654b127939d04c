import { posix } from "node:path";
import type { Column } from "../../model/columns.ts";
import { gap } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import { mentionsIn } from "../../model/mentions.ts";
import { once } from "../../model/once.ts";
import { causeOf, unreadable } from "../../source-kit/failure.ts";
import { readTexts } from "../../source-kit/files/texts.ts";
import { itemsOf, label, recordOf } from "../../source-kit/formats/loose.ts";
import { parseYamlParts } from "../../source-kit/formats/yaml.ts";
import { closeAccount, type OpenAccount, openAccount } from "../../source-kit/frames/account.ts";
import { fileNamed, nameParts, tableIn } from "../../source-kit/names/warehouse.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { detectDialect, sqlLineage } from "../../sql/index.ts";
import { addModel, assetOf, warehouseOfModel } from "./lineage.ts";
import { metricsIn } from "./metrics.ts";
import { declaredColumns, type Model, modelsIn, rendered } from "./model.ts";
import { type Project, projectOf } from "./project.ts";
import { unquoted } from "./text.ts";

function keyOf(parts: readonly string[]): string {
  return parts.slice(-2).join(".").toLowerCase();
}

async function addExternalModels(account: OpenAccount, text: string, { warehouse }: Project): Promise<void> {
  for (const item of itemsOf((await parseYamlParts(text))[0]?.value).map(recordOf)) {
    const name = label.parse(item.name);
    if (!name) continue;
    const asset = tableIn(warehouse, nameParts(name));
    const columns = Object.entries(recordOf(item.columns)).map(([column, type]) => ({
      name: column,
      type: label.parse(type),
    }));
    account.claims.push({ kind: "asset", asset, description: label.parse(item.description) });
    if (columns.length > 0) account.claims.push({ kind: "schema", asset, columns });
  }
}

/** A seed's columns are those that it declares, or else the header of its file. */
async function addSeed(account: OpenAccount, model: Model): Promise<void> {
  const { file, project, kind } = model;
  const [asset, path] = [assetOf(model), unquoted(kind.properties.get("path") ?? "")];
  const seed = await (path.startsWith("$root/") ? project.file?.beside(path.slice(6)) : file.beside(path));
  const header = (await seed?.text().catch(() => undefined))?.split("\n", 1)[0];
  const delimiter = /delimiter\s*=?\s*['"](.)/.exec(kind.properties.get("csv_settings") ?? "")?.[1] ?? ",";
  const field = new RegExp(`"[^"]*"|[^${delimiter.replace(/\W/, "\\$&")}]+`, "g");
  const declared = declaredColumns(model);
  const columns: Column[] =
    declared.length > 0 ? declared : (header?.match(field)?.map((name) => ({ name: unquoted(name) })) ?? []);
  if (columns.length > 0) account.claims.push({ kind: "schema", asset, columns });
  if (!seed) return void account.gaps.push(gap("sqlmesh-seed", { path }, { file: file.path, about: asset }));
  const copies = columns.map(({ name }) => ({ from: name, to: name, how: "identity" as const }));
  const evidence = { record: "SQLMesh seed", file: file.path };
  account.claims.push({
    kind: "edge",
    from: fileNamed(seed.path),
    to: asset,
    basis: "declared",
    columns: copies,
    evidence,
  });
}

/** Macros such as `@STAR` ask for the columns of external models, seeds and other models. */
function columnFinder(
  models: readonly Model[],
  accounts: Iterable<OpenAccount>,
): (table: string) => readonly string[] | undefined {
  const schemas = [...accounts].flatMap(({ claims }) => claims.filter((claim) => claim.kind === "schema"));
  const stated = groupBy(schemas, ({ asset }) => keyOf(asset.name.split(".")));
  const byName = groupBy(models, ({ name }) => keyOf(name));
  const columnsOf: (key: string) => readonly string[] | undefined = once((key: string) => {
    const [schema, model] = [stated.get(key)?.[0], byName.get(key)?.[0]];
    if (schema || !model) return schema?.columns.map(({ name }) => name);
    const { definitions } = sqlLineage(rendered(model, find).texts[0]?.sql ?? "", {
      dialect: warehouseOfModel(model).dialect,
      into: { kind: "table", parts: model.name },
      schemaOf: ({ parts }) => columnsOf(keyOf(parts)),
    });
    const own = definitions.find(({ table, complete }) => complete && keyOf(table.parts) === key);
    return own?.columns.map(({ name }) => name);
  }, undefined);
  const find = (table: string): readonly string[] | undefined => columnsOf(keyOf(nameParts(table)));
  return find;
}

export async function* readSqlMesh(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const texts = yield* readTexts(files);
  const shown = detectDialect([...texts.values()]);
  const [projects, accounts] = [new Map<string, Project>(), new Map<SourceFile, OpenAccount>()];
  const models: Model[] = [];
  for (const [file, text] of texts) {
    const folder = posix.dirname(file.place);
    const project = projects.get(folder) ?? (await projectOf(file, context, shown));
    projects.set(folder, project);
    try {
      if (project.error) throw new Error(`${project.file?.path} is needed, and ${causeOf(project.error)}`);
      const [account, own] = [openAccount(), file.extension === "sql" ? modelsIn(file, text, project) : []];
      if (file.extension !== "sql") await addExternalModels(account, text, project);
      else account.claims.push(...metricsIn(file.path, text, project));
      for (const model of own) if (model.kind.name === "SEED") await addSeed(account, model);
      // An audit that is not standalone is a check of whichever model names it.
      models.push(
        ...own.filter(({ isAudit, properties }) => !isAudit || /true/i.test(properties.get("standalone") ?? "")),
      );
      accounts.set(file, account);
      await file.beside(posix.basename(file.place));
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  // Older versions call the list of external models `schema.yaml`.
  for (const [, [project]] of groupBy(projects.values(), ({ file }) => file?.place)) {
    const file = await project?.file?.beside("schema.yaml");
    if (!project || !file || !context.around?.files.some(({ place }) => place === file.place)) continue;
    try {
      const account = openAccount();
      await addExternalModels(account, await file.text(), project);
      accounts.set(file, account);
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  const columnsOf = columnFinder(models, accounts.values());
  for (const model of models) {
    const account = accounts.get(model.file) ?? openAccount();
    try {
      addModel(account, model, rendered(model, columnsOf));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      const place = { file: model.file.path, about: assetOf(model), mentions: mentionsIn(model.body) };
      account.gaps.push(
        gap("template-failed", { cause: "its macros call each other without end, or build too much" }, place),
      );
    }
  }
  for (const [{ place }, account] of accounts) yield closeAccount(account, `file:${place}`, place);
}
