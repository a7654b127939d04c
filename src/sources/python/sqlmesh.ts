// https://sqlmesh.readthedocs.io/en/stable/concepts/models/python_models/

import { alsoReading, EMPTY, obscured, stacked } from "../../source-kit/frames/frame.ts";
import { nameParts } from "../../source-kit/names/warehouse.ts";
import { type Job, owning, read, runTime, tablesNamed, write } from "./job.ts";
import type { Decorated } from "./scope.ts";
import { runSql } from "./sql.ts";
import { argument, itemsOf, namesOf, plain, text, UNKNOWN, type Value } from "./values.ts";

function withVariables(value: Value | undefined, variables: ReadonlyMap<string, Value>): Value | undefined {
  const given = plain(value)?.replace(/@\{?(\w+)\}?/g, (found, name: string) => plain(variables.get(name)) ?? found);
  return given?.includes("@") ? UNKNOWN : given === undefined ? value : text(given);
}

/** A model in Python gives a frame, or SQL. It also reads each table whose name it asks its context for. */
export function sqlMeshModel({ call, definition, value, session, run }: Decorated): Value {
  const { named, at } = call;
  const job: Job = session.job;
  const blueprints = itemsOf(named.get("blueprints")).flatMap((one) => (one.kind === "dict" ? one.entries : []));
  for (const variables of blueprints.length > 0 ? blueprints : [new Map<string, Value>()]) {
    const asked = [...itemsOf(named.get("depends_on"))];
    const method = (answer: (args: readonly Value[]) => Value | undefined): Value => ({
      kind: "function",
      call: ({ args }) => answer(args) ?? UNKNOWN,
    });
    const table = method(([name = UNKNOWN]) => asked[asked.push(name) - 1]);
    const variable = method(([name, fallback]) => variables.get(plain(name) ?? "") ?? fallback);
    const context: Value = {
      kind: "object",
      entries: new Map([
        ["table", table],
        ["resolve_table", table],
        ["blueprint_var", variable],
        ["var", variable],
      ]),
    };
    const result = run(new Map([...variables, [definition.parameters[0]?.name ?? "context", context]]));
    const own =
      result.kind === "rows" ? result.frame : result.kind === "text" ? runSql(job, result, job.warehouse, at) : EMPTY;
    if (named.has("is_sql") && result.kind !== "text") runTime(job, "Its SQL", at);
    const reached = JSON.stringify([own.inputs, job.account.logic]);
    const others = asked.filter(
      (name) => !reached.includes(nameParts(plain(name) ?? "\0").at(-1) ?? "") || own.inputs.every(({ job }) => job),
    );
    const unfollowed = others.map((name) =>
      obscured(read(job, tablesNamed(job, withVariables(name, variables), job.warehouse, at), at)),
    );
    const targets = tablesNamed(job, withVariables(argument(call, 0, "name"), variables), job.warehouse, at);
    owning(job, namesOf([named.get("owner")]) ?? [], () =>
      write(job, alsoReading(own, [stacked(unfollowed)]), targets, at),
    );
    const declared = named.get("columns");
    const columns =
      declared?.kind === "dict" ? [...declared.entries].map(([name, type]) => ({ name, type: plain(type) })) : [];
    for (const asset of targets) {
      job.account.claims.push({
        kind: "asset",
        asset,
        assetKind: "table",
        description: plain(named.get("description")),
      });
      if (columns.length > 0) job.account.claims.push({ kind: "schema", asset, columns });
    }
  }
  return value;
}
