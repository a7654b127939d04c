import { membersOf } from "../../source-kit/files/archive.ts";
import { parseJson } from "../../source-kit/formats/json.ts";
import type { SourceFile } from "../../source-kit/source.ts";

/** The entities of an export, which has a file for each beside three that describe it. A broken one stays as its name. */
export async function documentsIn(archive: SourceFile): Promise<unknown[]> {
  const members = await membersOf(archive, /(?:^|\/)(?!atlas-)[^/]*\.json$/);
  if (members.length === 0) throw new Error("it holds no entities");
  const documents: unknown[] = [];
  for (const member of members) {
    const parsed = parseJson(await member.text().catch(() => ""));
    documents.push(parsed.kind === "value" ? parsed.value : { guid: member.path });
  }
  return documents;
}
