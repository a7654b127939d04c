import type { Asset, Graph } from "../../graph/graph.ts";
import { mergeSchemas, schemaClaims } from "../../graph/schemas.ts";
import { isDerived } from "../../ledger/entries.ts";
import { sameColumn } from "../../model/column-paths.ts";
import { COLUMN_SETTINGS } from "../../model/dbt.ts";
import { distinctBy, sortedSet } from "../../model/grouping.ts";
import { areOfTwoFamilies } from "../../model/logic-change.ts";
import { typesInText } from "../../sql/difference/difference.ts";
import { impact } from "../impact.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, nodesOf, type Pair, type Sides, statementsOf } from "./sides.ts";

// dbt names a node's own columns outside its SQL too: in its tests, its settings and its contract.

interface Gone {
  readonly asset: Asset;
  readonly column: string;
}

/** The column that an edit takes away, and those that go with it through stars. */
function goneWith({ kind, asset, column, found, respelt }: Remark): Gone[] {
  if (!asset || !column || respelt || (kind !== "drop" && kind !== "rename")) return [];
  const starred = (found?.reached ?? []).flatMap((one) =>
    [...one.columns].flatMap(([name, mode]) => (mode === "gone" ? { asset: one.asset, column: name } : [])),
  );
  return [{ asset, column }, ...starred];
}

function settingsOf(graph: Graph, asset: Asset | undefined): { setting: string; column: string }[] {
  return nodesOf(graph, asset).flatMap(({ properties }) =>
    COLUMN_SETTINGS.flatMap(
      (setting) => properties?.[setting]?.split(", ").map((column) => ({ setting, column })) ?? [],
    ),
  );
}

/** The columns that the change writes into a setting, and that the node does not have. */
function misnamedIn({ base, head }: Sides, { before, after }: Pair): Gone[] {
  const named = settingsOf(head, after);
  if (!after || named.length === 0) return [];
  const known = settingsOf(base, before).map(({ column }) => column);
  const { columns, complete } = head.schemaOf(after);
  const names = [...known, ...columns.map(({ name }) => name)];
  return named.flatMap(({ column }) =>
    complete && !names.some((name) => sameColumn(name, column)) ? { asset: after, column } : [],
  );
}

function ofTests(head: Graph, { asset, column }: Gone): Remark[] {
  const tests = nodesOf(head, asset)
    .flatMap(({ checks = [] }) => checks)
    .filter((test) => test.column !== undefined && sameColumn(test.column, column));
  const summary = `column ${column} goes, and is still tested by ${sortedSet(tests.map(({ name }) => name)).join(", ")}`;
  return tests.length > 0 ? [{ kind: "orphaned-test", graph: head, asset, column, summary }] : [];
}

function ofSettings(head: Graph, { asset, column }: Gone): Remark[] {
  return settingsOf(head, asset)
    .filter((one) => sameColumn(one.column, column))
    .map(({ setting }) => invalid(head, asset, `its ${setting} names column ${column}, which its query does not give`));
}

/** `ofEdits` are the remarks on the change's own edits, which were followed through the base. */
export function ofNamedColumns(sides: Sides, pairs: readonly Pair[], ofEdits: readonly Remark[]): Remark[] {
  const { head } = sides;
  const once = (all: readonly Gone[]): Gone[] =>
    distinctBy(all, ({ asset, column }) => `${asset.id}\t${column.toLowerCase()}`);
  const gone = ofEdits.flatMap(goneWith).flatMap(({ asset: before, column }) => {
    const asset = counterpart(head, before);
    return asset ? { asset, column } : [];
  });
  return [
    ...once([...gone, ...pairs.flatMap((pair) => misnamedIn(sides, pair))]).flatMap((one) => ofSettings(head, one)),
    ...once(gone).flatMap((one) => ofTests(head, one)),
  ];
}

/** Another key keeps other rows. One that only follows a renamed column does not. */
export function ofKeys({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const [old, fresh] = [settingsOf(base, before), settingsOf(head, after)];
  return ["unique_key", "check_cols"].flatMap((key): Remark[] => {
    const [was = [], is = []] = [old, fresh].map((all) =>
      sortedSet(all.flatMap(({ setting, column }) => (setting === key ? column.toLowerCase() : []))),
    );
    if (!after || was.length === 0 || is.length === 0 || was.join() === is.join()) return [];
    const { columns, complete } = head.schemaOf(after);
    if (complete && !was.every((column) => columns.some(({ name }) => sameColumn(name, column)))) return [];
    const summary = `its ${key} changed from (${was.join(", ")}) to (${is.join(", ")}), and may give other rows`;
    return [
      {
        kind: "logic",
        graph: head,
        asset: after,
        summary,
        found: impact(head, { asset: after }, "logic", { first: "rows" }),
      },
    ];
  });
}

/** The ways in which a model's query differs from its enforced contract, which makes dbt refuse to build it. */
function breachesOf(graph: Graph, asset: Asset | undefined): string[] {
  const node = asset && graph.claimsOn(asset).find(({ claim }) => claim.properties?.contract === "enforced");
  // A macro that is not known may stand for any columns.
  if (!asset || !node || graph.gapsAbout(asset).some(({ claim }) => claim.code === "template-macro")) return [];
  const own = schemaClaims(asset.names, graph.at).filter(({ entry }) => entry.scope === node.entry.scope);
  const query = mergeSchemas(own.filter(({ entry }) => isDerived(entry)));
  // A catalog's list is whole, and what the properties list is not.
  const contract = mergeSchemas(own.filter(({ entry, claim }) => !isDerived(entry) && claim.partial));
  const [given = [], promised = []] = [query, contract].map(({ columns }) =>
    sortedSet(columns.map(({ name }) => name.toLowerCase().replace(/\..*/, ""))),
  );
  const missing = query.complete ? promised.filter((name) => !given.includes(name)) : [];
  const types = new Map(statementsOf(graph, asset).flatMap(({ text }) => [...typesInText(text)]));
  const mistyped = contract.columns.flatMap(({ name, type }) => {
    const actual = types.get(name.toLowerCase());
    return type && actual && areOfTwoFamilies(type, actual)
      ? `its contract has column ${name} as ${type}, which its query gives as ${actual}`
      : [];
  });
  return [
    ...mistyped,
    ...missing.map((name) => `its contract has column ${name}, which its query does not give`),
    ...given.flatMap((name) =>
      promised.includes(name) ? [] : `its query gives column ${name}, which its contract lacks`,
    ),
  ];
}

export function ofContract({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const breaches = breachesOf(head, after);
  const known = new Set(breaches.length > 0 ? breachesOf(base, before) : []);
  const fresh = breaches.filter((one) => !known.has(one));
  return after && fresh.length > 0 ? [invalid(head, after, fresh.join("; "))] : [];
}
