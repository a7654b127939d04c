import { z } from "zod";
import { text } from "../../source-kit/options.ts";
import { HttpClient } from "../../source-kit/servers/http.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { addressOf, addressOptions } from "../../source-kit/warehouses/address.ts";

/** What an endpoint's host does not tell, as behind a name of one's own. */
const iamSettings = z.strictObject({
  profile: text.optional(),
  region: text.optional(),
  cluster: text.optional(),
  workgroup: text.optional(),
  /** Of Redshift's API, not of the database. */
  endpoint: httpOptions.shape.url.optional(),
});

export const redshiftOptions = addressOptions.extend({
  iam: z.union([z.boolean().transform((on) => (on ? iamSettings.parse({}) : undefined)), iamSettings]).optional(),
});
export type RedshiftOptions = z.output<typeof redshiftOptions>;

const HOST = /^([^.]+)\.[^.]+\.([^.]+)\.redshift(-serverless)?\.amazonaws\.com/i;
const granted = z.object({ dbUser: z.string(), dbPassword: z.string() });

/** Trades AWS credentials for a database user and a password that lasts some minutes. */
export async function iamSignIn(
  options: RedshiftOptions,
  context: ScanContext,
): Promise<{ username?: string; password?: string }> {
  const { host, database = "dev" } = addressOf(options, context, 5439);
  const [, name, place, serverless] = HOST.exec(host) ?? [];
  const { profile, region = place, cluster, endpoint, workgroup = serverless && name } = options.iam ?? {};
  const identifier = cluster ?? name;
  if (!region || !(workgroup ?? identifier))
    throw new Error(`${host} is no endpoint of AWS's: give region, and cluster or workgroup, under iam.`);
  const { awsChain, signedHeaders } = await import("../../source-kit/servers/aws.ts");
  const keys = await (await awsChain(profile))();
  const service = workgroup ? "redshift-serverless" : "redshift";
  const url = endpoint ?? `https://${service}.${region}.amazonaws.com/`;
  const client = new HttpClient(httpOptions.parse({ url }), context);
  const post = (
    body: string,
    own: Record<string, string>,
  ): { path: string; body: string; headers: Record<string, string> } => ({
    path: url,
    body,
    headers: signedHeaders(client, { url, service, region, body, headers: own }, keys),
  });
  try {
    if (workgroup) {
      const headers = {
        "Content-Type": "application/x-amz-json-1.1",
        "X-Amz-Target": "RedshiftServerless.GetCredentials",
      };
      const answer = await client.json(
        post(JSON.stringify({ workgroupName: workgroup, dbName: database }), headers),
        granted,
      );
      return { username: answer.dbUser, password: answer.dbPassword };
    }
    const form = {
      Action: "GetClusterCredentialsWithIAM",
      Version: "2012-12-01",
      ClusterIdentifier: identifier ?? "",
      DbName: database,
    };
    const { bytes } = await client.send(post(String(new URLSearchParams(form)), { Accept: "text/xml" }));
    const { childAt, readXml } = await import("../../source-kit/formats/xml.ts");
    const result = childAt(readXml(bytes.toString()), "GetClusterCredentialsWithIAMResult");
    return { username: childAt(result, "DbUser")?.text, password: childAt(result, "DbPassword")?.text };
  } finally {
    await client.close();
  }
}
