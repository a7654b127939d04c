import { createHash } from "node:crypto";
import { posix } from "node:path";
import { type Gap, gap } from "../../model/gaps.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import type { Node } from "./manifest.ts";
import type { Member, Project } from "./project.ts";
import type { Layout } from "./project-files.ts";

/** What dbt Fusion writes in place of a model's code. */
const NO_CODE = "--placeholder--";

type Built = Pick<Node, "resource_type" | "checksum" | "raw_code" | "raw_sql">;

export function codeOf({ raw_code, raw_sql }: Built): string | undefined {
  const code = raw_code ?? raw_sql;
  return code && code !== NO_CODE ? code : undefined;
}

export function squeezed(text: string): string {
  return text.trim().replace(/\s\s+|[^\S ]/g, " ");
}

export function isBuiltFrom(member: Built, text: string): boolean {
  if (createHash("sha256").update(text.trim()).digest("hex") === member.checksum?.checksum) return true;
  const [file, code] = [squeezed(text), squeezed(codeOf(member) ?? NO_CODE)];
  // A snapshot's code is one block of its file.
  return member.resource_type === "snapshot" ? file.includes(code) : file === code;
}

/** The text of each model's file, under the first of the folders that has any. A manifest may travel without them. */
async function textsOf(
  manifest: SourceFile,
  members: readonly Member[],
  folders: readonly string[],
): Promise<Map<Member, string | undefined>> {
  for (const folder of folders) {
    const texts = new Map<Member, string | undefined>();
    for (const member of members) {
      const file = await manifest.beside(posix.join(folder, member.original_file_path?.replaceAll("\\", "/") ?? ""));
      texts.set(member, await file?.text().catch(() => undefined));
    }
    if ([...texts.values()].some((text) => text !== undefined)) return texts;
  }
  return new Map();
}

/** A gap for each of the project's own models whose file is no longer what the manifest was written from. */
export async function editedSinceManifest(
  manifest: SourceFile,
  project: Project,
  layout: Layout | undefined,
): Promise<Gap[]> {
  const own = project.members.filter(
    (member) =>
      (member.resource_type === "model" || member.resource_type === "snapshot") &&
      member.id.split(".")[1] === (project.name ?? layout?.name ?? member.id.split(".")[1]) &&
      /\.(sql|py)$/i.test(member.original_file_path ?? "") &&
      codeOf(member) !== undefined,
  );
  const folders = layout ? [posix.relative(posix.dirname(manifest.place), layout.folder)] : ["..", "."];
  return [...(await textsOf(manifest, own, folders))].flatMap(([member, text]): Gap[] => {
    if (text !== undefined && isBuiltFrom(member, text)) return [];
    const change = text === undefined ? "has gone" : "has changed";
    return [gap("dbt-edited", { path: member.original_file_path ?? member.id, change }, { about: member.asset })];
  });
}
