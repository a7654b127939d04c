import { addTo, distinctBy } from "../../model/grouping.ts";
import { leafOf } from "../../model/names.ts";
import type { Shape } from "./shapes.ts";

/** A shape, with when it last ran in each of some sessions. */
export interface InSessions {
  readonly shape: Shape;
  readonly sessions: ReadonlyMap<number, number>;
}

/** A session's id as a small number, of which a million fit in memory. */
export function sessionKey(id: string): number {
  let key = 0;
  for (let position = 0; position < id.length; position++) key = (Math.imul(key, 31) + id.charCodeAt(position)) | 0;
  return key;
}

/**
 * Puts a statement together with those that filled the temporary tables that it reads, so that the SQL engine looks
 * through them. Two sessions' tables of one name stay apart, and the rows may come in any order.
 */
export class Temporaries<T extends InSessions> {
  readonly #creators = new Map<string, T[]>();
  readonly #writers = new Map<string, T[]>();

  constructor(all: readonly T[]) {
    for (const one of all) for (const name of one.shape.temporaries) addTo(this.#creators, name, one);
    for (const one of all) {
      for (const name of one.shape.writes.map(leafOf))
        if (this.#creators.has(name) && !one.shape.temporaries.includes(name)) addTo(this.#writers, name, one);
    }
  }

  /** Whether a statement of this log created a temporary table of this full name. */
  has(name: string): boolean {
    const isIt = (written: string): boolean => `.${name}`.toLowerCase().endsWith(`.${written.toLowerCase()}`);
    return this.#creators.get(leafOf(name))?.some(({ shape }) => shape.writes.some(isIt)) ?? false;
  }

  /** The scripts that end with this statement. None where it only fills a temporary table. */
  scriptsOf(last: T): T[][] {
    const { reads, writes } = last.shape;
    if (writes.length > 0 && writes.every((name) => this.#isOwn(last, name))) return [];
    if (!reads.some((name) => this.#creators.has(leafOf(name)))) return [[last]];
    const scripts = [...last.sessions.keys()].map((session) => this.#script(last, session, new Set()));
    // A session in which the creation was not seen says less than one in which it was.
    const whole = scripts.filter((script) => script.length > 1);
    return whole.length > 0 ? distinctBy(whole, (script) => script.map(({ shape }) => shape.text).join()) : [[last]];
  }

  #isOwn({ sessions }: T, name: string): boolean {
    const creators = this.has(name) ? this.#creators.get(leafOf(name)) : [];
    return creators?.some((creator) => [...sessions.keys()].some((session) => creator.sessions.has(session))) ?? false;
  }

  #script(last: T, session: number, taken: Set<T>): T[] {
    taken.add(last);
    const timeOf = (one: T): number => one.sessions.get(session) ?? Number.NaN;
    const before = last.shape.reads.map(leafOf).flatMap((name) => {
      const creators = (this.#creators.get(name) ?? []).filter((one) => one.sessions.has(session));
      creators.sort((a, b) => timeOf(a) - timeOf(b));
      const creator = creators.findLast((one) => timeOf(one) <= timeOf(last)) ?? creators[0];
      if (!creator) return [];
      const fills = (one: T): boolean => timeOf(one) >= timeOf(creator) && timeOf(one) <= timeOf(last);
      return [creator, ...(this.#writers.get(name) ?? []).filter(fills).sort((a, b) => timeOf(a) - timeOf(b))];
    });
    return [...before.flatMap((one) => (taken.has(one) ? [] : this.#script(one, session, taken))), last];
  }
}
