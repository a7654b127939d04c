import { lineFinder } from "../../source-kit/formats/lines.ts";

/** `key: value`, `key: [items]`, or `key: value { children }`. The pairs in a list are its children. */
export interface Block {
  readonly key: string;
  readonly value: string;
  readonly items: readonly string[];
  readonly children: readonly Block[];
  readonly file?: string;
  readonly line?: number;
}

export interface Parsed {
  readonly blocks: readonly Block[];
  readonly faults: readonly { readonly line: number; readonly message: string }[];
}

const BLANK = /(?:\s+|#.*)*/y;
const WORD = /"((?:[^"\\]|\\[\s\S])*)"|([^\s:,[\]{}"#]+)/y;
const RAW = /^(?:sql|html|expression)(?:_|$)/;
const DEEPEST = 50;

/** A mistake costs the view or explore that holds it, and no other. */
export function parseLookml(text: string, file: string): Parsed {
  const lineAt = lineFinder(text);
  let at = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const take = (mark: string): boolean => {
    match(BLANK);
    if (!text.startsWith(mark, at)) return false;
    at += mark.length;
    return true;
  };
  const word = (): string => {
    match(BLANK);
    const found = match(WORD);
    if (!found) throw new Error(at < text.length ? `"${text.charAt(at)}" is out of place` : "a brace is not closed");
    return found[1]?.replace(/\\(["\\])/g, "$1") ?? found[2] ?? "";
  };
  const block = (depth: number): Block => {
    const key = word();
    if (!take(":")) throw new Error(`a colon is missing after "${key.slice(0, 40)}"`);
    if (depth > DEEPEST) throw new Error("blocks are nested too deeply");
    const [items, children]: [string[], Block[]] = [[], []];
    const base = { key, items, children, file, line: lineAt(at) };
    if (RAW.test(key)) {
      const [start, end] = [at, text.indexOf(";;", at)];
      if (end < 0) throw new Error(`${key} does not end with ;;`);
      at = end + 2;
      return { ...base, value: text.slice(start, end) };
    }
    if (take("[")) {
      while (!take("]")) {
        if (take(",")) continue;
        const item = word();
        if (take(":")) children.push({ key: item, value: word(), items: [], children: [] });
        else items.push(item);
      }
      return { ...base, value: "" };
    }
    const isUnnamed = take("{");
    const value = isUnnamed ? "" : word();
    if (isUnnamed || take("{")) while (!take("}")) if (!take(",")) children.push(block(depth + 1));
    return { ...base, value };
  };
  const [blocks, faults]: [Block[], { line: number; message: string }[]] = [[], []];
  for (match(BLANK); at < text.length; match(BLANK)) {
    const start = at;
    try {
      blocks.push(block(0));
    } catch (error) {
      faults.push({ line: lineAt(at), message: error instanceof Error ? error.message : "" });
      at = start + 1;
      if (!match(/[\s\S]*?\n(?=(?:view|explore|constant):)/y)) break;
    }
  }
  return { blocks, faults };
}

export function blocksAt(block: Block | undefined, key: string): Block[] {
  return block?.children.filter((child) => child.key === key) ?? [];
}

export function blockAt(block: Block | undefined, key: string): Block | undefined {
  return block?.children.findLast((child) => child.key === key);
}

export function valueAt(block: Block | undefined, key: string): string | undefined {
  return blockAt(block, key)?.value;
}

const NAMED = /^(?:dimension|dimension_group|measure|filter|parameter|join|column|derived_column)$/;
const REPEATED = /^(?:when|filters|access_filter|extends|sql_step)$/;
const TABLE = /^(?:sql_table_name|derived_table)$/;

/** What an extension or a refinement makes of a block. */
export function overlaid(base: Block, over: Block): Block {
  const children = [...base.children];
  for (const child of over.children) {
    const isRival = ({ key, value }: Block): boolean =>
      TABLE.test(child.key) ? TABLE.test(key) : key === child.key && (!NAMED.test(key) || value === child.value);
    const position = REPEATED.test(child.key) ? -1 : children.findIndex(isRival);
    const earlier = children[position];
    if (!earlier) children.push(child);
    else if (earlier.key === child.key && earlier.children.length > 0) children[position] = overlaid(earlier, child);
    else children[position] = { ...child, value: child.value.replaceAll("${EXTENDED}", () => earlier.value) };
  }
  return { ...over, children };
}
