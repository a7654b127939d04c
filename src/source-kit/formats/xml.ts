import { parseXml, XmlElement, XmlError, XmlText } from "@rgrove/parse-xml";
import { lineFinder } from "./lines.ts";

/** Names are without their namespace prefix. */
export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly Element[];
  /** Its own text, without that of its children. */
  readonly text: string;
  readonly line: number;
}

const LONGEST = 100 * 2 ** 20;
const DEEPEST = 1000;
// Tools write these into their files, though XML forbids them.
const CONTROL_REFERENCE = /&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));/gi;

function local(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** The root element. No entity is ever defined, so none is fetched or expanded. Errors never quote the text. */
export function readXml(given: string): Element {
  if (given.length > LONGEST) throw new Error(`its XML is larger than ${LONGEST / 2 ** 20} MB`);
  const text = given.replace(CONTROL_REFERENCE, " ").replace(/^\s*<\?xml[^>\n]*\?>/, (head) => head.replace(/.+/g, ""));
  const lineAt = lineFinder(text);
  const plain = (element: XmlElement, depth: number): Element => {
    if (depth > DEEPEST) throw new RangeError();
    return {
      name: local(element.name),
      attributes: Object.fromEntries(Object.entries(element.attributes).map(([key, value]) => [local(key), value])),
      children: element.children.flatMap((child) => (child instanceof XmlElement ? plain(child, depth + 1) : [])),
      text: element.children.map((child) => (child instanceof XmlText ? child.text : "")).join(""),
      line: lineAt(element.start),
    };
  };
  try {
    const { root } = parseXml(text, { includeOffsets: true });
    if (!root) throw new Error("it is empty");
    return plain(root, 0);
  } catch (error) {
    if (error instanceof RangeError) throw new Error(`its XML is nested more than ${DEEPEST} deep`);
    if (!(error instanceof XmlError)) throw error;
    throw new Error(`it is not valid XML on line ${error.line} (${error.message.split(/[:(\n]/)[0]?.trim()})`);
  }
}

/** The elements at a path of names below this one. */
export function childrenAt(element: Element | undefined, ...path: readonly string[]): Element[] {
  return path.reduce(
    (found, name) => found.flatMap(({ children }) => children.filter((child) => child.name === name)),
    element ? [element] : [],
  );
}

export function childAt(element: Element | undefined, ...path: readonly string[]): Element | undefined {
  return childrenAt(element, ...path)[0];
}

/** The elements at any depth below this one, in the order of the text: all, or those of one name. */
export function descendants(element: Element | undefined, name?: string): Element[] {
  const found: Element[] = [];
  const visit = (one: Element): void => {
    if (name === undefined || one.name === name) found.push(one);
    one.children.forEach(visit);
  };
  element?.children.forEach(visit);
  return found;
}
