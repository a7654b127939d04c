import type { Action, Arm, Loop } from "./actions.ts";
import { declared } from "./actions.ts";
import { noteArms } from "./arms.ts";
import type { Cursor } from "./cursor.ts";
import { atExecution, parseExecute } from "./execute.ts";
import { operation, parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { parseQuery, parseQueryOrWrite, startsQuery } from "./query.ts";
import type { Query } from "./tree.ts";
import { parseCursorArguments, parseTablesRead, parseValue } from "./variables.ts";

const LOOP_BODY = words("LOOP DO");
const LOOPS = words("LOOP WHILE FOR FOREACH REPEAT");
const CLOSED = words("IF LOOP WHILE FOR REPEAT CASE");
const JUMPS = words("BREAK CONTINUE EXIT LEAVE ITERATE GOTO NULL");
const CURSOR_QUERY = words("FOR");
const WRITES = words("INSERT UPDATE DELETE MERGE");
const POSITIONS = /\.(count|first|last|limit)\b|\barray_(length|lower|upper)\b|\bcardinality\b/i;
const THEN = words("THEN");
const WHEN = words("WHEN");
const TRANSACTIONS = words(
  "TRAN TRANSACTION DIALOG CONVERSATION WORK DISTRIBUTED ISOLATION READ NAME DEFERRED IMMEDIATE EXCLUSIVE ;",
);

/**
 * Control flow is read flat, each opener and closer as a statement of its own: every branch may run, so lineage needs
 * no tree. Only the depth of blocks is kept, to tell where a routine ends, and the open loops.
 */
export interface Blocks {
  depth: number;
  /** Between DECLARE and BEGIN, statements are declarations. */
  declaring: boolean;
  /** Outermost first. */
  readonly loops: Loop[];
  /** The innermost arm that is open. */
  arm: Arm | undefined;
}

/** Each item of an array that is spelt out is a value of the loop's variable. */
function parseElement(cursor: Cursor): Query {
  const term = parseTerm(cursor);
  const array = term.expression.kind === "cast" ? term.expression.operand : term.expression;
  const isListed = array.kind === "call" && array.name === "ARRAY";
  return {
    kind: "select",
    items: [isListed ? { ...term, expression: { kind: "case", conditions: [], results: array.args } } : term],
  };
}

function atRange(cursor: Cursor): boolean {
  for (let at = cursor.index; at < cursor.index + 200; at = Math.max(at, cursor.tokenAt(at).close) + 1) {
    const { key } = cursor.tokenAt(at);
    if (key === ".." || key === "TO") return true;
    if (LOOP_BODY.has(key) || key === ";" || key === "SELECT") break;
  }
  return false;
}

/** A counter's values come from its bounds: `1..n`, or Snowflake's `1 TO n`. */
function parseRange(cursor: Cursor): Query {
  cursor.take("REVERSE");
  const first = cursor.token;
  const bounds = [parseTerm(cursor)];
  while (cursor.take("..") || cursor.take("TO")) bounds.push(parseTerm(cursor));
  // The positions in a collection are not its values.
  const values = bounds.flatMap(({ text, expression }) => (POSITIONS.test(text) ? [] : expression));
  return { kind: "select", items: [{ expression: operation(values), text: cursor.textFrom(first), line: first.line }] };
}

function parseFor(cursor: Cursor): Action[] {
  const { key } = cursor.next();
  const variables = cursor.list(() => cursor.name().text);
  if (cursor.take("SLICE")) cursor.next();
  if (!cursor.take("IN") && !cursor.take("AS")) cursor.fail("IN");
  if (cursor.peek().key === "CURSOR") cursor.skipUntil(CURSOR_QUERY);
  cursor.take("FOR");
  let action: Action = declared(variables);
  if (key === "FOR" && atRange(cursor)) action = declared(variables, parseRange(cursor));
  else if (startsQuery(cursor) || WRITES.has(cursor.token.key)) action = declared(variables, parseQueryOrWrite(cursor));
  else if (atExecution(cursor)) action = declared(variables, parseExecute(cursor));
  else if (key === "FOREACH" && cursor.take("ARRAY")) action = declared(variables, parseElement(cursor));
  else if (cursor.is("word")) action = { kind: "fetch", variables, cursor: cursor.token.text };
  const opened =
    action.kind === "fetch" && cursor.peek().key === "(" ? parseCursorArguments(cursor.past(), action.cursor) : [];
  if (key === "FORALL") while (!/^(INSERT|UPDATE|DELETE|MERGE|EXECUTE)$/.test(cursor.token.key)) cursor.skip();
  else {
    cursor.skipUntil(LOOP_BODY);
    if (!cursor.takeAny(LOOP_BODY)) cursor.fail("LOOP or DO");
  }
  return [...opened, action];
}

function parseReturn(cursor: Cursor): Action[] {
  cursor.next();
  if (!cursor.take("QUERY")) cursor.take("NEXT");
  if (cursor.at("EXECUTE") && cursor.dialect !== "tsql") return [{ kind: "return", query: parseExecute(cursor) }];
  if (cursor.at("TABLE", "(")) cursor.next();
  const returnsRows =
    startsQuery(cursor) &&
    (cursor.dialect !== "tsql" || cursor.peek(-2).key === "AS" || cursor.peek(-2).key === "TABLE" || cursor.at("("));
  if (returnsRows && (!cursor.at("(") || cursor.afterGroup().kind !== "symbol" || cursor.afterGroup().key === ";"))
    return [{ kind: "return", query: parseQuery(cursor) }];
  return cursor.atStatementEnd() ? [] : [{ kind: "return", query: parseValue(cursor) }];
}

function parseBegin(cursor: Cursor, blocks: Blocks): void {
  cursor.next();
  if (
    (TRANSACTIONS.has(cursor.token.key) && cursor.peek().key !== ":=" && !(cursor.at(";") && cursor.procedural)) ||
    cursor.is("end")
  ) {
    cursor.skipUntil();
    return;
  }
  if (!cursor.take("TRY") && !cursor.take("CATCH") && !cursor.take("NOT", "ATOMIC") && !cursor.take("STATEMENT", "SET"))
    cursor.take("ATOMIC");
  if (cursor.at("WITH", "(") && cursor.take("WITH")) cursor.skip();
  blocks.depth++;
  blocks.declaring = false;
}

/** A section of Oracle's compound trigger: `AFTER EACH ROW`. */
export function atTimingPoint(cursor: Cursor): boolean {
  return (
    cursor.rules.packages &&
    /^(BEFORE|AFTER|INSTEAD)$/.test(cursor.token.key) &&
    /^(STATEMENT|EACH|OF)$/.test(cursor.peek().key)
  );
}

function parseEnd(cursor: Cursor, blocks: Blocks): void {
  cursor.next();
  if (cursor.rules.bareControl && cursor.take("CONVERSATION")) return void cursor.skipUntil();
  if (atTimingPoint(cursor)) cursor.skipUntil();
  const closesLoop = LOOPS.has(cursor.token.key);
  if (cursor.rules.bareControl || !cursor.takeAny(CLOSED)) blocks.depth = Math.max(0, blocks.depth - 1);
  if (cursor.rules.bareControl ? blocks.loops.at(-1)?.depth === blocks.depth : closesLoop) blocks.loops.pop();
  if (cursor.take("TRY") || cursor.take("CATCH")) return;
  if (!cursor.rules.bareControl && cursor.atName() && (cursor.peek().key === ";" || cursor.peek().kind === "end"))
    cursor.next();
}

function parseCondition(cursor: Cursor): Action[] {
  const { key } = cursor.next();
  const opensArm = key !== "WHILE" && key !== "UNTIL";
  const actions: Action[] = [{ kind: "assign", variables: [], query: parseValue(cursor), decides: opensArm }];
  if (key === "WHEN") while (cursor.take(",")) actions.push(...parseTablesRead(cursor));
  if (key === "WHILE" && !cursor.rules.bareControl && !cursor.takeAny(LOOP_BODY)) cursor.fail("LOOP or DO");
  else if (
    key !== "WHILE" &&
    key !== "UNTIL" &&
    !cursor.take("THEN") &&
    !cursor.rules.bareControl &&
    !cursor.at("BEGIN")
  )
    cursor.fail("THEN");
  return actions;
}

function takeLabel(cursor: Cursor): boolean {
  if (cursor.at("<", "<") && cursor.peek(3).key === ">") cursor.moveTo(cursor.index + 5);
  else if (
    cursor.atName() &&
    cursor.peek().key === ":" &&
    (cursor.rules.bareControl || /^(BEGIN|LOOP|WHILE|REPEAT|FOR)$/.test(cursor.peek(2).key))
  )
    cursor.moveTo(cursor.index + 2);
  else return false;
  return true;
}

function parseStep(cursor: Cursor, blocks: Blocks): Action[] | undefined {
  const { key } = cursor.token;
  if (
    takeLabel(cursor) ||
    cursor.take("ELSE") ||
    cursor.take("LOOP") ||
    cursor.take("REPEAT") ||
    cursor.take("EXCEPTION")
  )
    return [];
  if (key === "BEGIN") parseBegin(cursor, blocks);
  else if (key === "END") parseEnd(cursor, blocks);
  else if (key === "WHEN" && /^(OTHERS?|ERROR|SQLSTATE)$/.test(cursor.peek().key)) {
    cursor.skipUntil(THEN);
    cursor.expect("THEN");
  } else if (/^(IF|ELSIF|ELSEIF|WHILE|UNTIL|WHEN)$/.test(key)) return parseCondition(cursor);
  else if (key === "CASE")
    return cursor.past().at("WHEN")
      ? []
      : [{ kind: "assign", variables: [], query: parseValue(cursor), decides: true }];
  else if (key === "FOR" || key === "FOREACH" || key === "FORALL") return parseFor(cursor);
  else if (key === "RETURN" && (cursor.procedural || cursor.dialect === "tsql" || cursor.peek().key === ";"))
    return parseReturn(cursor);
  else if (JUMPS.has(key)) {
    cursor.next();
    cursor.skipUntil(WHEN);
    return cursor.take("WHEN") ? parseTablesRead(cursor) : [];
  } else if (key === "DECLARE" && cursor.peek(2).key === "HANDLER") {
    while (!/^(BEGIN|SET|INSERT|UPDATE|SELECT|ROLLBACK|RESIGNAL|CALL|;)$/.test(cursor.token.key)) cursor.skip();
  } else return undefined;
  return [];
}

/** Undefined when no control flow starts here. */
export function parseControlFlow(cursor: Cursor, blocks: Blocks): Action[] | undefined {
  const { key } = cursor.token;
  const actions = parseStep(cursor, blocks);
  // T-SQL has no END LOOP: its loop ends with the block that follows the condition.
  const opensLoop = LOOPS.has(key) && (!cursor.rules.bareControl || cursor.at("BEGIN"));
  if (actions && opensLoop) blocks.loops.push({ depth: blocks.depth, assigned: new Set() });
  if (actions) noteArms(cursor, blocks, key);
  return actions;
}
