import type { Entry } from "../../ledger/entries.ts";
import { VANISHED } from "../../ledger/hash.ts";
import { holdsSchemaOrAlias } from "../../ledger/parts/mentions.ts";
import type { Session } from "../../ledger/queries/session.ts";
import { countScopesChanged } from "../../ledger/queries/snapshots.ts";
import type { AssetName } from "../../model/assets.ts";
import { identify } from "../../model/names.ts";
import { FOREVER } from "../../model/time.ts";
import { type Answer, Lookups } from "../logic/known.ts";
import type { LogicPool } from "../logic/pool.ts";
import { NOTHING, type Noted, resolveNoting } from "../logic/resolution.ts";
import type { Watched } from "../logic/watching.ts";
import type { Memory } from "../memory.ts";
import { slimmed } from "../staging/slim.ts";
import type { Draft } from "./draft.ts";
import { inLevels } from "./levels.ts";
import { type ResolveAt, replay } from "./timeline.ts";
import { Earliest, storedWatchers, Watchers } from "./watchers.ts";
import { guessWiring, type Wiring, wireOf } from "./wiring.ts";

/** From this many scopes on, one read of all schemas is cheaper than a read for each, where the store has far fewer. */
const MANY = 2000;
/** The workers resolve this many while as many others are replayed. */
const AHEAD = 400;
/** Fewer are not worth the way to a worker and back. */
const FEW = 20;
/**
 * Templates that choose their columns by each other's may never agree. Past so many rounds, what is still changing is
 * resolved with no schemas, which gives gaps. A cycle of stars that nothing feeds ends sooner, by its distances.
 */
const MOST_ROUNDS = 4000;

type Due = readonly (readonly [scope: string, from: number])[];
/** By the hash of a content. */
type Resolved = Map<string, Noted>;

/** Replays scopes until no schema that any logic has looked up changes any more. */
export class Settlement {
  /** What the logic of this batch has looked up. */
  readonly watchers = new Watchers();
  /** What its schemas and aliases bear on. */
  readonly touched = new Earliest();
  readonly #session: Session;
  readonly #draft: Draft;
  readonly #memory: Memory;
  readonly #pool: LogicPool;
  /** The scopes to replay, each from its time. */
  readonly #waiting = new Earliest();
  readonly #wiring = new Map<string, Wiring>();
  #withLogic = 0;
  #round = 0;

  constructor(session: Session, draft: Draft, memory: Memory, pool: LogicPool) {
    this.#session = session;
    this.#draft = draft;
    this.#memory = memory;
    this.#pool = pool;
  }

