import type { Superset } from "../servers/superset.ts";

export interface Chart {
  readonly name: string;
  /** What Superset draws it from, asked of the warehouse now. */
  rows(): Promise<Record<string, unknown>[]>;
}

/** The dashboard "Customers": a chart on a table, a chart on a query, and one that shows no address. */
export async function buildDashboard({ send }: Superset, warehouse: string): Promise<Chart[]> {
  const make = async (kind, body) => (await send("POST", `${kind}/`, body)).id;
  const sqlalchemy_uri = `postgresql://postgres@${warehouse}/warehouse`;
  const database = await make("database", { database_name: "Analytics", sqlalchemy_uri });
  const table = await make("dataset", { database, schema: "marts", table_name: "customer_value" });
  const sql = "select recipient as send_to, total from customer_value";
  const virtual = await make("dataset", { database, schema: "marts", table_name: "mailing", sql });
  const dashboard = await make("dashboard", { dashboard_title: "Customers" });
  const metrics = [{ expressionType: "SIMPLE", aggregate: "SUM", column: { column_name: "total" }, label: "spent" }];

  async function chart(name: string, id: number, groupby: string[]): Promise<Chart> {
    const saved = await make("chart", {
      slice_name: name,
      viz_type: "table",
      datasource_id: id,
      datasource_type: "table",
      params: JSON.stringify({ groupby, metrics }),
      query_context: JSON.stringify({ datasource: { id, type: "table" }, queries: [{ columns: groupby, metrics }] }),
      dashboards: [dashboard],
    });
    return { name, rows: async () => (await send("GET", `chart/${saved}/data/?force=true`)).result[0].data };
  }
  return [
    await chart("Top customers", table, ["email"]),
    await chart("Mailing list", virtual, ["send_to"]),
    await chart("Revenue", table, []),
  ];
}
