import type { Claim } from "../../model/claims.ts";
import { addTo, sortedSet } from "../../model/grouping.ts";
import { oncePer } from "../../model/once.ts";
import { assetKey, type Frame } from "../../source-kit/frames/frame.ts";
import { digestOfText, type Piece, pieceOf, pieceOfText } from "./digests.ts";
import type { Written } from "./job.ts";
import type { Module } from "./run.ts";
import type { Definition, Statement } from "./tree.ts";

/** The functions of other files among these, and those that they call in turn. */
function borrowedFunctions({ file, calls }: Module, called: readonly Definition[]): Set<Definition> {
  const isBorrowed = (one: Definition): boolean => calls.homes.get(one) !== file.path;
  const borrowed = new Set(called.filter(isBorrowed));
  for (const one of borrowed) for (const next of calls.callees.get(one) ?? []) if (isBorrowed(next)) borrowed.add(next);
  return borrowed;
}

/** The statements that give each name a value, in the modules that it imports, directly or not. */
function borrowedConstants({ imported }: Module): Map<string, Statement[]> {
  const modules = new Set(imported);
  for (const one of modules) for (const next of one.imported) modules.add(next);
  const constants = new Map<string, Statement[]>();
  for (const statement of [...modules].flatMap(({ statements }) => statements)) {
    const targets = statement.kind === "assign" && statement.value.kind !== "function" ? statement.targets : [];
    for (const target of targets) if (target.kind === "name") addTo(constants, target.name, statement);
  }
  return constants;
}

/** Gives the digest of a module's code with the functions that it has called. A file may have hundreds of writes. */
const codeDigester = oncePer((module: Module): ((called: readonly Definition[]) => string) => {
  const [own, constants] = [pieceOfText(module.job.file.code), borrowedConstants(module)];
  const withConstants = oncePer(({ digest, words }: Piece) => {
    const named = [...words].flatMap((word) => constants.get(word) ?? []);
    return [digest, ...sortedSet(named.map((one) => pieceOf(one).digest))].join();
  });
  return (called) => {
    const pieces = [own, ...[...borrowedFunctions(module, called)].map(pieceOf)];
    return digestOfText(pieces.map(withConstants).sort().join(";"));
  };
});

function isFollowed({ inputs, blind, isAssumed }: Frame): boolean {
  return inputs.length > 0 && blind.length === 0 && !isAssumed && !inputs.some(({ job }) => job);
}

/** Whether the frame has columns that it does not name, and which of those it leaves out. */
function digestOfStar({ fields, rest }: Frame): string {
  const named = new Set(fields.map(({ name }) => name.toLowerCase()));
  const left = rest
    .flatMap(({ except }) => except.map((name) => name.toLowerCase()))
    .filter((name) => !named.has(name));
  return digestOfText([rest.length > 0, ...sortedSet(left)].join());
}

/**
 * Gives each write a digest of what its named columns do not show, by which `check` sees an edit to that. Where the
 * columns are not followed, this is all of the file's code, and what it has used of other files by then.
 */
export function signWrites(module: Module): void {
  const { account, writes } = module.job;
  if (writes.size === 0) return;
  // Rows that end at a job may come out of it under any name.
  const fed = new Set(
    account.claims.flatMap((one) => (one.kind === "edge" && one.to.job && one.columns ? assetKey(one.to) : [])),
  );
  const digestOf = oncePer(({ frame, called }: Written) =>
    isFollowed(frame) ? digestOfStar(frame) : codeDigester(module)(called),
  );
  const signed = (claim: Claim): Claim => {
    const written = writes.get(claim);
    if (!written || claim.kind !== "edge") return claim;
    const digest = digestOf(written);
    const steps = isFollowed(written.frame) ? written.frame.steps : undefined;
    return { ...claim, digest, steps, ...(fed.has(assetKey(claim.from)) && { columns: undefined }) };
  };
  for (const [at, claim] of account.claims.entries()) account.claims[at] = signed(claim);
}
