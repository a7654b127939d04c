import type { Claim } from "../../model/claims.ts";
import { sortedSet } from "../../model/grouping.ts";
import { digestOfProgram } from "../../model/mentions.ts";
import { assetKey, type Frame } from "../../source-kit/frames/frame.ts";
import { oncePer } from "../../source-kit/once.ts";
import type { Written } from "./job.ts";
import type { Module } from "./run.ts";
import type { Definition, Statement } from "./tree.ts";

/** The same wherever the code stands in its file. */
const spelt = oncePer((code: Definition | Statement) =>
  JSON.stringify(code, (key, part: unknown) => (key === "line" ? undefined : part)),
);

/** The functions of other files among these, and those that they call in turn. */
function borrowedFunctions({ file, calls }: Module, called: readonly Definition[]): Set<Definition> {
  const isBorrowed = (one: Definition): boolean => calls.homes.get(one) !== file.path;
  const borrowed = new Set(called.filter(isBorrowed));
  for (const one of borrowed) for (const next of calls.callees.get(one) ?? []) if (isBorrowed(next)) borrowed.add(next);
  return borrowed;
}

/** Where the modules that it imports, directly or not, give a value to a name that stands in the code. */
function borrowedConstants({ imported }: Module, code: string): Statement[] {
  const modules = new Set(imported);
  for (const one of modules) for (const next of one.imported) modules.add(next);
  const words = new Set(modules.size > 0 ? code.match(/\w+/g) : []);
  const isNamed = (statement: Statement): boolean =>
    statement.kind === "assign" &&
    statement.value.kind !== "function" &&
    statement.targets.some((target) => target.kind === "name" && words.has(target.name));
  return [...modules].flatMap(({ statements }) => statements.filter(isNamed));
}

function digestOfCode(module: Module, code: string, called: readonly Definition[]): string {
  const functions = [...borrowedFunctions(module, called)].map(spelt);
  const constants = borrowedConstants(module, code + functions.join()).map(spelt);
  return digestOfProgram([code, ...[...functions, ...constants].sort()].join("\n"));
}

function isFollowed({ inputs, blind, isAssumed }: Frame): boolean {
  return inputs.length > 0 && blind.length === 0 && !isAssumed && !inputs.some(({ job }) => job);
}

/** Whether the frame has columns that it does not name, and which of those it leaves out. */
function digestOfStar({ fields, rest }: Frame): string {
  const named = new Set(fields.map(({ name }) => name.toLowerCase()));
  const left = rest
    .flatMap(({ except }) => except.map((name) => name.toLowerCase()))
    .filter((name) => !named.has(name));
  return digestOfProgram([rest.length > 0, ...sortedSet(left)].join());
}

/**
 * Gives each write a digest of what its named columns do not show, by which `check` sees an edit to that. Where the
 * columns are not followed, this is all of the file's code, and what it has used of other files by then.
 */
export function signWrites(module: Module, code: string): void {
  const { account, writes } = module.job;
  if (writes.size === 0) return;
  // Rows that end at a job may come out of it under any name.
  const fed = new Set(
    account.claims.flatMap((one) => (one.kind === "edge" && one.to.job && one.columns ? assetKey(one.to) : [])),
  );
  const digestOf = oncePer(({ frame, called }: Written) =>
    isFollowed(frame) ? digestOfStar(frame) : digestOfCode(module, code, called),
  );
  const signed = (claim: Claim): Claim => {
    const written = writes.get(claim);
    if (!written || claim.kind !== "edge") return claim;
    const digest = digestOf(written);
    return { ...claim, digest, ...(fed.has(assetKey(claim.from)) && { columns: undefined }) };
  };
  for (const [at, claim] of account.claims.entries()) account.claims[at] = signed(claim);
}
