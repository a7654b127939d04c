import { isZip, membersOf } from "../../source-kit/files/archive.ts";
import { type Element, readXml } from "../../source-kit/formats/xml.ts";
import type { SourceFile } from "../../source-kit/source.ts";

const FEATURE = /^_\.fcp\.\w+\.(true|false)\.\.\./;

function isCurrent(name: string): boolean {
  return FEATURE.exec(name)?.[1] !== "false";
}

/** Tableau writes a part twice, for versions with a feature and without. The first is kept, under its plain name. */
function current(element: Element): Element {
  const attributes = Object.entries(element.attributes).filter(([key]) => isCurrent(key));
  return {
    ...element,
    name: element.name.replace(FEATURE, ""),
    attributes: Object.fromEntries(attributes.map(([key, value]) => [key.replace(FEATURE, ""), value])),
    children: element.children.filter(({ name }) => isCurrent(name)).map(current),
  };
}

/** The `workbook` or `datasource` element of a file, packaged or not. */
export async function readDocument(file: SourceFile): Promise<Element> {
  const members = isZip(await file.bytes()) ? await membersOf(file, /\.(?:twb|tds)$/i) : [file];
  const main = members.find(({ extension }) => extension === "twb") ?? members[0];
  if (!main) throw new Error("it holds no workbook or data source");
  const root = current(readXml(await main.text()));
  if (root.name !== "workbook" && root.name !== "datasource") throw new Error("it is no workbook or data source");
  return root;
}

/** Table calculations and an aggregation stand before a field's name, as in `pcto:sum:Sales`. */
const MOST_PREFIXES = 20;
const NAME = String.raw`\[((?:[^\]]|\]\])+)\]`;
const REFERENCE = new RegExp(String.raw`"[^"]*"|'[^']*'|//.*|/\*[\s\S]*?\*/|${NAME}(?:\.${NAME})?`, "g");
const QUALIFIED = new RegExp(`${NAME}\\.${NAME}`, "g");

/** `[field]`, or `[owner].[field]`, whose owner is a data source or a table. */
export interface Reference {
  readonly owner?: string;
  readonly field: string;
}

function referenceOf([, first, second]: RegExpExecArray): Reference[] {
  const [owner, field] = (second === undefined ? [undefined, first] : [first, second]).map((name) =>
    name?.replaceAll("]]", "]"),
  );
  return field === undefined ? [] : [{ owner, field }];
}

/** The fields that a formula names outside its strings and comments. */
export function referencesIn(formula = ""): Reference[] {
  return [...formula.matchAll(REFERENCE)].flatMap(referenceOf);
}

/** The `[source].[field]` names anywhere in a text. */
export function qualifiedReferencesIn(text = ""): Reference[] {
  return [...text.matchAll(QUALIFIED)].flatMap(referenceOf);
}

export function unbracketed(name = ""): string {
  return name.replace(/^\[(.*)\]$/s, "$1").replaceAll("]]", "]");
}

/** A field as a sheet uses it is named `sum:Sales:qk`, with more words before it for a table calculation. */
export function fieldOfInstance(instance: string, isField: (name: string) => boolean): string {
  const inner = isField(instance) ? undefined : /^[\w-]+:(.+):[noq]k(?::\d+)*$/s.exec(instance)?.[1];
  if (inner === undefined) return instance;
  const words = inner.split(":");
  return (
    words
      .slice(0, MOST_PREFIXES)
      .map((_, start) => words.slice(start).join(":"))
      .find(isField) ?? inner
  );
}
