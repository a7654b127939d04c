import { type DbtReference, referenceKey } from "../../../model/dbt.ts";
import { distinctBy, sortedSet } from "../../../model/grouping.ts";
import { isRecord } from "../../../model/parsed.ts";
import { recordOf } from "../../../source-kit/formats/loose.ts";
import type { Link, Origin } from "../template.ts";
import type { CodeFile, Entry } from "./package.ts";
import { descriptionOf, entriesIn, lackingDocs, type Scope } from "./settings.ts";

/** A node as the project's files define it, before its references are tied to other nodes. */
export interface Draft extends Origin {
  readonly id: string;
  /** Its fields, as a manifest would have them. */
  readonly node: Entry & { readonly resource_type: string; readonly name: string; readonly package_name: string };
  /** Its properties, which hold its tests. */
  readonly entry?: Entry;
  /** The nodes that it depends on by another means than a `ref`. */
  readonly parents?: readonly string[];
}

export const DOUBT = "it is disabled unless a variable or the target enables it";

export function draftOf(
  kind: string,
  name: string,
  { file, path }: CodeFile,
  scope: Scope,
  fields: Entry,
  more: Partial<Draft> = {},
): Draft {
  const { own } = scope;
  const lacks = sortedSet([...(more.lacks ?? []), ...lackingDocs(more.entry ?? {}, scope)]);
  const node = { ...fields, resource_type: kind, name, package_name: own.name, original_file_path: path };
  return { id: `${kind}.${own.name}.${name}`, file: file.path, links: [], ...more, lacks, node };
}

/** Whether dbt builds it whatever the target and the variables are. */
function isAlwaysBuilt({ node }: Draft): boolean {
  return /^(?:model|seed|snapshot)$/.test(node.resource_type) && recordOf(node.config).enabled === undefined;
}

/** Of several with one name, dbt allows only one to be enabled. Where more are, the last is read. */
export function draftsById(all: readonly Draft[]): Map<string, Draft> {
  const drafts = new Map<string, Draft>();
  for (const draft of [...all.filter(({ doubt }) => doubt), ...all.filter(({ doubt }) => !doubt)]) {
    const other = drafts.get(draft.id);
    const isTwice = other && other.file !== draft.file && isAlwaysBuilt(other) && isAlwaysBuilt(draft);
    drafts.set(draft.id, isTwice ? { ...draft, namesakes: [...(other.namesakes ?? []), other] } : draft);
  }
  return drafts;
}

const CALL =
  /\b(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?(?:,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)['"]?\s*)?,?\s*\)/g;

/** The references that a text spells out, for one that is not rendered. */
export function linksIn(text: string, firstLine?: number): Link[] {
  const code = text.replace(/\{#.*?#\}/gs, (comment) => comment.replace(/[^\n]+/g, ""));
  const links = [...code.matchAll(CALL)].map(({ 1: kind, 2: first = "", 3: second, 4: version, index }) => {
    const reference: DbtReference =
      kind === "source"
        ? { kind, source: first, name: second ?? "" }
        : { kind: "ref", name: second ?? first, package: second && first, version };
    return { ...reference, line: firstLine && firstLine + code.slice(0, index).split("\n").length - 1 };
  });
  return distinctBy(links, referenceKey);
}

/** The line of a properties file on which something is named. */
export function lineOfName({ text }: CodeFile, name: string): number | undefined {
  const index = ["", '"', "'"].map((quote) => text.indexOf(`name: ${quote}${name}${quote}\n`)).find((at) => at >= 0);
  return index === undefined ? undefined : text.slice(0, index).split("\n").length;
}

/** The fields that describe a node. */
export function describedBy(entry: Entry, scope: Scope): Entry {
  const columns = entriesIn(entry.columns)
    .filter(({ name }) => name !== undefined)
    .map(({ name, description, data_type, tags, meta, config }) => [
      String(name),
      { name: String(name), description: descriptionOf(description, scope), data_type, tags, meta, config },
    ]);
  const { meta = entry.meta, tags = entry.tags, access = entry.access } = recordOf(entry.config);
  return {
    description: descriptionOf(entry.description, scope),
    columns: Object.fromEntries(columns),
    meta: isRecord(meta) ? { ...recordOf(entry.meta), ...meta } : undefined,
    tags,
    access,
  };
}
