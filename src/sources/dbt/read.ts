import { posix } from "node:path";
import type { Gap } from "../../model/gaps.ts";
import { isUnder } from "../../model/reports.ts";
import { failure } from "../../source-kit/failure.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { accountsOf, catalogPlace } from "./accounts.ts";
import { artifactKind, companionOf, loadArtifact } from "./artifacts.ts";
import { CATALOG, type Catalog } from "./catalog.ts";
import { editedSinceManifest } from "./edited.ts";
import { operationGaps } from "./hooks.ts";
import { MANIFEST, NEWEST_VERSION, OLDEST_VERSION } from "./manifest.ts";
import { linkProjects, type Project, readProject } from "./project.ts";
import { type Layout, layoutFinder } from "./project-files.ts";
import { RESULTS, type Results, readingsByMember } from "./results.ts";

export async function* readDbtFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const layoutOf = layoutFinder();
  const templates = new Map<Layout, SourceFile>();
  const companions: SourceFile[] = [];
  const manifests: SourceFile[] = [];
  const projects = new Map<SourceFile, { project: Project; version: number }>();
  const projectNames = new Set<unknown>();
  for (const file of files) {
    if (file.extension === "sql") {
      const layout = await layoutOf(file);
      if (layout) templates.set(layout, file);
      continue;
    }
    const text = file.text();
    if (artifactKind(file, (await text.catch(() => "")).slice(0, 4096)) === "companion") {
      companions.push(file);
      continue;
    }
    manifests.push(file);
    const manifest = await loadArtifact({ ...file, text: () => text }, MANIFEST);
    if (manifest.kind === "broken") {
      yield failure(
        file,
        `Cannot read this dbt manifest: ${manifest.cause}. Run "dbt compile" to write it again.`,
        manifest.line,
      );
      continue;
    }
    for (const id of Object.keys(manifest.value.nodes)) projectNames.add(id.split(".")[1]);
    const version = Number(/\/v(\d+)/.exec(manifest.value.metadata.dbt_schema_version ?? "")?.[1]);
    projects.set(file, { project: readProject(manifest.value, file.path, context), version });
  }
  linkProjects([...projects.values()].map(({ project }) => project));
  for (const [file, { project, version }] of projects) {
    yield* readManifest(file, project, version);
    const gaps = context.proposed ? await editedSinceManifest(file, project, await layoutOf(file)) : [];
    if (gaps.length > 0) yield { kind: "account", scope: `dbt:edited:${file.place}`, place: file.place, gaps };
  }

  const folders = new Set(manifests.map(({ place }) => posix.dirname(place)));
  for (const file of companions.filter(({ place }) => !folders.has(posix.dirname(place)))) {
    yield failure(file, "This dbt artifact is read with its manifest.json. Scan a folder that holds both.");
  }
  for (const [layout, template] of templates) {
    if (projectNames.has(layout.name) || manifests.some(({ place }) => isUnder(place, layout.folder))) continue;
    // The project has failed rather than gone: "dbt clean" must not end its lineage.
    const place = isUnder(layout.folder, context.root) ? posix.join(layout.folder, layout.target) : template.place;
    const message = `The SQL of a dbt project is read from its manifest, and this scan has none. Run "dbt compile", or "dbt docs generate" for the sources' columns too, then scan the project's folder.`;
    yield failure({ path: layout.file.path, place }, message);
  }
}

async function* readManifest(file: SourceFile, project: Project, version: number): AsyncIterable<Finding> {
  const gaps: Gap[] = [];
  if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
    const message = `This is a v${version} manifest, and v${OLDEST_VERSION} to v${NEWEST_VERSION} are supported. It was read as far as its fields are the same.`;
    gaps.push({ kind: "unsupported", message, file: file.path });
  }

  const catalogFile = await companionOf(file, "catalog");
  const loaded = catalogFile && (await loadArtifact(catalogFile, CATALOG));
  const catalog = loaded?.kind === "value" ? loaded.value : undefined;
  if (catalogFile && loaded?.kind === "broken") {
    const message = `Cannot read this dbt catalog: ${loaded.cause}. Run "dbt docs generate" to write it again.`;
    yield failure({ path: catalogFile.path, place: catalogPlace(file.place) }, message, loaded.line);
  } else if (!catalogFile) {
    const message = `No catalog.json lies beside this manifest, so the columns of sources and seeds are known only where another source gives them. Run "dbt docs generate" to write it.`;
    gaps.push({ kind: "no-schema", message, file: file.path });
  } else if (catalog?.errors?.length) {
    gaps.push({
      kind: "no-schema",
      message: `dbt could not list every table: ${catalog.errors[0]}`,
      file: catalogFile.path,
    });
  }

  const results: Results[] = [];
  for (const kind of ["run_results", "sources"]) {
    const found = await companionOf(file, kind);
    const read = found && (await loadArtifact(found, RESULTS));
    if (read?.kind === "value") results.push(read.value);
    else if (found && read) {
      gaps.push({
        kind: "read",
        message: `Cannot read these dbt results: ${read.cause}.`,
        file: found.path,
        line: read.line,
      });
    }
  }

  yield* projectFindings(project, file.place, catalog, results);
  if (gaps.length > 0) yield { kind: "account", scope: `file:${file.place}`, place: file.place, gaps };
}

export function* projectFindings(
  project: Project,
  place: string,
  catalog: Catalog | undefined,
  results: readonly Results[],
): Iterable<Finding> {
  for (const { id, cause } of project.malformed) {
    yield failure({ path: project.file, place: `${place}/${id}` }, `Skipped ${id}: ${cause}.`);
  }
  const gaps = operationGaps(project);
  if (gaps.length > 0) yield { kind: "account", scope: `dbt:operations:${place}`, place, gaps };
  const readings = readingsByMember(results, project);
  for (const member of project.members) {
    for (const account of accountsOf(member, project, place, catalog, readings.get(member) ?? [])) {
      yield { kind: "account", ...account };
    }
  }
}
