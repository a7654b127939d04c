import { DAY } from "../../src/model/time.ts";
import { percentile } from "../measure.ts";
import { Random } from "../random.ts";
import { runOf } from "./history.ts";
import type { Served, Timed } from "./server.ts";
import type { Estate, Table } from "./tables.ts";

export type Tell = (what: string, figure: string) => void;

export function ms(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 20 ? 1 : 0)} ms`;
}

async function inTurn<T, R>(items: readonly T[], ask: (item: T, turn: number) => Promise<R>): Promise<R[]> {
  const answers: R[] = [];
  for (const [turn, item] of items.entries()) answers.push(await ask(item, turn));
  return answers;
}

function spread(answers: readonly Pick<Timed, "milliseconds">[]): string {
  const times = answers.map(({ milliseconds }) => milliseconds);
  return `median ${ms(percentile(times, 0.5))}, p95 ${ms(percentile(times, 0.95))}`;
}

/** No table is asked for twice, so no answer comes out of what an earlier one left in memory. */
async function threeHops(server: Served, { tables }: Estate, tell: Tell): Promise<void> {
  const random = new Random(3);
  const some = (count: number): Table[] => Array.from({ length: count }, () => random.pick(tables));
  const ask = (at: string | undefined) => (table: Table, turn: number) =>
    server.ask(turn % 2 ? "upstream" : "downstream", { name: table.name, depth: 3, at });
  await inTurn(some(300), ask(undefined));
  tell("three hops either way", spread(await inTurn(some(600), ask(undefined))));
  const past = (table: Table, turn: number): Promise<Timed> => ask(`${1 + (turn % 360)}d`)(table, turn);
  tell("  at a past time, each another", spread(await inTurn(some(600), past)));
}

async function farReaching(server: Served, estate: Estate, tell: Tell): Promise<void> {
  const [greatest, hubs] = [estate.hubs.slice(0, 1), estate.hubs.slice(1, 13)];
  const ask = async (
    route: string,
    name: string,
    at?: string,
    paths?: "false",
  ): Promise<Record<keyof Timed | "reached", number>> => {
    const { milliseconds, body } = await server.ask(route, { name, at, paths });
    return { milliseconds, body: body.length, reached: JSON.parse(String(body)).affected.length };
  };
  const report = (what: string, answers: Awaited<ReturnType<typeof ask>>[]): void => {
    const median = (key: "milliseconds" | "body" | "reached"): number =>
      percentile(
        answers.map((answer) => answer[key]),
        0.5,
      );
    const size = (median("body") / 2 ** 20).toFixed(1);
    tell(what, `median ${ms(median("milliseconds"))} for ${median("reached")} assets in ${size} MB`);
  };
  const past = (turn: number): string => new Date(Date.now() - (100 + turn) * DAY).toISOString();
  for (const [route, nameOf] of [
    ["impact", (hub: Table) => hub.name],
    ["trace", (hub: Table) => `${hub.name}.${hub.columns[7]}`],
  ] as const) {
    report(`${route} of a hub, first asked`, await inTurn(hubs, (hub) => ask(route, nameOf(hub))));
    report("  asked again", await inTurn(hubs, (hub) => ask(route, nameOf(hub))));
    report("  at a past time, each another", await inTurn(hubs, (hub, turn) => ask(route, nameOf(hub), past(turn))));
    report("  without paths", await inTurn(hubs, (hub) => ask(route, nameOf(hub), undefined, "false")));
    report("  of the greatest hub", await inTurn(greatest, (hub) => ask(route, nameOf(hub))));
  }
}

async function searches(server: Served, { tables }: Estate, tell: Tell): Promise<void> {
  const random = new Random(4);
  const texts = Array.from({ length: 40 }, () => {
    const { name, columns } = random.pick(tables);
    const [leaf = "", column] = [name.split(".").at(-1), random.pick(columns)];
    const word = leaf.split("_")[1] ?? "";
    return [leaf, column, word, `${word} ${column.split("_").at(-1)}`, `${word.slice(0, -2)}x${word.slice(-1)}`];
  }).flat();
  const ask = (text: string): Promise<Timed> => server.ask("search", { text });
  tell("search", spread(await inTurn(texts, ask)));
  const afterChange = await inTurn(texts.slice(0, 20), async (text, turn) => {
    const now = Date.now();
    await server.post("v1/lineage", runOf(`new_${turn}`, now, [random.pick(tables).name], `analytics.scratch.n${now}`));
    return ask(text);
  });
  tell("  right after a change", spread(afterChange));
}

export async function askAll(server: Served, estate: Estate, tell: Tell): Promise<void> {
  await threeHops(server, estate, tell);
  await farReaching(server, estate, tell);
  await searches(server, estate, tell);
}
