import { z } from "zod";
import { once } from "../../model/once.ts";
import { failedObject } from "../../source-kit/failure.ts";
import { anyList, maybeList, maybeText, recordOf } from "../../source-kit/formats/loose.ts";
import {
  addAsset,
  addGap,
  addViews,
  closeAccount,
  frameOfCharts,
  openAccount,
  type Shown,
} from "../../source-kit/frames/account.ts";
import { decidedBy } from "../../source-kit/frames/frame.ts";
import { distinctNames } from "../../source-kit/names/titles.ts";
import { checkedItems } from "../../source-kit/servers/api.ts";
import type { HttpClient, HttpRequest } from "../../source-kit/servers/http.ts";
import { inParallel } from "../../source-kit/servers/in-parallel.ts";
import { attempt, clientBeforeSignIn, toolNamespace } from "../../source-kit/servers/tools.ts";
import type { Finding, Probe, ScanContext } from "../../source-kit/source.ts";
import { addCard, cardShape, fieldsNamedIn, kindOfCard } from "./cards.ts";
import { databases, readCatalog } from "./catalog.ts";
import type { MetabaseOptions } from "./options.ts";
import { transformFindings } from "./transforms.ts";

const found = z.object({ id: z.number(), name: z.string(), creator_common_name: maybeText });
const page = z.object({ total: z.number(), data: anyList });
const placed = z
  .array(
    z.object({
      card_id: z.number().nullish(),
      series: maybeList(z.object({ id: z.number() })),
      parameter_mappings: maybeList(z.object({ target: z.unknown().optional() })),
    }),
  )
  .nullish();
const dashboard = z.object({
  description: maybeText,
  view_count: z.number().nullish(),
  dashcards: placed,
  /** Its name before version 48. */
  ordered_cards: placed,
});

/** https://www.metabase.com/docs/latest/api */
async function signIn(client: HttpClient, { apiKey, username, password }: MetabaseOptions): Promise<void> {
  if (apiKey) return client.authenticate("x-api-key", apiKey);
  const session = await client.json(
    { path: "/api/session", body: { username, password } },
    z.object({ id: z.string() }),
  );
  client.authenticate("x-metabase-session", session.id);
}

function searchRequest(limit: number, offset: number): HttpRequest {
  return { path: "/api/search", query: { models: "dashboard", limit, offset } };
}

/** A search stops at some number of results and the plain list does not, but only a search names the creator. */
async function listDashboards(client: HttpClient, limit: number): Promise<unknown[]> {
  const all = (await client.jsonIfFound("/api/dashboard", anyList)) ?? [];
  let offset = 0;
  const pages = client.pages(searchRequest(limit, 0), page, ({ total }) => {
    offset += limit;
    return offset < total ? searchRequest(limit, offset) : undefined;
  });
  for await (const { data } of pages) all.push(...data);
  return [...new Map(all.map((one) => [recordOf(one).id, one])).values()];
}

export async function* scanMetabase(options: MetabaseOptions, context: ScanContext): AsyncIterable<Finding> {
  const client = clientBeforeSignIn(options, options.password, context);
  try {
    await signIn(client, options);
    const namespace = toolNamespace("metabase", client);
    const catalog = await readCatalog(client, context);
    const questions = { ...context, what: "Metabase question", idField: "id", folder: "cards" };
    const listed = await checkedItems(await client.json("/api/card", anyList), cardShape, questions);
    yield* [...catalog.unread.values(), ...catalog.oddSnippets, ...listed.failures];
    const cards = distinctNames(
      listed.items,
      (card) => `${kindOfCard(card)[1]}/${card.name}`,
      ({ id }) => id,
    );
    const byId = new Map<unknown, z.output<typeof cardShape>>([...cards.keys()].map((card) => [card.id, card]));
    const findings: Finding[] = [];
    const cardAt: (id: unknown) => Shown | undefined = once((id: unknown) => {
      const card = byId.get(id);
      if (!card) return undefined;
      const [account, place] = [openAccount(), `${context.root}/cards/${id}`];
      const asset = { namespace, name: cards.get(card) ?? card.name };
      try {
        if (catalog.unread.has(recordOf(card.dataset_query).database))
          throw new Error("its database could not be read.");
        const evidence = { record: `Metabase card ${id}`, url: `${client.url}/question/${id}` };
        const shown = addCard(account, card, { asset, evidence, catalog, cardAt });
        addViews(account, asset, card.view_count, context.time);
        findings.push(closeAccount(account, place));
        return shown;
      } catch (error) {
        findings.push(failedObject(place, `The question "${card.name}"`, error, context));
        return { asset };
      }
    }, undefined);
    for (const id of byId.keys()) cardAt(id);
    yield* findings;
    yield* await transformFindings(client, namespace, { catalog, cardAt }, context);

    const listOf = { ...context, what: "Metabase dashboard", idField: "id", folder: "dashboards" };
    const { items, failures } = await checkedItems(await listDashboards(client, options.pageSize), found, listOf);
    yield* failures;
    const dashboards = distinctNames(
      items,
      ({ name }) => `dashboards/${name}`,
      ({ id }) => id,
    );
    yield* await inParallel([...dashboards], async ([{ id, creator_common_name: owner }, name]) => {
      const [account, place, asset] = [openAccount(), `${context.root}/dashboards/${id}`, { namespace, name }];
      const evidence = { record: `Metabase dashboard ${id}`, url: `${client.url}/dashboard/${id}` };
      try {
        const { description, view_count: views, ...rest } = await client.json(`/api/dashboard/${id}`, dashboard);
        const tiles = rest.dashcards ?? rest.ordered_cards;
        if (!tiles) throw new Error("it is in an unknown form (it has no list of cards).");
        const ids = new Set(tiles.flatMap((tile) => [tile.card_id ?? [], tile.series.map((one) => one.id)].flat()));
        for (const lacking of [...ids].filter((one) => !byId.has(one))) {
          addGap(account, "reference-missing", { what: `the question ${lacking}` }, {}, asset);
        }
        const targets = tiles.flatMap((tile) => tile.parameter_mappings.map(({ target }) => target));
        const charts = frameOfCharts([...ids].flatMap((one) => cardAt(one) ?? []));
        const traits = { description, url: evidence.url, owners: owner ? [owner] : undefined };
        const frame = decidedBy(charts, fieldsNamedIn(targets, catalog), "filter");
        addAsset(account, { asset, assetKind: "dashboard", ...traits }, frame, evidence);
        addViews(account, asset, views, context.time);
        return closeAccount(account, place);
      } catch (error) {
        return failedObject(place, `The dashboard ${id}`, error, context);
      }
    });
  } finally {
    await client.close();
  }
}

export async function* testMetabase(options: MetabaseOptions, context: ScanContext): AsyncIterable<Probe> {
  const client = clientBeforeSignIn(options, options.password, context);
  try {
    const signedIn = await attempt("sign in", "Check apiKey, or username and password.", async () => {
      await signIn(client, options);
      await client.send({ path: "/api/user/current" });
    });
    yield signedIn;
    if (signedIn.problem) return;
    yield await attempt("list databases", 'Give its group "Create queries" on each database.', async () => {
      if ((await client.json("/api/database", databases)).data.length === 0) throw new Error("It sees no database.");
    });
    const grant = 'Give its group "View" on the collections.';
    yield await attempt("list dashboards", grant, () => client.json(searchRequest(1, 0), page));
  } finally {
    await client.close();
  }
}
