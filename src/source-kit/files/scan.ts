import { posix } from "node:path";
import { gap } from "../../model/gaps.ts";
import { type Account, isUnder } from "../../model/reports.ts";
import { failed, unreadable } from "../failure.ts";
import type { Finding, ScanContext, SourceFile, System } from "../source.ts";
import { codeOwnership } from "./code-owners.ts";
import { describeLeftOut } from "./not-production.ts";
import {
  accountsOfUnread,
  damageOf,
  describePassedOver,
  findNamesAhead,
  type Seen,
  withMentions,
} from "./passed-over.ts";
import { headOf, type Pile, pileButForName, pileOf, pilesOf, readPiles } from "./piles.ts";
import { matcher, type Selection, select } from "./selection.ts";
import { type Decoding, textFile } from "./text-file.ts";
import type { FileTree } from "./tree.ts";
import { mayBeCode } from "./unread.ts";

export interface ScanOptions extends Selection {
  /** Read only the files of the system with this type. */
  readonly only?: string;
  /** Where other sources read files, and of which type. What they take is not unread. */
  readonly others?: readonly { readonly root: string; readonly only?: string }[];
  onProgress?(done: number, total: number): void;
}

/** The pile that gets a file. A file that a source of one type names is given to its reader, unless another knows it. */
function takerOf(recognised: Pile | undefined, wanted: readonly Pile[], isNamed: boolean): Pile | undefined {
  const [first] = wanted;
  if (!recognised) return isNamed ? first : undefined;
  if (wanted.includes(recognised)) return recognised;
  return first?.reader.borrows === recognised.type ? first : undefined;
}

function isReadElsewhere({ place }: SourceFile, { type }: Pile, { others = [] }: ScanOptions): boolean {
  return others.some(({ root, only = type }) => only === type && isUnder(place, root));
}

/** Tells each file's kind by its content, and hands each system its files. The first system to recognise one has it. */
export async function* scanTree(
  systems: readonly System[],
  tree: FileTree,
  context: ScanContext,
  options: ScanOptions,
): AsyncIterable<Finding> {
  const { files, obstacles } = await tree.list();
  const excluded = matcher(options.exclude ?? [], tree.root);
  for (const obstacle of obstacles) if (!excluded(obstacle.place)) yield unreadable(obstacle, obstacle.error);

  const { chosen, leftOut } = select(files, tree.root, systems, options);
  if (leftOut.length > 0) yield { kind: "note", message: describeLeftOut(leftOut) };

  const decoding: Decoding = { encoding: context.encoding, misfits: new Map(), opened: new Set() };
  const texts = chosen.map((raw) => textFile(raw, decoding));
  const all = pilesOf(systems, texts);
  const piles = all.filter(({ reader }) => !reader.alongside);
  const besides = all.filter(({ reader }) => reader.alongside);
  const wanted = piles.filter((pile) => options.only === undefined || pile.type === options.only);
  if (wanted.length === 0 && !besides.some(({ type }) => type === options.only))
    throw new Error(`"${options.only}" is not a kind of file. Use one of: ${typesOf(all)}.`);

  const seen = new Map<string, Seen>();
  for (const file of texts) {
    context.signal.throwIfAborted();
    try {
      const head = await headOf(file);
      const pile = await pileOf(file, head, piles, context.versions);
      const damage = pile ? undefined : damageOf(file, head);
      const taker = takerOf(pile, wanted, file.place === tree.root && options.only !== undefined);
      const isOurs = taker !== undefined || !pile || !isReadElsewhere(file, pile, options);
      seen.set(file.place, {
        file,
        taken: taker !== undefined || damage !== undefined,
        pile: taker ?? (pile ? undefined : pileButForName(file, head, piles)),
        isCode: isOurs && mayBeCode(file, head),
      });
      for (const other of besides) if (other.reader.recognises(file, head)) other.files.push(file);
      taker?.files.push(file);
      if (damage) yield await withMentions(damage, seen);
    } catch (error) {
      yield unreadable(file, error);
    }
  }

  const [answered, empty] = [new Set<string>(), new Set<string>()];
  const covered = [...seen.values()].map(({ file }) => file);
  const isAccountedFor = ({ file }: Seen): boolean =>
    all.some(({ reader, files: own }) => own.length > 0 && reader.accountsFor?.(file));
  const isLeft = (one: Seen): boolean => !one.taken && !decoding.opened.has(one.file.place) && !isAccountedFor(one);
  const meanwhile = (): Promise<void> => findNamesAhead([...seen.values()].filter(isLeft), context);
  const owned = codeOwnership(covered);
  for await (const finding of readPiles([...wanted, ...besides], context, {
    covered,
    meanwhile,
    onProgress: options.onProgress,
  })) {
    if (finding.kind === "account") (saysNothing(finding) ? empty : answered).add(finding.place);
    yield await withMentions(finding.kind === "account" ? await owned(finding) : finding, seen);
  }
  for (const [place, misfit] of decoding.misfits)
    yield { kind: "account", scope: `encoding:${place}`, place, gaps: [misfit] };

  const passedOver = [...seen.values()].filter(
    ({ file: { place }, taken }) => (!taken || empty.has(place)) && !answered.has(place) && !decoding.opened.has(place),
  );
  const named = passedOver.find(({ file, taken }) => !taken && file.place === tree.root);
  if (named && !(named.isCode && context.proposed))
    return yield failed(named.file, gap("file-unknown", { only: options.only ? ` (${options.only})` : "" }));
  yield* accountsOfUnread(
    passedOver.filter((one) => !isAccountedFor(one)),
    context,
  );
  const others = passedOver.flatMap(({ file, taken }) =>
    taken || /^headwater\.ya?ml$/.test(posix.basename(file.path)) ? [] : file,
  );
  if (others.length > 0) yield { kind: "note", message: describePassedOver(others) };
}

function saysNothing({ claims, logic, gaps, readings }: Account): boolean {
  return [claims, logic, gaps, readings].every((list) => !list?.length);
}

/** The files that each system would be given, by its type. Nothing is read past its start. */
export async function filesByType(systems: readonly System[], tree: FileTree): Promise<Map<string, SourceFile[]>> {
  const { chosen } = select((await tree.list()).files, tree.root, systems, {});
  const texts = chosen.map((raw) => textFile(raw, { misfits: new Map(), opened: new Set() }));
  const piles = pilesOf(systems, texts).filter(({ reader }) => !reader.alongside);
  for (const file of texts) {
    (await pileOf(file, await headOf(file).catch(() => ""), piles))?.files.push(file);
  }
  return new Map(piles.flatMap(({ type, files }) => (files.length > 0 ? [[type, files]] : [])));
}

function typesOf(piles: readonly Pile[]): string {
  return piles.map((pile) => pile.type).join(", ");
}
