import { posix } from "node:path";
import { type Gap, gap } from "../../model/gaps.ts";
import { isUnder } from "../../model/reports.ts";
import { redactSecrets } from "../../model/secrets.ts";
import { failed } from "../../source-kit/failure.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { accountsOf, catalogPlace } from "./accounts.ts";
import { artifactKind, companionOf, loadArtifact } from "./artifacts.ts";
import { CATALOG, type Catalog } from "./catalog.ts";
import { dagsterKeys, dagsterTies } from "./dagster.ts";
import { editedSinceManifest } from "./edited.ts";
import { macroGaps, sideCodeGaps } from "./hooks.ts";
import { MANIFEST, type Manifest, NEWEST_VERSION, OLDEST_VERSION } from "./manifest.ts";
import { linkProjects, type Project, readProject } from "./project.ts";
import { layoutFinder } from "./project-files.ts";
import { RESULTS, type Results, readingsByMember } from "./results.ts";
import { readCheckouts } from "./source/checkout.ts";
import { type Built, projectsOf } from "./source/projects.ts";

export async function* readDbtFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const written: SourceFile[] = [];
  const companions: SourceFile[] = [];
  const manifests: SourceFile[] = [];
  const builds: Built[] = [];
  for (const file of files) {
    if (/^(?:sql|py|csv|ya?ml)$/.test(file.extension)) {
      written.push(file);
      continue;
    }
    const text = file.text();
    if (artifactKind(file, (await text.catch(() => "")).slice(0, 4096)) === "companion") {
      companions.push(file);
      continue;
    }
    manifests.push(file);
    const manifest = await loadArtifact({ ...file, text: () => text }, MANIFEST);
    if (manifest.kind === "value") builds.push({ file, manifest: manifest.value });
    else yield failed(file, gap("dbt-manifest-broken", { cause: manifest.cause }, { line: manifest.line }));
  }

  const fromSource = projectsOf(await readCheckouts(written, context), builds, context);
  const alone = builds
    .filter((built) => !fromSource.some((one) => one.built === built))
    .map((built) => ({ built, project: readProject(built.manifest, built.file.path, context) }));
  linkProjects([...fromSource, ...alone].map(({ project }) => project));

  const placed: [Project, string][] = [];
  for (const { checkout, built, project, notes } of fromSource) {
    const { file } = checkout.root.layout;
    // A project is read whole, also where a scan covers only a part of it.
    const own = isUnder(file.place, context.root) ? file.place : context.root;
    const place = built?.file.place ?? own;
    for (const message of notes) yield { kind: "note", message };
    const { faults } = checkout;
    if (faults.length > 0) yield { kind: "account", scope: `failed:${own}`, place, mode: "failed", gaps: faults };
    yield* built
      ? withArtifacts(built, project, place, !context.proposed)
      : projectFindings(project, place, undefined, []);
    placed.push([project, place]);
  }
  const layoutOf = layoutFinder();
  for (const { built, project } of alone) {
    const { file } = built;
    yield* withArtifacts(built, project, file.place, true);
    placed.push([project, file.place]);
    const gaps = context.proposed ? await editedSinceManifest(file, project, await layoutOf(file)) : [];
    if (gaps.length > 0) yield { kind: "account", scope: `dbt:edited:${file.place}`, place: file.place, gaps };
  }

  const folders = new Set(manifests.map(({ place }) => posix.dirname(place)));
  for (const file of companions.filter(({ place }) => !folders.has(posix.dirname(place))))
    yield failed(file, gap("dbt-artifact-alone", {}));

  // This waits for the Python reader, so it comes last.
  const keys = (await context.around?.earlier(dagsterKeys)) ?? [];
  for (const [project, place] of placed) {
    const claims = dagsterTies(project, keys);
    // It takes both the project and the code, so a later scan of only one of them does not end it.
    const scope = `dbt:dagster:${context.root}:${place}`;
    if (claims.length > 0) yield { kind: "account", scope, place: context.root, claims };
  }
}

function versionGaps({ metadata }: Manifest, file: string): Gap[] {
  const version = Number(/\/v(\d+)/.exec(metadata.dbt_schema_version ?? "")?.[1]);
  const [oldest, newest] = [OLDEST_VERSION, NEWEST_VERSION];
  return version < oldest || version > newest
    ? [gap("dbt-manifest-version", { version, oldest, newest }, { file })]
    : [];
}

/** A check of a project's source does not ask for a catalog, which its base in git cannot have. */
async function* withArtifacts(
  { file, manifest }: Built,
  project: Project,
  place: string,
  wantsCatalog: boolean,
): AsyncIterable<Finding> {
  const gaps = versionGaps(manifest, file.path);
  const catalogFile = await companionOf(file, "catalog");
  const loaded = catalogFile && (await loadArtifact(catalogFile, CATALOG));
  const catalog = loaded?.kind === "value" ? loaded.value : undefined;
  const [error] = catalog?.errors ?? [];
  if (catalogFile && loaded?.kind === "broken") {
    const why = gap("dbt-catalog-broken", { cause: loaded.cause }, { line: loaded.line });
    yield failed({ path: catalogFile.path, place: catalogPlace(place) }, why);
  } else if (!catalogFile && wantsCatalog) gaps.push(gap("dbt-catalog-missing", {}, { file: file.path }));
  else if (catalogFile && error)
    gaps.push(gap("dbt-catalog-partial", { cause: redactSecrets(error) }, { file: catalogFile.path }));

  const results: Results[] = [];
  for (const kind of ["run_results", "sources"]) {
    const found = await companionOf(file, kind);
    const read = found && (await loadArtifact(found, RESULTS));
    if (read?.kind === "value") results.push(read.value);
    else if (found && read)
      gaps.push(gap("dbt-results-broken", { cause: read.cause }, { file: found.path, line: read.line }));
  }

  yield* projectFindings(project, place, catalog, results);
  if (gaps.length > 0) yield { kind: "account", scope: `file:${file.place}`, place: file.place, gaps };
}

export function* projectFindings(
  project: Project,
  place: string,
  catalog: Catalog | undefined,
  results: readonly Results[],
): Iterable<Finding> {
  for (const { id, cause } of project.malformed)
    yield failed({ path: project.file, place: `${place}/${id}` }, gap("dbt-node-broken", { id, cause }));
  const gaps = [...sideCodeGaps(project), ...macroGaps(project)];
  if (gaps.length > 0) yield { kind: "account", scope: `dbt:operations:${place}`, place, gaps };
  const readings = readingsByMember(results, project);
  for (const member of project.members) {
    for (const account of accountsOf(member, project, place, catalog, readings.get(member) ?? [])) {
      yield { kind: "account", ...account };
    }
  }
}
