import { groupBy } from "../../model/grouping.ts";
import type { Settings, SourceFile } from "../source.ts";
import { type Binding, type Creation, nearestTo, type Script, type StreamEngine, withInherited } from "./scripts.ts";
import { unquoted } from "./statements.ts";

/** The tables that the scripts of one scan define between them. */
export class StreamCatalog {
  readonly #engine: StreamEngine;
  readonly #settings: Settings;
  readonly #all: readonly Creation[];
  readonly #byName: ReadonlyMap<string, readonly Creation[]>;

  constructor(engine: StreamEngine, scripts: readonly Script[], settings: Settings) {
    this.#engine = engine;
    this.#settings = settings;
    this.#all = scripts.flatMap(({ creations }) => creations).filter(({ what }) => what !== "connector");
    this.#byName = groupBy(this.#all, ({ name }) => name);
  }

  bind(creation: Creation): Binding {
    const whole = withInherited(creation, this.#all);
    const parts = creation.spelt.map(unquoted);
    const placed = whole.options.has("connector") ? undefined : this.#inCatalog(creation.file, parts, creation);
    const bound = placed ?? this.#engine.bind(whole, this.#settings);
    return { columns: whole.columns.map(({ name }) => name), open: !whole.complete, ...bound };
  }

  /** What a name means in a file. Undefined where no script defines it. */
  lookUp(file: SourceFile | undefined, parts: readonly string[]): Binding | undefined {
    const named = (this.#byName.get(parts.at(-1)?.toLowerCase() ?? "") ?? []).filter(({ what }) => what !== "catalog");
    const qualifier = (own: readonly string[]): string | undefined => own.at(-2)?.toLowerCase();
    const fitting = named.filter(
      ({ spelt }) => !qualifier(spelt) || !qualifier(parts) || qualifier(spelt.map(unquoted)) === qualifier(parts),
    );
    const [first, ...others] = nearestTo(file, fitting).map((one) => this.bind(one));
    const inCatalog = this.#inCatalog(file, parts);
    if (!first || (inCatalog && first.unknown)) return inCatalog && { ...first, unknown: undefined, ...inCatalog };
    const differs = others.some(({ assets }) => JSON.stringify(assets) !== JSON.stringify(first.assets));
    return differs ? { ...first, doubt: `several scripts define ${parts.join(".")} differently` } : first;
  }

  #inCatalog(
    file: SourceFile | undefined,
    [catalog, ...rest]: readonly string[],
    creation?: Creation,
  ): Binding | undefined {
    const candidates =
      rest.length > 0 && creation?.what !== "view" ? (this.#byName.get(catalog?.toLowerCase() ?? "") ?? []) : [];
    const [found] = nearestTo(
      file,
      candidates.filter(({ what }) => what === "catalog"),
    );
    return found && this.#engine.inCatalog?.(found, rest);
  }
}
