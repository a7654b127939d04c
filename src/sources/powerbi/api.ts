import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { failedObject } from "../../source-kit/failure.ts";
import { anyList, label } from "../../source-kit/formats/loose.ts";
import { accessToken } from "../../source-kit/servers/access-token.ts";
import type { Api } from "../../source-kit/servers/api.ts";
import type { HttpClient } from "../../source-kit/servers/http.ts";
import { toolNamespace } from "../../source-kit/servers/tools.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { POWER_BI } from "./names.ts";
import type { ServiceOptions } from "./options.ts";
import { workspaceFindings } from "./workspaces.ts";

// https://learn.microsoft.com/rest/api/power-bi/admin/workspace-info-post-workspace-info
const ADMIN = "/v1.0/myorg/admin/workspaces";
const LISTING = {
  path: `${ADMIN}/modified`,
  query: { excludePersonalWorkspaces: true, excludeInActiveWorkspaces: true },
};
const AT_ONCE = 100;

const progress = z.object({ id: z.string(), status: z.string(), error: z.object({ message: label }).nullish() });

function tokenFor(options: ServiceOptions, context: ScanContext): Promise<string> {
  const { tenant = "", clientId = "", clientSecret = "" } = options;
  const url = options.tokenUrl ?? `https://login.microsoftonline.com/${encodeURIComponent(tenant)}/oauth2/v2.0/token`;
  const body = new URLSearchParams({
    grant_type: "client_credentials",
    client_id: clientId,
    client_secret: clientSecret,
    scope: "https://analysis.windows.net/powerbi/api/.default",
  });
  return accessToken({ ...options, url, headers: undefined }, context, { path: url, body });
}

/** The service describes workspaces in the background, and is asked until it has. */
async function describe(
  client: HttpClient,
  workspaces: readonly string[],
  { signal }: ScanContext,
): Promise<unknown[]> {
  const query = { lineage: true, datasetSchema: true, datasetExpressions: true };
  let answer = await client.json({ path: `${ADMIN}/getInfo`, query, body: { workspaces } }, progress);
  const id = encodeURIComponent(answer.id);
  for (let polls = 0; /^(?:NotStarted|Running)$/i.test(answer.status); polls++) {
    await sleep(Math.min(polls * 1000, 10_000), undefined, { signal });
    answer = await client.json(`${ADMIN}/scanStatus/${id}`, progress);
  }
  if (!/^Succeeded$/i.test(answer.status)) throw new Error(answer.error?.message ?? `its status is ${answer.status}.`);
  return (await client.json(`${ADMIN}/scanResult/${id}`, z.object({ workspaces: anyList }))).workspaces;
}

export async function openService(client: HttpClient, options: ServiceOptions, context: ScanContext): Promise<Api> {
  if (!options.token) await client.signIn(() => tokenFor(options, context));
  const advice = "It must be a Fabric administrator's, or a service principal that may use the read-only admin APIs.";
  return {
    needs: [{ need: "list workspaces", request: LISTING, advice }],
    async *scan() {
      const ids =
        options.workspaces ?? (await client.json(LISTING, z.array(z.object({ id: z.string() })))).map(({ id }) => id);
      const described: unknown[] = [];
      for (let at = 0; at < ids.length; at += AT_ONCE) {
        const batch = ids.slice(at, at + AT_ONCE);
        try {
          described.push(...(await describe(client, batch, context)));
        } catch (error) {
          for (const id of batch)
            yield failedObject(`${context.root}/workspaces/${id}`, `The workspace ${id}`, error, context);
        }
      }
      yield* workspaceFindings(described, toolNamespace(POWER_BI, client), context);
    },
  };
}