  /** `guesses` are by the hash of a content, and are used up. */
  async run(scopes: ReadonlyMap<string, number>, guesses?: Map<string, Wiring | undefined>): Promise<void> {
    for (const [scope, from] of scopes) this.#waiting.set(scope, from);
    for (; this.#waiting.size > 0 && this.#round < 2 * MOST_ROUNDS; this.#round++) {
      await this.#draft.load(this.#waiting);
      await this.#prepare(guesses);
      guesses?.clear();
      const changed = new Earliest();
      const levels = this.#wiring.size > 0 ? inLevels(this.#waiting.keys(), this.#wiring) : [[...this.#waiting.keys()]];
      for (const level of levels) {
        for (const [watched, time] of await this.#replayAll(level)) {
          changed.lower(watched, time);
          for (const scope of this.watchers.of(watched)) this.#again(scope, time);
        }
      }
      for (const [scope, time] of await storedWatchers(this.#session, changed)) this.#again(scope, time);
      for (const [watched, time] of changed) this.touched.lower(watched, time);
    }
  }

  /** A schema's change may bear on any later time. */
  #again(scope: string, from: number): void {
    this.#waiting.lower(scope, from);
    this.#draft.ceilings.delete(scope);
  }

  /** Guesses what each waiting scope will look up, from its last resolution or its edges and text, and loads that. */
  async #prepare(guesses: Map<string, Wiring | undefined> | undefined): Promise<void> {
    const asked: (readonly AssetName[])[] = [];
    for (const [scope, from] of this.#waiting) {
      const hash = this.#draft.sightings(scope, from).at(-1)?.hash ?? VANISHED;
      const isKnown = hash === VANISHED || this.#wiring.get(scope)?.asks;
      const wiring = isKnown ? this.#wiring.get(scope) : guesses?.has(hash) ? guesses.get(hash) : this.#guess(hash);
      if (wiring) this.#wiring.set(scope, wiring);
      if (wiring?.asks) asked.push(wiring.asks);
    }
    this.#withLogic = Math.max(this.#withLogic, asked.length);
    const isMost = asked.length >= MANY && (await countScopesChanged(this.#session, 0)) <= asked.length / 4;
    await this.#draft.loadSchemas(isMost ? "all" : asked.flat().map((name) => identify(name, "").leaf));
  }

  #guess(hash: string): Wiring | undefined {
    const [known] = this.#memory.recall(hash);
    if (!known) return guessWiring(this.#draft.content(hash));
    return known.answers.length > 0 ? { asks: known.answers.map(([name]) => name), gives: [] } : undefined;
  }

  async #replayAll(level: readonly string[]): Promise<Earliest> {
    const due = level.flatMap((scope) => {
      const from = this.#waiting.get(scope);
      return from === undefined ? [] : [[scope, from] as const];
    });
    await this.#draft.load(due);
    const changed = new Earliest();
    let next = this.#resolveAhead(due.slice(0, AHEAD));
    for (let start = 0; start < due.length; start += AHEAD) {
      const own = next;
      next = this.#resolveAhead(due.slice(start + AHEAD, start + 2 * AHEAD));
      // It is awaited in its turn, unless this one fails first.
      next.catch(() => {});
      const resolved = await own;
      for (const [scope, from] of due.slice(start, start + AHEAD)) {
        this.#waiting.delete(scope);
        const entries = await this.#replay(scope, from, resolved);
        for (const [watched, time] of this.#draft.setEntries(scope, entries)) changed.lower(watched, time);
      }
      await this.#draft.stage?.flush();
    }
    return changed;
  }

  /** The content's resolution by these lookups. What a large batch resolves is too much to remember. */
  #resolve(hash: string, lookups: Lookups, resolved: Resolved): Noted {
    const { stage } = this.#draft;
    const ahead = resolved.get(hash);
    const known = [...(ahead ? [ahead] : []), ...this.#memory.recall(hash)].find(({ answers }) =>
      lookups.confirms(answers),
    );
    if (known) return known;
    const fresh = resolveNoting(this.#draft.content(hash), (name) => lookups.answerFor(name));
    const noted = stage ? { ...fresh, resolution: stage.adopt(slimmed(fresh.resolution)) } : fresh;
    if (stage) resolved.set(hash, noted);
    else this.#memory.remember(hash, noted);
    return noted;
  }

  async #replay(scope: string, from: number, resolved: Resolved): Promise<Entry[]> {
    const sightings = this.#draft.sightings(scope, from);
    const start = Math.min(from, sightings[0]?.time ?? from);
    for (;;) {
      const watched = new Map<string, Watched>();
      const asks: AssetName[] = [];
      const resolveAt: ResolveAt = (hash, at) => {
        if (hash === VANISHED) return { resolution: NOTHING, until: FOREVER };
        const lookups = new Lookups(this.#draft.schemas, scope, at, this.#round >= MOST_ROUNDS);
        const { answers, resolution } = this.#resolve(hash, lookups, resolved);
        for (const [leaf, own] of lookups.watched) watched.set(leaf, (watched.get(leaf) ?? own) === own ? own : leaf);
        for (const [name] of answers) asks.push(name);
        return { resolution, until: lookups.nextChange };
      };
      const entries = replay(
        scope,
        this.#draft.entries(scope),
        start,
        sightings,
        resolveAt,
        this.#draft.ceilings.get(scope),
      );
      if (watched.size > 0 && (await this.#draft.loadSchemas([...watched.keys()]))) continue;
      if (!entries) {
        this.#draft.ceilings.delete(scope);
        await this.#draft.load([[scope, from]]);
        return this.#replay(scope, from, resolved);
      }
      if (watched.size === 0) return entries;
      this.watchers.add(scope, watched);
      const gives = entries.flatMap(({ part }) =>
        holdsSchemaOrAlias(part)
          ? part.claims.flatMap((claim) => (claim.kind === "schema" ? wireOf(claim.asset) : []))
          : [],
      );
      this.#wiring.set(scope, { asks: asks.slice(), gives: gives.slice() });
      return entries;
    }
  }

  /** Has the workers resolve logic against the schemas that it is expected to ask for. */
  async #resolveAhead(due: Due): Promise<Resolved> {
    const { stage, schemas } = this.#draft;
    if (!stage || due.length < FEW || !this.#pool.isWorthIt(this.#withLogic)) return new Map();
    const tasks = due.flatMap(([scope, from]) => {
      const last = this.#draft.sightings(scope, from).at(-1);
      const names = this.#wiring.get(scope)?.asks;
      if (!last || !names || last.hash === VANISHED) return [];
      const lookups = new Lookups(schemas, scope, Math.max(from, last.time));
      const answers = names.map((name): Answer => [name, lookups.answerFor(name)]);
      return { hash: last.hash, content: this.#draft.stored(last.hash), answers };
    });
    const results = await this.#pool.resolve(tasks);
    return new Map(
      tasks.flatMap(({ hash, answers: given }, at): [string, Noted][] => {
        const { asked = [], resolution } = results[at] ?? {};
        const answers = asked.flatMap((one): Answer[] =>
          typeof one === "number" ? given.slice(one, one + 1) : [[one, ""]],
        );
        return resolution ? [[hash, { answers, resolution: stage.adopt(resolution) }]] : [];
      }),
    );
  }
}
