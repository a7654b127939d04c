import type { ReactNode } from "react";
import { Snippet } from "./code.tsx";
import { Card } from "./page.tsx";

export function FirstSource(): ReactNode {
  return (
    <div className="thirds">
      <Card title="Scan files">
        <p>A dbt project, a folder of SQL, connector configs or event files.</p>
        <Snippet text={`headwater scan path/to/project \\\n  --server ${location.origin}`} />
      </Card>
      <Card title="Send OpenLineage">
        <p>Point Airflow, Spark, dbt or Flink at this server.</p>
        <Snippet text={`OPENLINEAGE_URL=${location.origin}`} />
      </Card>
      <Card title="Scan on a schedule">
        <p>
          List sources in <code>headwater.yaml</code>, and restart the server.
        </p>
        <Snippet text={"sources:\n  - path: analytics\n    schedule: 15m"} />
      </Card>
    </div>
  );
}
