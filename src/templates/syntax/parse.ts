import { LRUCache } from "lru-cache";
import { TemplateError } from "../limits.ts";
import { parseExpression } from "./expression.ts";
import { type Piece, piecesOf } from "./tags.ts";
import { BLOCK_TEXT, type Body, type Expression, type Macro, type Statement } from "./tree.ts";

interface Tag {
  readonly word: string;
  readonly rest: string;
  readonly line: number;
}

/** The pieces that are still to be read. */
type Pieces = Iterator<Piece, undefined>;

function tagOf({ text, line }: Piece): Tag {
  const word = /^\w*/.exec(text)?.[0] ?? "";
  // Jinja allows a colon at the end, as Python has.
  return { word, rest: text.slice(word.length).replace(/:$/, "").trim(), line };
}

/** Reads statements up to one of the tags that may end the block, or without a block up to the end. */
function readBody(pieces: Pieces, block?: Tag, ...middles: string[]): { body: Statement[]; end?: Tag } {
  const body: Statement[] = [];
  for (let piece = pieces.next().value; piece; piece = pieces.next().value) {
    const { kind, text, line } = piece;
    if (kind === "text") body.push({ kind, text, line });
    else if (kind === "print") body.push({ kind, value: parseExpression(text, line), line });
    else {
      const tag = tagOf(piece);
      if (block && (tag.word === `end${block.word}` || middles.includes(tag.word))) return { body, end: tag };
      body.push(readStatement(tag, pieces));
    }
  }
  if (block) throw new TemplateError(`"${block.word}" has no "end${block.word}"`, block.line);
  return { body };
}

function partsOf(pattern: RegExp, { word, rest, line }: Tag): (string | undefined)[] {
  const found = pattern.exec(rest);
  if (!found) throw new TemplateError(`a "${word}" tag is not valid Jinja`, line);
  return found.slice(1);
}

function readIf(tag: Tag, pieces: Pieces): Statement {
  const test = parseExpression(tag.rest, tag.line);
  const { body: yes, end } = readBody(pieces, tag, "elif", "else");
  const no =
    end?.word === "elif"
      ? [readIf({ ...end, word: "if" }, pieces)]
      : end?.word === "else"
        ? readBody(pieces, tag).body
        : [];
  return { kind: "if", test, yes, no, line: tag.line };
}

function readFor(tag: Tag, pieces: Pieces): Statement {
  const { line } = tag;
  const [names = "", rest = ""] = partsOf(/^([\w\s,()]+?)\s*\bin\b(.+?)(?:\srecursive)?$/s, tag);
  const given = parseExpression(rest, line);
  // `for x in items if test` reads like a choice that has no `else`.
  const { yes: items, test } = given.kind === "choice" && !given.no ? given : { yes: given, test: undefined };
  const { body, end } = readBody(pieces, tag, "else");
  const empty = end?.word === "else" ? readBody(pieces, tag).body : [];
  return { kind: "for", target: parseExpression(names, line), items, test, body, empty, line };
}

function readSet(tag: Tag, pieces: Pieces): Statement {
  const { line } = tag;
  const [names = "", value, filters = ""] = partsOf(/^([\w\s,.()]+)(?:=(.+)|(\|.+))?$/s, tag);
  const target = parseExpression(names, line);
  if (value !== undefined) return { kind: "set", target, value: parseExpression(value, line), line };
  const filtered = parseExpression(BLOCK_TEXT + filters, line);
  return { kind: "capture", target, value: filtered, body: readBody(pieces, tag).body, line };
}

/** A list of parameters reads like the arguments of a call. */
function parametersOf(list: string, line: number): Macro["parameters"] {
  const call = parseExpression(`f(${list})`, line);
  if (call.kind !== "call") throw new TemplateError("a list of parameters is not valid Jinja", line);
  return [
    ...call.args.positional.flatMap((one) => (one.kind === "name" ? { name: one.name } : [])),
    ...call.args.named.map(({ name, value }) => ({ name, fallback: value })),
  ];
}

function readImport(tag: Tag): Statement {
  const pattern = tag.word === "import" ? /^(.+)\bas\s+(\w+)/s : /^(.+)\bimport\s(.+?)(?:\swith(?:out)?\s+context)?$/s;
  const [path = "", list = ""] = partsOf(pattern, tag);
  const names = list.split(",").map((one) => {
    const [from = "", name = from] = one.trim().split(/\s+as\s+/);
    return tag.word === "import" ? { name } : { name, from };
  });
  return { kind: "import", path: parseExpression(path, tag.line), names, line: tag.line };
}

function readStatement(tag: Tag, pieces: Pieces): Statement {
  const { word, rest, line } = tag;
  const expression = (code: string): Expression => parseExpression(code, line);
  const block = (): Body => readBody(pieces, tag).body;
  switch (word) {
    case "if":
      return readIf(tag, pieces);
    case "for":
      return readFor(tag, pieces);
    case "set":
      return readSet(tag, pieces);
    case "do":
    case "print":
      return { kind: word, value: expression(rest), line };
    case "break":
    case "continue":
      return { kind: word, line };
    case "filter":
      return { kind: "capture", value: expression(`${BLOCK_TEXT}|${rest}`), body: block(), line };
    case "macro": {
      const [name = "", list = ""] = partsOf(/^(\w+)\s*\((.*)\)$/s, tag);
      return { kind: "macro", macro: { name, parameters: parametersOf(list, line), body: block() }, line };
    }
    case "call": {
      const [list = "", call = ""] = partsOf(/^(?:\(([^)]*)\))?(.+)$/s, tag);
      const caller = { name: "caller", parameters: parametersOf(list, line), body: block() };
      return { kind: "call", call: expression(call), caller, line };
    }
    case "with": {
      const settings = parametersOf(rest, line).flatMap(({ name, fallback }): Statement[] =>
        fallback ? [{ kind: "set", target: { kind: "name", name }, value: fallback, line }] : [],
      );
      return { kind: "scope", body: [...settings, ...block()], line };
    }
    case "block":
    case "autoescape":
      return { kind: "scope", body: block(), line };
    case "include": {
      const [path = "", optional] = partsOf(/^(.+?)(\signore\s+missing)?(?:\swith(?:out)?\s+context)?$/s, tag);
      return { kind: "include", path: expression(path), optional: optional !== undefined, line };
    }
    case "import":
    case "from":
      return readImport(tag);
    default:
      throw new TemplateError(
        /^(?:end|else|elif)/.test(word) ? `"${word}" closes no block` : `the tag "${word}" is not known`,
        line,
      );
  }
}

// A macro is parsed once for all the models that call it.
const parsed = new LRUCache<string, Body>({ maxSize: 8_000_000, sizeCalculation: (_body, text) => text.length + 1 });

export function parseTemplate(text: string): Body {
  const known = parsed.get(text);
  if (known) return known;
  const { body } = readBody(piecesOf(text).values());
  parsed.set(text, body);
  return body;
}
