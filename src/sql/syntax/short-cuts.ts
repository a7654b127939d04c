// Most operands are a column or a constant, and most tables a name and an alias. Where the tokens around one leave no
// other reading in any dialect, it is taken without trying the grammar's other rules. Elsewhere these give undefined.
import type { Cursor } from "./cursor.ts";
import {
  ENDS_EXPRESSION,
  isKeyword,
  PREFIX_WORDS,
  QUANTIFIERS,
  RESERVED,
  SEQUENCE_STEPS,
  SPECIAL_WORDS,
  TSQL_STARTERS,
  words,
} from "./keywords.ts";
import type { Token } from "./tokens.ts";
import { type Alias, type Expression, type Name, type Relation, tableRelation } from "./tree.ts";

const ENDS_OPERAND = new Set([
  ...ENDS_EXPRESSION,
  ...words("= < > + - * / <> != <= >= || AND OR BETWEEN IN IS LIKE ON ASC"),
]);
const NO_COLUMN = new Set([...SPECIAL_WORDS, ...PREFIX_WORDS, ...QUANTIFIERS, ...TSQL_STARTERS]);
const NO_TABLE = new Set([
  ...RESERVED,
  ...words("GROUP ORDER SET VALUES LIMIT LATERAL ONLY STREAM TABLE ROWS UNPIVOT SELF FINAL NEW OLD"),
]);
const ENDS_TABLE = words(", ) ;");
const ENDS_ALIAS = words(", ) ; WHERE ON JOIN LEFT INNER GROUP ORDER UNION");
const NO_ALIAS_WORDS = words("OF AT WATERMARK UNSEGMENTED KSAFE TIMESERIES NULLAWARE EXCLUDE");

function isName(cursor: Cursor, token: Token | undefined): token is Token {
  return token?.kind === "word" && !(cursor.mayBeTemplated && /[{$@]/.test(token.text));
}

/** `a`, `t.a`, a number or a string. */
export function plainOperand(cursor: Cursor): Expression | undefined {
  const { token, tokens, index } = cursor;
  const after = tokens[index + 1];
  if (!after) return undefined;
  if (token.kind === "number" || token.kind === "string")
    return ENDS_OPERAND.has(after.key) ? { kind: "constant", token: cursor.next() } : undefined;
  if (after.key === "(" || !isName(cursor, token) || NO_COLUMN.has(token.key)) return undefined;
  if (after.key !== ".") {
    if (!ENDS_OPERAND.has(after.key) || cursor.rules.constants?.test(token.key)) return undefined;
    return { kind: "column", parts: [cursor.next()], line: token.line };
  }
  const name = tokens[index + 2];
  if (name?.kind !== "word" || !ENDS_OPERAND.has(tokens[index + 3]?.key ?? "") || SEQUENCE_STEPS.has(name.key))
    return undefined;
  cursor.moveTo(index + 3);
  return { kind: "column", parts: [token, name], line: token.line };
}

/** `orders` or `shop.orders`. */
export function plainTable(cursor: Cursor): Relation | undefined {
  const { token, tokens } = cursor;
  if (cursor.hasHoles || !isName(cursor, token) || NO_TABLE.has(token.key)) return undefined;
  const parts: Name[] = [token];
  let at = cursor.index + 1;
  for (; tokens[at]?.key === "."; at += 2) {
    const part = tokens[at + 1];
    if (!isName(cursor, part)) return undefined;
    parts.push(part);
  }
  const after = tokens[at];
  if (!after || !(after.kind === "word" || after.kind === "end" || ENDS_TABLE.has(after.key))) return undefined;
  // Where names may hold dashes, a word that touches the name is part of it.
  if (after.kind === "word" && after.start === tokens[at - 1]?.end) return undefined;
  cursor.moveTo(at);
  return tableRelation({ kind: "table", parts });
}

/** `o` or `AS o`, with no option before or after it. */
export function plainAlias(cursor: Cursor): Alias | undefined {
  const at = cursor.token.key === "AS" ? cursor.index + 1 : cursor.index;
  const name = cursor.tokens[at];
  if (name?.kind !== "word" || !ENDS_ALIAS.has(cursor.tokens[at + 1]?.key ?? "")) return undefined;
  if (isKeyword(name.key) || NO_ALIAS_WORDS.has(name.key)) return undefined;
  cursor.moveTo(at + 1);
  return { name, columns: [] };
}
