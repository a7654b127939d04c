import { z } from "zod";
import { ImportedLineage } from "../../source-kit/catalogs/import.ts";
import { anyRecord, label } from "../../source-kit/formats/loose.ts";
import type { Api } from "../../source-kit/servers/api.ts";
import type { HttpClient, HttpRequest } from "../../source-kit/servers/http.ts";
import { inParallel } from "../../source-kit/servers/in-parallel.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { importEntities } from "./lineage.ts";

/** Each type of entity, with the route that lists it. */
const COLLECTIONS = Object.entries({
  table: "tables",
  topic: "topics",
  container: "containers",
  pipeline: "pipelines",
  dashboardDataModel: "dashboard/datamodels",
  dashboard: "dashboards",
  mlmodel: "mlmodels",
});
const pageShape = z.object({ data: z.array(anyRecord), paging: z.object({ after: label }).optional() });

export function openOpenMetadata(client: HttpClient, _options: unknown, context: ScanContext): Api {
  const base = client.url.endsWith("/api") ? "/v1" : "/api/v1";
  const listing = (route: string, limit: number, after?: string): HttpRequest => ({
    path: `${base}/${route}`,
    query: { limit, after, fields: route === "tables" ? "owners,tags,columns" : "owners,tags" },
  });
  return {
    needs: COLLECTIONS.map(([, route]) => ({
      need: `list ${route}`,
      request: listing(route, 1),
      advice: "The token's bot needs a policy that allows ViewAll.",
    })),
    async *scan() {
      const entities: Record<string, unknown>[] = [];
      for (const [entityType, route] of COLLECTIONS) {
        const pages = client.pages(listing(route, 100), pageShape, ({ paging }) =>
          paging?.after ? listing(route, 100, paging.after) : undefined,
        );
        for await (const { data } of pages) entities.push(...data.map((entity) => ({ ...entity, entityType })));
      }
      const imported = new ImportedLineage("OpenMetadata");
      const graphs = await inParallel(entities, async ({ entityType, id, fullyQualifiedName }) => {
        const path = `${base}/lineage/${entityType}/${encodeURIComponent(String(id))}`;
        return client
          .json({ path, query: { upstreamDepth: 1, downstreamDepth: 1 } }, z.unknown())
          .catch((error: unknown) => {
            context.signal.throwIfAborted();
            imported.miss(`lineage of ${fullyQualifiedName}`, error);
            return [];
          });
      });
      const all = [entities, graphs];
      importEntities(all, context)(all, imported);
      yield* imported.findings(context.root);
    },
  };
}
